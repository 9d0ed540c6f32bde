"""Where a passage really says a text: in whole words and numbers, and in a sentence that does not deny it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

# These scripts put no spaces between words, so any character may end one.
_LETTER = r"[^\W\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d\u2212", "''\"\"-")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|(?<=[。\uff01\uff1f])|\n")
_CLAUSE_END = re.compile(r"[,;:|·•()\uff0c]|\s[-\u2013\u2014]\s|\u2014|\b(?:but|and|so)\b", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"\n]*"|(?<!\w)\'[^\'\n]*\'(?!\w)')
_NOT = (
    r"not|never|cannot|\w+n't|nicht|keine?[mnrs]?|pas|aucune?|non|não|nenhuma?|ning[uú]na?|nessun[ao]?"
    r"|niet|geen|nie|ikke|inte|не|нет"
)
_FAILURE = (
    r"fail(?:s|ed|ure)?|errors?(?! ?(?:log|report|rate))|unable|unsuccessful(?:ly)?|invalid|denied|rejected"
    r"|refused|declined|forbidden|timed out|went wrong|try again|could(?: not|n't)|a problem"
    r"|reverted|rolled back|not (?:allowed|permitted|authori[sz]ed)|(?:session|login) (?:has )?expired"
    r"|fehler|fehlgeschlagen|erreur|échec|échoué|errore|erro|ошибка"
)
_FAILS = re.compile(rf"\b(?:{_FAILURE})\b|失败|失敗|错误|エラー", re.IGNORECASE)
_NO_FAILURES = re.compile(
    rf"\b(?:no|0|zero|without(?: any)?) (?:{_FAILURE})s?\b|\b(?:{_FAILURE})s?: ?(?:0|none)\b", re.IGNORECASE
)
_DENIED_BEFORE = re.compile(
    rf"\b(?:{_NOT}|no(?!\.)|none|nothing|neither|nor|without|if|once|when|until|unless|before|whether|almost"
    r"|partly|partially|waiting|awaiting|pending|being"
    r"|(?:to|will|would|must|should|may|can|ll)(?: \w+)? (?:be|get))\b"
    r"|(?<![\w.,])(?:0|zero) (?:\w+ ){0,3}$|[未不没沒無无]",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    r"^\W*(?:\w+ ){0,2}(?:is|are|was|were|has|have|had|does|did|do|can|could|will|ist|wurde)"
    rf"(?: (?:{_NOT})|n't|not)\b|\balready (?:exists|taken|in use)|^\S*(?:ません|なかった)"
    rf"|^[\s\"']*(?:{_NOT}|(?:is |was )?(?:pending|cancell?ed|aborted))\b",
    re.IGNORECASE,
)
_ANSWERED_NO = re.compile(
    r"\s?[:=?]\s*(?:no|not yet|never|false|none|pending|0|[✗✘❌])(?![\w.,]\w|\w| \w)", re.IGNORECASE
)
_NOTHING_FOUND = re.compile(r"\b(?:no|0) (?:results?|match(?:es)?|hits)\b|\bnothing found", re.IGNORECASE)
# A line that ends so goes on in the next, as happens where a page sets each part in a box of its own.
_GOES_ON = re.compile(rf"(?:\b(?:{_NOT}|yet|be|been|for|to|matching)|\b(?:{_FAILURE}):)$", re.IGNORECASE)


@dataclass(frozen=True)
class Mention:
    line: str
    denied: bool


def mentions(
    text: str, passage: str, *, any_case: bool = False, names: Collection[str] = ()
) -> Iterator[Mention]:
    """`names` are texts that are known to be data, such as a title that was typed, and so deny nothing."""
    plain = passage.translate(_STRAIGHT)
    for found in re.finditer(_whole(text), plain, re.IGNORECASE if any_case else 0):
        start, end = plain.rfind("\n", 0, found.start()) + 1, f"{plain}\n".index("\n", found.end())
        while start and _GOES_ON.search(plain[(earlier := plain.rfind("\n", 0, start - 1) + 1) : start - 1]):
            start = earlier
        before, after = plain[start : found.start()].replace("\n", " "), plain[found.end() : end]
        denied = _denies(before, found[0], after, names) or bool(_ANSWERED_NO.match(plain, found.end()))
        yield Mention(" ".join(passage[start:end].split()), denied)


def says_failure(passage: str, names: Collection[str] = ()) -> bool:
    """Whether a message tells of something that went wrong."""
    words = _NO_FAILURES.sub("", _without_data(passage.translate(_STRAIGHT), names))
    undone = (
        r"\b(?:not|\w+n't)(?: be| been)? (?:saved|sent|stored|created|updated|deleted|applied|completed)\b"
    )
    return bool(
        _FAILS.search(words) or re.search(rf"{undone}|\bcan(?:not|'t) (?!be undone)", words, re.IGNORECASE)
    )


def _whole(text: str) -> str:
    text = text.translate(_STRAIGHT).strip()
    joiner = "[-.@]" if re.search(r"\w[.@]\w", text) else "-"
    before = after = ""
    if re.match(_LETTER, text):
        before = rf"(?<!{_LETTER})(?<!{_LETTER}{joiner})"
    if re.match(r"[$¢£¥€]?\d", text):
        before += r"(?<!\d[.,:/'])(?<![^\w-]-)(?<!^-)(?<!-[$¢£¥€])(?<!\s\.)"
    if re.search(rf"{_LETTER}$", text):
        after = rf"(?!{_LETTER}|{joiner}{_LETTER})"
    if text[-1:].isdigit():
        after += r"(?![:/']\d|[.,](?!00?(?!\d))\d| \d{3}(?!\d))"
    return before + r"\s+".join(map(re.escape, text.split())) + after


def _without_data(words: str, names: Collection[str]) -> str:
    for name in names:
        words = re.sub(_whole(name), "it", words) if len(name.split()) > 1 else words
    return _QUOTED.sub("it", words)


def _denies(before: str, text: str, after: str, names: Collection[str]) -> bool:
    # The text itself is no part of the evidence against it: someone may well expect "Not found".
    before, after = _without_data(before, names), _without_data(after, names)
    before = _SENTENCE_END.split(before)[-1]
    after = "" if text[-1] in ".!?" else _SENTENCE_END.split(after)[0]
    expects_failure = says_failure(text) or re.search(rf"\b(?:{_NOT}|no)\b", text, re.IGNORECASE)
    return bool(
        _DENIED_BEFORE.search(_NO_FAILURES.sub("", _CLAUSE_END.split(before.rstrip(' :"') + " ")[-1]))
        or _DENIED_AFTER.search(_CLAUSE_END.split(after)[0])
        or (not expects_failure and _NOTHING_FOUND.search(f"{before} {after}"))
        or after.rstrip().endswith(("?", "\uff1f"))
        or (not expects_failure and says_failure(f"{before} it {after}"))
    )
