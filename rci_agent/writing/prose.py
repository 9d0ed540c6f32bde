"""Counts, splits and cleans text, in scripts with and without spaces."""

import re
import unicodedata

from rci_agent.tools.search import HAN_AND_KANA, THAI_AND_KIN

_UNSPACED = HAN_AND_KANA + THAI_AND_KIN
# A character of Chinese or Japanese is a word, as word processors count. In Thai and its kin, about five are.
_WORD = re.compile(rf"[^\w\s]*[{HAN_AND_KANA}][^\w\s]*|[{THAI_AND_KIN}]{{1,5}}|[^\s{_UNSPACED}]+")
# Not \W, which also matches the vowel signs of Indian scripts.
_PUNCTUATION = r"!-/:-@\[-`{-~¡«»¿\u060c\u061f\u0964\u2010-\u205e\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f"
_TERM = re.compile(rf"[{_UNSPACED}]|[^\s{_PUNCTUATION}{_UNSPACED}]+")
_RUN_TERMS = {THAI_AND_KIN: 25, HAN_AND_KANA: 10}  # which say about as much as five words
_STOPS = ".!?…\u061f\u06d4\u0964\u0965\u0589\u1362\u104b\u17d4\u0f0d"
_WIDE_STOPS = "。\uff01\uff1f」』"
_CLOSERS = r"""(?:["'\u2019\u2018”“)\]*_」』\uff09«]|\s?»)*"""
_ENDED = re.compile(rf"(?:[{_STOPS}{_WIDE_STOPS}]{_CLOSERS}|[{THAI_AND_KIN}]{_CLOSERS})\Z")
_BREAK = re.compile(
    rf"(?<!\b[A-Z])(?<!\b[DMS][rst])(?<!\bMrs)(?<!\d)[{_STOPS}]+{_CLOSERS}\s+"
    rf"|[{_WIDE_STOPS}]+{_CLOSERS}\s*|(?<=[{THAI_AND_KIN}])\s+|\n\s*"
)
_MARKUP = re.compile(
    r"(?:```|~~~).*|#{1,6}(?:\s.*)?|[-=*_ ]{3,}|(\*\*|__)[^*_]*[^*_.!?]\1:?"
    r"|[*_(\[]*(?:(?:chapter|part|passage|scene) (?:\d+|[ivx]+|one|two|three)(?:\s*[:.\u2013—-][^.!?]*)?"
    r"|the end|to be continued|word count\b.*|\d+ words)[*_)\].]*",
    re.IGNORECASE,
)
_CODE_OR_BREAK = re.compile(
    r"^(?P<fence>```|~~~)(?:(?:plain)?text|markdown|md|(?P<language>\S*))\n.*?^(?P=fence)$"
    r"|(?<=\S\n\n)\* ?\* ?\*(?=\n\n\S)",
    re.DOTALL | re.MULTILINE,
)
_CHATTER = re.compile(
    r"(?:(?:sure|certainly|of course|okay)\W+)?here(?:.s| is) (?:the|your|a|my) [\w -]{0,30}"
    r"(?:passage|story|draft|continuation|text)\b[^.]*[:.]"
    r"|(?:let me know if you|would you like me to|i hope (?:this|you))\b.*"
    r"\b(?:continue|passage|changes|revis\w+|helps|story)\b.*",
    re.IGNORECASE,
)
REFUSAL = re.compile(
    r"as an ai language model|"
    r"(?:(?:i.m |i am )?sorry\W+(?:but )?)?i(?: can.?no?t| can.t| won.t|(?:.m| am) unable to) "
    r"(?:help with|assist|comply|fulfil|(?:write|continue|create|generate) (?:th\w+ )?(?:story|content))",
    re.IGNORECASE,
)
_LONGEST_TITLE = 10


class Unusable(Exception):
    """A reply or a plan cannot be used. The message tells its author why."""


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


def terms(text: str) -> list[str]:
    return _TERM.findall(text.casefold())


def runs_of(text: str) -> list[tuple[str, ...]]:
    """Every run of five words."""
    found = terms(text)
    length = next((n for script, n in _RUN_TERMS.items() if re.search(f"[{script}]", text)), 5)
    return [tuple(found[at : at + length]) for at in range(len(found) - length + 1)]


def sentences(text: str) -> list[str]:
    """Each with the space after it, so that together they are the text. In doubt, two stay as one."""
    ends = [found.end() for found in _BREAK.finditer(text) if not text[found.end() :][:1].islower()]
    return [text[a:b] for a, b in zip([0, *ends], [*ends, len(text)], strict=True) if a < b]


def last_words(text: str, most: int) -> str:
    starts = [found.start() for found in _WORD.finditer(text)]
    return text if len(starts) <= most else "…" + text[starts[-most] :]


def tagged(reply: str, tag: str) -> str:
    """What the model says around the tags is chatter, and a reply without the closing one was cut off."""
    found: list[str] = re.findall(rf"<{tag}>((?:(?!<{tag}>).)*?)</{tag}>", reply, re.DOTALL | re.IGNORECASE)
    if not found:
        raise Unusable(f"it was not between <{tag}> and </{tag}>")
    return max(found, key=len).strip()


def cleaned(passage: str) -> str:
    """Without headings, remarks to the user or a fence around it all. It must end with a whole sentence."""
    printable = "".join(c for c in passage if c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cs"))
    kept: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        """Code and a break between scenes stay as they are. A control character stands in for them."""
        if found["fence"] and 2 * count_words(found[0]) > count_words(printable) and not found["language"]:
            return found[0]
        kept.append(found[0])
        return "\0."

    lines = [line.rstrip() for line in _CODE_OR_BREAK.sub(set_aside, printable.strip()).split("\n")]
    lines = [line for line in lines if not _MARKUP.fullmatch(line.strip())]
    paragraphs = re.split(r"\n{2,}", "\n".join(lines).strip())
    for edge in (0, -1):
        if paragraphs and _CHATTER.fullmatch(paragraphs[edge]):
            del paragraphs[edge]
    if len(paragraphs) > 1 and _is_title(paragraphs[0]):
        del paragraphs[0]
    text = "\n\n".join(paragraphs)
    if REFUSAL.match(text):
        raise Unusable(f"it was a refusal: {text[:200]}")
    if not _ENDED.search(text):
        raise Unusable("it did not end with a whole sentence")
    return re.sub(r"\0\.", lambda _: kept.pop(0), text)


def _is_title(paragraph: str) -> bool:
    is_short = count_words(paragraph) <= _LONGEST_TITLE and "\n" not in paragraph
    return is_short and paragraph.rstrip("*_")[-1:].isalnum() and not _ENDED.search(paragraph)
