"""Reads a goal into a plan. It only tags and links the goal's own words, so it cannot make a value up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np

from rci_agent.instructions.plans import FLAGS, KINDS, MODIFIERS, PLAN_VERBS, TAKE_A_KIND, Intent
from rci_agent.models.stepwise.network import Array, TaggingNetwork, base_weights, on_one_thread, softmax
from rci_agent.models.stepwise.tokens import Extent, WordPiece, pieces_of, quotations

MOST_PIECES = 512
SUREST_SWAP, TURN_COST = 6, 0.5  # in log odds
OUTSIDE, BEGINS, CONTINUES = range(3)
# What a token is tagged with. A step is announced by one token, which has its verb, kind and flag.
TAGS = {
    "span": (OUTSIDE, BEGINS, CONTINUES),
    "verb": ("", *PLAN_VERBS),
    "kind": ("", *KINDS),
    "flag": ("", *FLAGS),
}
_EDGES = np.cumsum([0, *map(len, TAGS.values())])
COLUMNS = {name: slice(*edges) for name, edges in zip(TAGS, pairwise(map(int, _EDGES)), strict=True)}
# What a span is to a step. After these, one more output says whether two steps change places.
ROLES = ("", "first", "second", "outer", *MODIFIERS)


@dataclass(frozen=True)
class ReadStep:
    intent: Intent
    extents: tuple[Extent, ...]  # of its spans
    sureness: float  # the chance of the least likely choice that it rests on


@dataclass(frozen=True)
class GoalReading:
    steps: tuple[ReadStep, ...]
    unused: tuple[Extent, ...]  # what reads like a name or a value, and yet belongs to no step
    tokens: int

    @property
    def plan(self) -> tuple[Intent, ...]:
        return tuple(step.intent for step in self.steps)


class GoalReader:
    def __init__(self, trained: dict[str, Array]) -> None:
        self._network = TaggingNetwork(base_weights() | {k: v.astype(np.float32) for k, v in trained.items()})

    @on_one_thread()
    def read(self, goal: str, on_page: Sequence[Extent] | None = None) -> GoalReading:
        """`on_page` are the stretches of the goal that name something on the page."""
        pieces = pieces_of(goal, on_page)
        if len(pieces) > MOST_PIECES:
            raise ValueError(f"the goal has {len(pieces):,} tokens, and at most {MOST_PIECES} can be read")
        ids, traits = np.array([[p.id for p in pieces]]), np.array([[p.traits for p in pieces]])
        states = self._network.states(ids, traits, np.zeros(ids.shape, np.float32))
        scores = self._network.tags(states)[0]
        tags = {name: softmax(scores[:, columns]) for name, columns in COLUMNS.items()}
        spans = _spans(_with_signs_glued(goal, pieces), tags["span"])
        within = {at for first, (_, last, _) in spans.items() for at in range(first + 1, last + 1)}
        anchors = [at for at in range(1, len(pieces) - 1) if tags["verb"][at, 0] < 0.5 and at not in within]
        while True:
            nodes = sorted({*spans, *anchors})
            links = self._network.links(states, np.array([nodes]))[0] if nodes else np.zeros((0, 0, 1))
            steps: dict[int, ReadStep] = {}
            for at in anchors:
                row = softmax(links[nodes.index(at), :, : len(ROLES)])
                roles = {first: row[nodes.index(first)] for first in spans}
                if step := _step(goal, {name: tags[name][at] for name in tags}, roles, spans):
                    steps |= {} if step.extents and _is_among(step, steps.values()) else {at: step}
            used = {extent for step in steps.values() for extent in step.extents}
            unused = [first for first, (extent, _, _) in spans.items() if extent not in used]
            # A span that no step takes is most likely a step of its own.
            if not (spare := [at for at in unused if at not in anchors and tags["verb"][at, 0] < 0.98]):
                break
            anchors.append(min(spare, key=lambda at: tags["verb"][at, 0]))
        order = _in_order(sorted(steps), nodes, links[..., -1])
        return GoalReading(
            tuple(steps[at] for at in order), tuple(spans[at][0] for at in unused), len(pieces)
        )


Spans = dict[int, tuple[Extent, int, float]]  # by its first piece: its characters, last piece and sureness


def _with_signs_glued(goal: str, pieces: list[WordPiece]) -> list[WordPiece]:
    """The sign of "@ann" is no span by itself."""
    return [
        replace(piece, is_glued=True) if piece.start and goal[piece.start - 1] == "@" and piece.end else piece
        for piece in pieces
    ]


def _spans(pieces: list[WordPiece], chances: Array) -> Spans:
    """The likeliest tags among those that cut no word and no quotation."""
    never = -1e9
    free = np.array([[0, 0, never], [0, 0, 0], [0, 0, 0]])
    glued = np.array([[0, never, never], [never, never, 0], [never, never, 0]])
    best, came_from = np.array([0, never, never]), []
    for piece, logs in zip(pieces[1:-1], np.log(chances[1:-1] + 1e-9), strict=True):
        paths = best[:, None] + (glued if piece.is_glued else free)
        came_from.append(paths.argmax(0))
        best = paths.max(0) + logs
    path = [int(best.argmax())]
    for choices in reversed(came_from):
        path.insert(0, int(choices[path[0]]))
    path.append(OUTSIDE)
    spans: Spans = {}
    for first in (at for at, tag in enumerate(path) if tag == BEGINS):
        last = next(at for at in range(first + 1, len(path)) if path[at] != CONTINUES) - 1
        sureness = min(chances[at, path[at]] for at in range(first, last + 2) if not pieces[at].is_glued)
        spans[first] = (pieces[first].start, pieces[last].end), last, float(sureness)
    return spans


def _step(goal: str, tags: dict[str, Array], roles: dict[int, Array], spans: Spans) -> ReadStep | None:
    """The likeliest verb together with arguments that it can take."""
    best: tuple[float, str, list[int], float] | None = None
    for index in np.argsort(-tags["verb"][1:])[:4] + 1:
        verb = str(TAGS["verb"][index])
        for count in PLAN_VERBS[verb]:
            taken: list[int] = []
            chances = [float(tags["verb"][index])]
            for role in (1, 2)[: min(count, len(roles))]:
                taken.append(max((at for at in roles if at not in taken), key=lambda at: roles[at][role]))
                chances.append(float(roles[taken[-1]][role]))
            chances += [1 - float(roles[at][1:3].sum()) for at in roles if at not in taken]
            if len(taken) == count and (not best or np.prod(chances) > best[0]):
                best = float(np.prod(chances)), verb, taken, min(chances)
    if not best:
        return None
    _, verb, taken, sureness = best
    modifiers: dict[str, int] = {}
    for at in sorted(roles.keys() - taken, key=lambda at: roles[at].max()):
        if (role := int(roles[at].argmax())) > 2:
            modifiers[ROLES[role]] = at
    named = [(word, modifiers[role]) for word in MODIFIERS for role in _roles_of(word) if role in modifiers]

    def words(at: int) -> str:
        text = goal[slice(*spans[at][0])]
        return text if spans[at][0] in quotations(goal) else text.removesuffix(",") or text

    kind, flag = (str(TAGS[name][tags[name].argmax()]) for name in ("kind", "flag"))
    intent = Intent(
        verb,
        tuple(map(words, taken)),
        kind if verb in TAKE_A_KIND else "",
        tuple((word, words(at)) for word, at in named),
        (flag,) if flag else (),
    )
    used = [*taken, *(at for _, at in named)]
    return ReadStep(
        intent, tuple(spans[at][0] for at in used), min([sureness, *(spans[at][2] for at in used)])
    )


def _is_among(step: ReadStep, others: Iterable[ReadStep]) -> bool:
    """Two tokens may announce the same step."""
    return any((other.intent.verb, other.extents) == (step.intent.verb, step.extents) for other in others)


def _roles_of(modifier: str) -> tuple[str, ...]:
    return ("in", "outer") if modifier == "in" else (modifier,)


def _in_order(anchors: list[int], nodes: list[int], swaps: Array) -> list[int]:
    """People turn whole runs of steps round, so the order is the best that such turns can give."""
    places = [nodes.index(at) for at in anchors]
    gains = swaps[np.ix_(places, places)].clip(-SUREST_SWAP, SUREST_SWAP)

    @cache
    def best(start: int, end: int) -> tuple[float, tuple[int, ...]]:
        options = [(0.0, tuple(anchors[start:end]))]
        for middle in range(start + 1, end):
            (one, first), (other, second) = best(start, middle), best(middle, end)
            gain = float(gains[start:middle, middle:end].sum()) - TURN_COST
            options.append((one + other + max(gain, 0), second + first if gain > 0 else first + second))
        return max(options, key=lambda option: option[0])

    return list(best(0, len(anchors))[1])
