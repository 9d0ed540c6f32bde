"""Counts each moment once where several devices or apps recorded it. Times are in seconds."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

HOUR, DAY = 3600, 86_400
SUMMARY = 3 * HOUR  # a longer record is an app's total for the day, not a stretch of steady movement
# A night goes on after a break of two hours, or of four if it spans midnight and so would cut it in two.
BREAK, MIDNIGHT_BREAK = 2 * HOUR, 4 * HOUR
LONGEST_NAP, NAP_HOURS = 3 * HOUR, range(9, 21)
_STAGES = {"Awake": "awake", "AsleepDeep": "deep", "AsleepREM": "rem", "AsleepCore": "core"}
_UNSTAGED = ("AsleepUnspecified", "Asleep")
SLEEP_STATES = (*_STAGES, *_UNSTAGED, "InBed")  # within one source, an earlier one wins

# Each starts with the start, the stop, the shift to local time and the source's rank. Rank 0 is the best.
Sample = tuple[int, int, int, int, float]
Spell = tuple[int, int, int, int, str]


class Coverage:
    """The time that is already accounted for."""

    def __init__(self) -> None:
        self._edges: list[int] = []  # start, stop, start, stop and so on

    def free(self, start: int, stop: int) -> list[tuple[int, int]]:
        first, last = bisect_right(self._edges, start), bisect_left(self._edges, stop)
        edges = [start, *self._edges[first:last], stop][first % 2 :]
        return list(zip(edges[::2], edges[1::2], strict=False))

    def free_seconds(self, start: int, stop: int) -> int:
        return sum(end - begin for begin, end in self.free(start, stop))

    def claim(self, start: int, stop: int) -> int:
        """Returns how many of these seconds were free."""
        seconds = self.free_seconds(start, stop)
        first, last = bisect_left(self._edges, start), bisect_right(self._edges, stop)
        self._edges[first:last] = [start] * (first % 2 == 0) + [stop] * (last % 2 == 0)
        return seconds


def merged(samples: Iterable[Sample]) -> Iterator[Sample]:
    """What each sample adds to those of better sources. They must come in the order of their starts."""
    overlapping: list[Sample] = []
    reach = 0
    for sample in samples:
        start, stop = sample[0], sample[1] + (sample[0] == sample[1])  # an instant stands for its second
        if start >= reach or not overlapping:
            yield from _shares(overlapping) if len(overlapping) > 1 else overlapping
            overlapping, reach = [sample], stop
        else:
            overlapping.append(sample)
            reach = max(reach, stop)
    yield from _shares(overlapping)


def _shares(samples: list[Sample]) -> list[Sample]:
    covered = Coverage()
    counted: list[Sample] = []
    for _, group in groupby(sorted(samples, key=itemgetter(3)), itemgetter(3)):
        # Nobody walks the same minutes twice, so such a twin is a copy. Two entries for one instant are not.
        own = [
            sample
            for sample, twins in Counter(group).items()
            for _ in range(twins if sample[0] == sample[1] else 1)
        ]
        better = len(counted)
        for start, stop, shift, rank, value in own:
            end = max(stop, start + 1)
            free = covered.free(start, end)
            rate = value / (end - start)
            if end - start > SUMMARY and free:
                known = sum(each[4] for each in counted[:better] if start <= each[0] < end)
                rate = min(rate, max(0, value - known) / covered.free_seconds(start, end))
            counted += [(begin, finish, shift, rank, rate * (finish - begin)) for begin, finish in free]
        for start, stop, *_ in own:
            covered.claim(start, max(stop, start + 1))
    return counted


def by_day(samples: Iterable[Sample]) -> dict[int, float]:
    """Sums by the number of the local day. A sample that crosses midnight is shared out by time."""
    sums: dict[int, float] = {}
    for start, stop, shift, _, value in samples:
        first, last = (start + shift) // DAY, (stop + shift - 1) // DAY
        if last <= first:
            sums[first] = sums.get(first, 0) + value
            continue
        for day in range(first, last + 1):
            seconds = min(stop + shift, (day + 1) * DAY) - max(start + shift, day * DAY)
            sums[day] = sums.get(day, 0) + value * seconds / (stop - start)
    return sums


def sleep_by_day(spells: Iterable[Spell]) -> Iterator[tuple[int, str, float]]:
    """The day, the figure and the hours of each night or nap, from spells in the order of their starts."""
    spells = [spell for spell in spells if spell[1] > spell[0]]
    # Time in bed holds a broken night together, unless an app left it running all day.
    for night in _nights(spell for spell in spells if spell[4] != "InBed" or spell[1] - spell[0] < 16 * HOUR):
        seconds: Counter[str] = Counter()
        known, in_bed = Coverage(), Coverage()
        asleep = []
        for spell in sorted(night, key=lambda spell: (spell[3], SLEEP_STATES.index(spell[4]))):
            start, stop, _, _, state = spell
            if state == "InBed":
                seconds["in_bed"] += in_bed.claim(start, stop)
                continue
            new = known.claim(start, stop)
            if state in _STAGES:
                seconds[_STAGES[state]] += new
            if state != "Awake" and new:
                seconds["sleep"] += new
                asleep.append(spell)
        first, last = min(asleep or night), max(asleep or night, key=itemgetter(1))
        if last[1] - first[0] <= LONGEST_NAP and (first[0] + first[2]) % DAY // HOUR in NAP_HOURS:
            seconds["nap"] = seconds["sleep"]
        for name, count in (+seconds).items():
            yield (last[1] + last[2]) // DAY, f"{name}_hours", count / HOUR


def _nights(spells: Iterable[Spell]) -> list[list[Spell]]:
    nights: list[list[Spell]] = []
    reach = 0
    for spell in spells:
        start, stop, shift, *_ = spell
        spans_midnight = (start + shift) // DAY != (reach + shift) // DAY
        if not nights or start - reach > (MIDNIGHT_BREAK if spans_midnight else BREAK):
            nights.append([])
            reach = stop
        nights[-1].append(spell)
        reach = max(reach, stop)
    return nights
