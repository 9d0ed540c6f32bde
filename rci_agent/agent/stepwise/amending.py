"""What a goal says of the value that is already there, which a plain `set` would overwrite or keep."""

import re

from rci_agent.agent.stepwise.aliases import TOGGLES, VALUED, texts_in
from rci_agent.agent.stepwise.amounts import day_in, number_in, time_in
from rci_agent.agent.stepwise.entering import enter
from rci_agent.agent.stepwise.errand import PATIENCE_S, Absent, Errand, Lost
from rci_agent.agent.stepwise.finding import Sought, candidates
from rci_agent.agent.stepwise.purposes import cross_of
from rci_agent.agent.stepwise.scopes import places_of
from rci_agent.models.stepwise.spelling import letters_of, words_not_in
from rci_agent.runtime.outline import Part

# In a step's clause, NEW stands for its value and NAME for each of its other spans.
_MARKS = "\"'`\u2018\u2019\u201c\u201d"
_OLD = rf"(?P<old>[{_MARKS}][^\n]+?[{_MARKS}]|(?:(?! and | then |NAME)[^,;:\n])+?)"
_THERE = r"(?: \w+ (?:the )?NAME(?: \w+)?)?"
_WHOLE = re.compile(rf"(?i:.*\bfrom) {_OLD} to NEW")
_PARTS = (
    re.compile(
        rf"(?i:\b(?:replace|swap(?: out)?|change|correct)) {_OLD}{_THERE}(?: out)? (?:with|for|by|to) NEW"
    ),
    re.compile(
        rf"NEW{_THERE},? (?:instead of|in place of) {_OLD}(?:$|[,;\n]|\.(?!\w)| (?:and|then|in|for|as) )"
    ),
)
_SORT_OF_THING = re.compile(r"^the (?:words?|text|phrase|tag) (?=\S)|^the (?=.+ tag$)| tag$")
_NO_QUOTATION = re.compile(r"(the|an?|its?|this|that|them|my|all|everything|what(ever)?)\b")
_IN_FRONT = re.compile(
    r"(?i)\b(prepend|prefix|before the (existing|current)|(front|start|beginning|top) of (the )?NAME)"
)
_BEHIND = re.compile(
    r"(?i)\b(append|(after|keep\w*) the (existing|current)|(end|bottom) of (the )?NAME)"
    r"|NEW after the NAME\W*$"
)
_OUT_OF = re.compile(r"NEW (from|out of) (the )?NAME")
_ALONE = re.compile(r"(?i)\b(only (the )?NEW|NEW only|NEW .*(the only|nothing else))")
_RESTYLING = re.compile(r"(all )?((upper|lower|title)[- ]?case|caps|capitals)|shorter|longer")
MOST_IN_A_LIST = 12  # controls: a field with its tags


def amend(errand: Errand, field: Part, value: str) -> bool:
    """False if the step is an ordinary one, whose value takes the place of all that is there."""
    if field.kind != "field" or not (held := _held(field)):
        return False
    _require_a_plain_edit(errand, field, value)
    clause = _clause(errand, value)
    if _IN_FRONT.search(clause):
        errand.do("click", field)
        errand.do("press", key="ctrl+home")
        errand.do("type", text=errand.placeholders.get(value, value).rstrip() + " ")
        return True
    if _BEHIND.search(clause):
        enter(errand, field, value, adds=True)
        return True
    if _OUT_OF.search(clause) and _spellings(field, value):
        _rewrite(errand, field, value, "")
        return True
    old = _old_in(clause)
    is_formatted = number_in(old) == old or day_in(old, year=2000) or time_in(old)
    if (
        not old
        or letters_of(held) in (letters_of(old), letters_of(value))
        or (is_formatted and len(held.split()) < 4)
    ):
        return False
    if not _spellings(field, old):
        raise Lost(f'{field} does not hold "{old}", so it was left as it is')
    if _WHOLE.search(clause):
        return False
    _rewrite(errand, field, old, value)
    return True


def _require_a_plain_edit(errand: Errand, field: Part, value: str) -> None:
    """To write the value over the text would lose it, where the goal only wants it reworked or added to."""
    if _RESTYLING.fullmatch(value) and not errand.is_quoted(value) and not errand.is_data(value):
        raise Lost(f'it cannot make a text "{value}": give the new text')
    beside = re.search(
        rf"{re.escape(value)}\W? (?:before|after) (?:the word )?\W?(\w+)", errand.operator.goal
    )
    if beside and not _NO_QUOTATION.match(beside[1]) and _spellings(field, beside[1]):
        raise Lost(f'it cannot insert words beside "{beside[1]}": say what to replace that with')


