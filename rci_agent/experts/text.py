"""Experts on text. Text longer than a model's window is worked through in pieces, never cut off.

Transformers 5 has no pipeline for summaries, answers or translation, so those call the model directly.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from rci_agent.experts.catalogue import Expert
from rci_agent.experts.doubts import SENTENCE_END, question_in
from rci_agent.experts.loading import part, pipeline, weights
from rci_agent.experts.tasks import ExpertError, language_named

PIECE_TOKENS = 400
QUESTION_TOKENS = 100
ANSWER_TOKENS = 40


def classify(expert: Expert, text: str, per: str = "text") -> str:
    sorter = _pipeline(expert, "AutoModelForSequenceClassification")

    def scores(piece: str) -> dict[str, float]:
        return {row["label"]: row["score"] for row in sorter(piece, top_k=None)}

    return _label(scores, sorter.tokenizer, text, per)


def choose_label(expert: Expert, text: str, labels: str, per: str = "text") -> str:
    names = [name.strip() for name in labels.split(",") if name.strip()]
    if len(names) < 2:
        raise ExpertError("give at least two labels, with commas between them")
    sorter = _pipeline(expert, "AutoModelForSequenceClassification")

    def scores(piece: str) -> dict[str, float]:
        found = sorter(piece, candidate_labels=names)
        return dict(zip(found["labels"], found["scores"], strict=True))

    return _label(scores, sorter.tokenizer, text, per)


def entities(expert: Expert, text: str) -> str:
    finder = _pipeline(expert, "AutoModelForTokenClassification")
    found = (
        f"{piece[entity['start'] : entity['end']]} ({entity['entity_group']})"
        for piece in _pieces(finder.tokenizer, text)
        for entity in finder(piece, aggregation_strategy="first")
    )
    return "\n".join(dict.fromkeys(found))


def summarize(expert: Expert, text: str) -> str:
    tokenizer, model = part(expert, "AutoTokenizer"), weights(expert, "AutoModelForSeq2SeqLM")
    prefix = _prefixes(model).get("summarization", "")
    # A minimum length would make the model pad a short text's summary with inventions.
    options = {"min_length": 0, "max_length": 150, "no_repeat_ngram_size": 3}
    return "\n".join(
        _write(model, tokenizer, prefix + piece, **options) for piece in _pieces(tokenizer, text)
    )


def translate(expert: Expert, text: str, to: str = "") -> str:
    tokenizer, model = part(expert, "AutoTokenizer"), weights(expert, "AutoModelForSeq2SeqLM")
    if asked := re.match(r"\s*translate (?:from )?(?:English )?(?:in)?to (\w+):\s*", text, re.IGNORECASE):
        to, text = to or asked[1], text[asked.end() :]
    # T5 is told the language by a prefix. A model without prefixes knows one pair of languages.
    prefixes = [prefix for task, prefix in _prefixes(model).items() if task.startswith("translation")]
    language = language_named(to)
    fitting = [prefix for prefix in prefixes if not language or prefix.endswith(f" to {language}: ")]
    if prefixes and not fitting:
        known = ", ".join(prefix.split()[-1].rstrip(":") for prefix in prefixes)
        raise ExpertError(f"{expert.name} translates English into {known}, not {to}")
    prefix = fitting[0] if fitting else ""

    def translated(line: str) -> str:
        pieces = (piece for each in re.split(SENTENCE_END, line) for piece in _pieces(tokenizer, each))
        return " ".join(_write(model, tokenizer, prefix + p, max_length=2 * PIECE_TOKENS) for p in pieces)

    return "\n".join(map(translated, text.strip().splitlines()))


def answer(expert: Expert, text: str, question: str = "") -> str:
    if not question:
        question, text = question_in(text)
    tokenizer, model = part(expert, "AutoTokenizer"), weights(expert, "AutoModelForQuestionAnswering")
    if len(tokenizer.tokenize(question)) > QUESTION_TOKENS:
        raise ExpertError(f"a question has at most {QUESTION_TOKENS} tokens")
    spans = []
    for piece in _pieces(tokenizer, text):
        tokens = tokenizer(question, piece, return_offsets_mapping=True, return_tensors="pt")
        inside = [index for index, side in enumerate(tokens.sequence_ids()) if side == 1]
        offsets = tokens.pop("offset_mapping")[0].tolist()
        found = model(**tokens)
        starts, ends = found.start_logits[0].tolist(), found.end_logits[0].tolist()
        no_answer = starts[0] + ends[0]  # a model that has learnt to abstain points at the first token
        spans += [
            (starts[first] + ends[last] - no_answer, piece[offsets[first][0] : offsets[last][1]])
            for index, first in enumerate(inside)
            for last in inside[index : index + ANSWER_TOKENS]
        ]
    margin, words = max(spans)
    if margin < 0:
        raise ExpertError(f"the text holds no clear answer to: {question.strip()[:200]}")
    return str(words).strip()


def _pipeline(expert: Expert, kind: str) -> Any:
    return pipeline(expert, weights(expert, kind), tokenizer=part(expert, "AutoTokenizer"))


def _prefixes(model: Any) -> dict[str, str]:
    settings = getattr(model.config, "task_specific_params", None) or {}
    return {task: values["prefix"] for task, values in settings.items() if values.get("prefix")}


def _write(model: Any, tokenizer: Any, prompt: str, **options: int) -> str:
    tokens = model.generate(**tokenizer(prompt, return_tensors="pt"), do_sample=False, **options)
    return str(tokenizer.decode(tokens[0], skip_special_tokens=True)).strip()


def _label(scores: Callable[[str], dict[str, float]], tokenizer: Any, text: str, per: str) -> str:
    def best(whole: str) -> tuple[str, float]:
        pieces = list(_pieces(tokenizer, whole)) or [whole]
        totals: dict[str, float] = defaultdict(float)
        for piece in pieces:
            for label, score in scores(piece).items():
                totals[label] += score * len(piece) / sum(map(len, pieces))
        return max(totals.items(), key=lambda pair: pair[1])

    if per == "line":
        return "\n".join(f"{best(line)[0]}\t{line}" for line in text.splitlines() if line.strip())
    if per != "text":
        raise ExpertError('`per` is "line" or "text"')
    return "{} ({:.2f})".format(*best(text))


def _pieces(tokenizer: Any, text: str) -> Iterator[str]:
    """Parts that fit the window, each ending with a sentence where it can."""
    offsets = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    while offsets:
        count = min(len(offsets), PIECE_TOKENS)
        if count < len(offsets):
            stops = [n for n in range(count // 2, count) if text[offsets[n][1] - 1] in ".!?\n"]
            count = stops[-1] + 1 if stops else count
        yield text[offsets[0][0] : offsets[count - 1][1]]
        offsets = offsets[count:]
