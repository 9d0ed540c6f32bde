"""Signs that an expert's output is wrong. A small model gives such an output with the same confidence."""

import re
from collections.abc import Mapping
from pathlib import Path

from rci_agent.experts.catalogue import Expert
from rci_agent.experts.tasks import ExpertError

SENTENCE_END = r"(?<=[.!?])\s+"
STEM = 4
TELLING_WORDS = 8  # with fewer, a text's language is not guessed

_ASKING = (
    "who whom whose what which when where why how long much many often old far does did do can will should"
)
_COMMON = (
    "the a an is are was were be been has have had of to in on at for with by from and or not it i you we"
)
_ALSO_FOREIGN = {"a", "an", "in", "on", "do", "i", "was", "will", "has", "at", "for", "or"}


def doubt_about(expert: Expert, args: Mapping[str, str | Path], output: str) -> str:
    """A warning for whoever reads the output, or ""."""
    text = str(args.get("text", ""))
    if "English" in expert.description and not _may_be_english(text):
        return f"{expert.name} reads English, and this text does not seem to be"
    if expert.task != "question-answering":
        return ""
    question, text = (str(args["question"]), text) if args.get("question") else question_in(text)
    asked = _stems(question) - _stems(f"{_ASKING} {_COMMON} my our your their his her this that there")
    sources = [each.strip() for each in re.split(rf"{SENTENCE_END}|\n", text) if output in each] or [output]
    if any(asked <= _stems(source) for source in sources):
        return ""
    return f'the text may not answer the question: "{output}" is taken from "{sources[0][:300]}"'


def question_in(text: str) -> tuple[str, str]:
    """The question in a text, and the passage around it."""
    sentences = re.split(rf"{SENTENCE_END}|\n", re.sub(r"(?i)\b(?:question|context):", "\n", text))
    questions = [sentence for sentence in sentences if sentence.strip().endswith("?")]
    passage = " ".join(sentence for sentence in sentences if sentence not in questions)
    if len(questions) != 1 or not passage.strip():
        raise ExpertError("give the question in `question`, and the passage that answers it in `text`")
    return questions[0], passage


def _stems(text: str) -> set[str]:
    return {word[:STEM] for word in re.findall(r"\w+", text.casefold())}


def _may_be_english(text: str) -> bool:
    words = re.findall(r"[^\W\d]+", text.casefold())
    if len(words) < TELLING_WORDS:
        return sum(map(str.isascii, words)) * 2 >= len(words)
    english = set(f"{_ASKING} {_COMMON} this that my very but all".split()) - _ALSO_FOREIGN
    return sum(word in english for word in words) * 25 >= len(words)