def amend_within(errand: Errand, words: Sought, value: str) -> None:
    """The step names some words, and as their place a field that holds them. An empty value strikes them."""
    named = Sought(words.scopes[0], "value", words.scopes[1:]) if words.scopes else None
    found = [fit.part for fit in candidates(errand, named)] if named else []
    if len(found) != 1 or found[0].kind != "field" or not _spellings(found[0], words.phrase):
        raise Absent
    _rewrite(errand, found[0], words.phrase, value)


def give_up_old(errand: Errand) -> None:
    """Among tags or ticks, the step's value has only joined the one that it was to replace."""
    last, intent = errand.last_here, errand.intent
    if not intent.arguments or not last or last.kind not in (*VALUED, *TOGGLES, "option"):
        return
    clause = _clause(errand, intent.arguments[-1])
    if _ALONE.search(clause) and last.kind == "checkbox":
        _require_alone(errand, last)
    if not (old := _old_in(clause)):
        return

    def ways_out() -> list[Part]:
        ticked = Sought(old, "toggle", intent.scopes, admits=lambda part: part.has("checked"))
        tags = [tag for tag in places_of(errand, old) if letters_of(tag.text) == letters_of(old)]
        tags = [tag for tag in tags if len(tag.shared_with(errand.now(last)).controls) <= MOST_IN_A_LIST]
        boxes = [fit.part for fit in candidates(errand, ticked) if fit.is_spelt_as(old)]
        return boxes or [cross for tag in tags if (cross := cross_of(errand, tag))]

    def is_gone() -> bool:
        chosen = errand.now(last).value.split(", ") if last.options else []
        return not ways_out() and letters_of(old) not in map(letters_of, chosen)

    for way in ways_out()[:1]:
        errand.do("click", way)
    if not errand.await_that(is_gone, PATIENCE_S):
        raise Lost(f'"{old}" is still there')


def _require_alone(errand: Errand, box: Part) -> None:
    """ "Tick only A" may ask to untick the rest of its group, or to leave them be."""
    group = next((outer for outer in box.lineage() if outer.kind == "group"), box)
    named = [step.arguments[-1] for step in errand.ahead if step.arguments]
    for other in group.controls:
        is_planned = other.key in errand.used or any(not words_not_in(name, other.name) for name in named)
        if other.has("checked") and not is_planned:
            raise Lost(f"{other} is ticked too: say whether to untick it")


def _clause(errand: Errand, value: str) -> str:
    """The goal's words around this step's spans, as far as those of other steps."""
    ours = {span: "NEW" if span == value else "NAME" for span in errand.intent.spans}
    marks = {written: ours.get(span, "\0") for span, written in errand.placeholders.items()}
    spans = "|".join(map(re.escape, sorted(marks, key=len, reverse=True)))
    quoted = rf"(?<!\w)[{_MARKS}]?({spans})[{_MARKS}]?(?!\w)"
    marked = re.sub(quoted, lambda found: marks[found[1]], errand.operator.wording)
    return next((clause for clause in marked.split("\0") if "NEW" in clause), "")


def _old_in(clause: str) -> str:
    found = next(filter(None, (pattern.search(clause) for pattern in (_WHOLE, *_PARTS))), None)
    old = _SORT_OF_THING.sub("", found["old"]) if found else ""
    return "" if _NO_QUOTATION.match(old) else old.strip(_MARKS)


def _held(field: Part) -> str:
    return field.value or " ".join(texts_in(field))


def _spellings(field: Part, words: str) -> list[str]:
    return re.findall(rf"(?i)(?<!\w){re.escape(words)}(?!\w)", _held(field))


def _rewrite(errand: Errand, field: Part, old: str, new: str) -> None:
    """Only these words are touched, so the rest keeps its formatting."""
    if len(spellings := _spellings(field, old)) > 1:
        raise Lost(f'{field} has "{old}" {len(spellings)} times, so it was left as it is: quote more of it')
    old, held = spellings[0], _held(field)
    if new:
        errand.do("highlight", field, text=old)
        errand.do("type", text=new)
    else:
        with_a_space = (each for each in (f"{old} ", f" {old}") if held.count(old) == held.count(each) == 1)
        errand.do("highlight", field, text=next(with_a_space, old))
        errand.do("press", key="backspace")
    if _held(errand.now(field)) == held:
        raise Lost(f'{field} has not let go of "{old}"')
