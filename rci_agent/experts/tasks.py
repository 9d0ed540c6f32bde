"""The kinds of work that experts do, and the arguments of each."""

from dataclasses import dataclass


class ExpertError(Exception):
    """The expert cannot be loaded, or cannot work on this input."""


@dataclass(frozen=True)
class ExpertTask:
    runner: str  # a function in this package, given the expert and then the arguments by name
    description: str
    needs: tuple[str, ...]
    may_have: tuple[str, ...] = ()


def language_named(name: str) -> str:
    return _LANGUAGES.get(name.strip().lower(), name.strip().title())


_LANGUAGES = {"de": "German", "fr": "French", "ro": "Romanian", "es": "Spanish", "it": "Italian"}
_PER_LINE = 'With "per": "line", a row for each line: label, tab, line.'

TASKS = {
    "text-classification": ExpertTask(
        "text.classify", f"Sentiment, as `POSITIVE (0.98)`. {_PER_LINE}", ("text",), ("per",)
    ),
    "zero-shot-classification": ExpertTask(
        "text.choose_label",
        f"The best of some comma-separated labels. {_PER_LINE}",
        ("text", "labels"),
        ("per",),
    ),
    "token-classification": ExpertTask(
        "text.entities", "The people, places and organisations named.", ("text",)
    ),
    "summarization": ExpertTask("text.summarize", "A summary of English text.", ("text",)),
    "question-answering": ExpertTask(
        "text.answer",
        "The few words of the text that answer the question. It fails if none do.",
        ("text",),
        ("question",),
    ),
    "translation": ExpertTask("text.translate", "English text in the language `to`.", ("text",), ("to",)),
    "image-classification": ExpertTask("vision.classify", "What a picture shows.", ("image",)),
    "object-detection": ExpertTask(
        "vision.detect", "The objects in a picture, a line each, with boxes.", ("image",)
    ),
    "image-to-text": ExpertTask("vision.read", "The printed text in a picture.", ("image",)),
    "automatic-speech-recognition": ExpertTask("speech.transcribe", "The words in a recording.", ("audio",)),
    "text-to-speech": ExpertTask("speech.speak", "A WAV file of English text, spoken.", ("text",)),
}
