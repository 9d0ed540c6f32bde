"""The lines that a change adds to a file and takes from it."""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

from rci_agent.terminal.changes.file_tree import FileTree
from rci_agent.terminal.screen import Mask

LARGEST_DIFFED = 2_000_000
MOST_PAIRS_TRIED = 10_000  # difflib takes quadratic time or worse, so it only gets short stretches


def text_of(tree: FileTree, path: str) -> str | None:
    """None for a file that is binary or very large."""
    data = tree.read(path, LARGEST_DIFFED + 1)
    encoding = json.detect_encoding(data) if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
    text = data.decode(encoding, "backslashreplace")
    return None if len(data) > LARGEST_DIFFED or "\0" in text else text


def hunks(old_text: str, new_text: str, mask: Mask) -> Iterator[str]:
    """The real lines are compared and the masked ones shown, so a change to a masked value is seen."""
    old, new = _lines(old_text), _lines(new_text)
    old_shown, new_shown = _lines(mask(old_text)), _lines(mask(new_text))
    if (len(old), len(new)) != (len(old_shown), len(new_shown)):  # a secret of several lines
        old, new = old_shown, new_shown
    for group in _Matcher(old, new).get_grouped_opcodes():
        yield f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@"
        for kind, old_start, old_end, new_start, new_end in group:
            removed = old_shown[old_start:old_end]
            yield from (("-", " ")[kind == "equal"] + line for line in removed)
            alike, really = set(removed), set(old[old_start:old_end])
            for number in range(new_start, new_end) if kind != "equal" else ():
                is_hidden = new_shown[number] in alike and new[number] not in really
                yield f"+{new_shown[number]}" + " (the hidden value has changed)" * is_hidden


def _lines(text: str) -> list[str]:
    *lines, last = text.replace("\r", "^M").split("\n")
    return [*lines, f"{last} (no newline at the end)"] if last else lines


def _span(start: int, end: int) -> str:
    return str(start + 1) if end - start == 1 else f"{start + (end > start)},{end - start}"


class _Matcher(SequenceMatcher[str]):
    """Lines that are as rare in one file as in the other anchor the rest, as in a patience diff."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__(None, [], [])
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        pairs, waiting = [], [(0, len(old), 0, len(new))]
        while waiting:
            a, a_end, b, b_end = waiting.pop()
            while a < a_end and b < b_end and old[a] == new[b]:
                pairs.append((a, b))
                a, b = a + 1, b + 1
            while a < a_end and b < b_end and old[a_end - 1] == new[b_end - 1]:
                a_end, b_end = a_end - 1, b_end - 1
                pairs.append((a_end, b_end))
            if 1 < (a_end - a) * (b_end - b) <= MOST_PAIRS_TRIED:
                blocks = SequenceMatcher(None, old[a:a_end], new[b:b_end]).get_matching_blocks()
                pairs += [(a + i + step, b + j + step) for i, j, size in blocks for step in range(size)]
            elif anchors := [(a + i, b + j) for i, j in _anchors(old[a:a_end], new[b:b_end])]:
                pairs += anchors
                ends = zip([(a - 1, b - 1), *anchors], [*anchors, (a_end, b_end)], strict=True)
                waiting += [(i + 1, i_end, j + 1, j_end) for (i, j), (i_end, j_end) in ends]
        merged: list[Match] = []
        for i, j in sorted(pairs):
            last = merged[-1] if merged else None
            if last and (last.a + last.size, last.b + last.size) == (i, j):
                merged[-1] = Match(last.a, last.b, last.size + 1)
            else:
                merged.append(Match(i, j, 1))
        return [*merged, Match(len(old), len(new), 0)]


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run of pairs in order. The nth use of a line in one is paired with its nth in the other."""
    in_old, in_new = Counter(old), Counter(new)
    shared = in_old.keys() & in_new.keys()
    usable = {line for line in shared if in_old[line] == in_new[line] == 1} or shared
    places: dict[str, list[int]] = {}
    for j in reversed(range(len(new))):
        places.setdefault(new[j], []).append(j)
    pairs = [(i, places[line].pop()) for i, line in enumerate(old) if line in usable and places[line]]
    tails: list[int] = []  # for each length of run, the pair that ends it earliest
    previous = []
    for number, (_, j) in enumerate(pairs):
        length = bisect_left(tails, j, key=lambda tail: pairs[tail][1])
        previous.append(tails[length - 1] if length else -1)
        tails[length : length + 1] = [number]
    run, number = [], tails[-1] if tails else -1
    while number >= 0:
        run.append(pairs[number])
        number = previous[number]
    return run[::-1]
