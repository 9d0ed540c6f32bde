"""The frame of a joined goal. The page puts task 2's goal at `{2}`, and its -ing form at `{2ing}`."""

from random import Random

_JOINS = [", then ", ", and then ", ", and ", "; then ", ", and after that ", ", and next "]
_OPENINGS = ["", "", "", "first ", "first, ", "to begin, "]
_SEQUELS = ["then ", "next, ", "after that, ", "afterwards, ", "once that is done, ", "now "]
_ENDINGS = ["finally, ", "lastly, ", "to finish, "]

# `early` is done before `late`. The same words (before, after) serve both forms, so no word gives one away.
_FORWARDS = ["after {early_ing}, {late}", "{early} before you {late}", "{early}, and only then {late}"]
_BACKWARDS = ["{late}, after {early_ing}", "before you {late}, {early}", "{late}, but only after you {early}"]
_BACKWARDS_PAIR = ["before {late_ing}, {early}"]
# Later in a goal, "but first" might reach back to its very start.
_BACKWARDS_AT_START = ["{late}. But first {early}", "{late}, but first {early}"]
_BACKWARDS_LATER = ["{late}. But just before that, {early}"]


def frame(random: Random, size: int, *, in_order: bool) -> str:
    """Tasks are numbered in the order of doing. The page capitalises the start of each sentence."""
    groups = _groups(random, size)
    turnable = [group for group in groups if len(group) > 1]
    turned = [] if in_order else random.sample(turnable, random.randint(1, min(2, len(turnable))))
    sentences = []
    for group in groups:
        opens = group is groups[0]
        body = _backwards(random, group, opens) if group in turned else _forwards(random, group, opens)
        if opens:
            lead = random.choice(_OPENINGS) if body.startswith("{") and group not in turned else ""
        elif group in turned:
            lead = random.choice(["then, ", "next, "])
        else:
            lead = random.choice(_SEQUELS + _ENDINGS * (group is groups[-1]))
        sentences.append(f"{lead}{body}.")
    return " ".join(sentences)


def _groups(random: Random, size: int) -> list[list[int]]:
    """The tasks of each sentence. At least one sentence has two, so that it can be turned round."""
    while True:
        groups, start = [], 0
        while start < size:
            end = min(size, start + random.choice([1, 2, 2, 3, 3, 4]))
            groups.append(list(range(start, end)))
            start = end
        if len(groups) < size:
            return groups


def _chain(random: Random, tasks: list[int], joins: list[str]) -> str:
    return f"{{{tasks[0]}}}" + "".join(f"{random.choice(joins)}{{{task}}}" for task in tasks[1:])


def _forwards(random: Random, group: list[int], opens: bool) -> str:
    if opens and len(group) == 2 and random.random() < 0.3:
        return _fill(random, random.choice(_FORWARDS), group)
    return _chain(random, group, _JOINS)


def _backwards(random: Random, group: list[int], opens: bool) -> str:
    patterns = _BACKWARDS + (_BACKWARDS_AT_START if opens else [])
    if len(group) == 2:
        patterns += _BACKWARDS_PAIR + ([] if opens else _BACKWARDS_LATER)
    return _fill(random, random.choice(patterns), group)


def _fill(random: Random, pattern: str, group: list[int]) -> str:
    early, *late = group
    return pattern.format(
        early=f"{{{early}}}",
        early_ing=f"{{{early}ing}}",
        # After "B, then C", a trailing "after A-ing" would seem to be about C alone.
        late=_chain(random, late, [" and "] if len(late) < 3 else [", and "]),
        late_ing=f"{{{late[0]}ing}}",
    )
