"""From episodes to success rates, intervals, costs and a paired test."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from statistics import NormalDist, fmean
from typing import Any

from rci_agent.errors import Status
from rci_agent.runtime.budget import Spend

FORMAT = 1
CACHE_WRITE_FACTOR = 1.25  # what OpenAI, Anthropic and Alibaba charge for their shortest-lived cache
SPEND_FIELDS = tuple(field.name for field in fields(Spend))

Key = tuple[str, int]  # task and seed
Interval = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Episode:
    """One line of `episodes.jsonl`."""

    task: str
    seed: int
    goal: str
    status: Status
    raw_reward: float
    rewarded: bool  # whether the task gave that reward; without one, `raw_reward` is 0
    reason: str
    seconds: float
    spent: Spend
    unjudged: str = ""  # the status that a user would have been given, where the task keeps that
    model: str | None = None
    method: str = ""
    label: str = ""  # who played, if it was not the agent

    @property
    def key(self) -> Key:
        return self.task, self.seed

    @property
    def scored(self) -> bool:
        return self.status != "error"

    @property
    def strict(self) -> bool:
        return self.status == "verified"

    @property
    def lenient(self) -> bool:
        return self.strict or self.raw_reward > 0

    @property
    def outcome(self) -> str:
        """In a few words, for counting failures by kind."""
        if self.status != "failed":
            return {"verified": "solved", "claimed": "unchecked claim"}.get(
                self.status, self.status.replace("_", " ")
            )
        if self.rewarded:
            return "partial credit" if self.raw_reward > 0 else "wrong result"
        return "no usable instruction" if "no usable instruction" in self.reason else "stopped short"

    def to_json(self) -> dict[str, Any]:
        line = asdict(self)
        spent = line.pop("spent")
        return {**line, "strict": self.strict, "lenient": self.lenient, **spent, "format": FORMAT}

    @classmethod
    def from_json(cls, line: Mapping[str, Any]) -> "Episode":
        own = {field.name: line[field.name] for field in fields(cls) if field.name in line}
        return cls(**own, spent=Spend(**{name: line[name] for name in SPEND_FIELDS if name in line}))


@dataclass(frozen=True)
class Prices:
    """Dollars for a million tokens.

    Attributes:
        prompt: For tokens that are sent.
        completion: For tokens that the model writes.
        cached: For prompt tokens that the provider had cached. By default it is the same as `prompt`.
        cache_write: For prompt tokens that it wrote to its cache. By default it is 1.25 times `prompt`.
    """

    prompt: float
    completion: float
    cached: float | None = None
    cache_write: float | None = None

    def of(self, spent: Spend) -> float:
        cached = spent.cached_tokens * (self.prompt if self.cached is None else self.cached)
        write_price = CACHE_WRITE_FACTOR * self.prompt if self.cache_write is None else self.cache_write
        written = spent.cache_write_tokens * write_price
        fresh = (spent.prompt_tokens - spent.cached_tokens - spent.cache_write_tokens) * self.prompt
        return (fresh + cached + written + spent.completion_tokens * self.completion) / 1e6


@dataclass(frozen=True)
class Score:
    """Errors are counted and never scored. With no scored episode, there are no rates."""

    episodes: int
    errors: int
    success_rate: float | None
    success_rate_lenient: float | None
    interval: Interval | None
    interval_lenient: Interval | None
    failures: dict[str, int]
    spent: Spend
    seconds: float
    unjudged: dict[str, dict[str, int]]

    def to_json(self) -> dict[str, Any]:
        score = {field.name: getattr(self, field.name) for field in fields(Score) if field.name != "spent"}
        if not self.unjudged:
            del score["unjudged"]
        return {**score, **vars(self.spent)}


@dataclass(frozen=True)
class Summary(Score):
    """The scores of a benchmark folder. docs/benchmarks.md defines them.

    Attributes:
        episodes: How many were scored.
        errors: How many ended in an error, and so were not scored.
        success_rate: The strict mean over tasks, or None if nothing was scored.
        success_rate_lenient: The same by the paper's rule.
        interval: The 95% interval of the strict rate.
        interval_lenient: That of the lenient rate.
        failures: How many episodes failed in each way.
        spent: The steps, calls and tokens of the scored episodes.
        seconds: Their time.
        unjudged: For each status that a user would have been given, with no judge to ask, how many of those
            episodes the judge found `solved` and `unsolved`. Only the `apps` suite keeps this.
        tasks: The same figures for each task.
        label: Who played, if it was not the agent.
        unfinished: How many were asked for, and are neither scored nor in error.
        stopped: Why the run ended early, if it did.
        unscored: What was spent on attempts that ended in an error or were cut short.
        cost: Of the scored episodes, in dollars, if prices were given.
        cost_unscored: Of the other attempts.
        run_dir: The folder.
    """

    tasks: dict[str, Score]
    label: str
    unfinished: int
    stopped: str
    unscored: Spend
    cost: float | None
    cost_unscored: float | None
    run_dir: str

    def to_json(self) -> dict[str, Any]:
        added = {field.name: getattr(self, field.name) for field in fields(self)[len(fields(Score)) :]}
        tasks = {name: score.to_json() for name, score in self.tasks.items()}
        nested = {"tasks": tasks, "unscored": vars(self.unscored)}
        return {"format": FORMAT, **super().to_json(), **added, **nested}


def total(spends: Iterable[Spend]) -> Spend:
    counts: Counter[str] = Counter()
    for spent in spends:
        counts.update(vars(spent))
    return Spend(**counts)


def by_task(episodes: Iterable[Episode]) -> dict[str, list[Episode]]:
    groups = defaultdict(list)
    for episode in sorted(episodes, key=lambda episode: episode.key):
        groups[episode.task].append(episode)
    return dict(groups)


def score(episodes: Collection[Episode]) -> Score:
    """Every task weighs the same, however many episodes it has."""
    scored = [episode for episode in episodes if episode.scored]
    groups = by_task(scored).values()
    strict, interval = _rate([[episode.strict for episode in group] for group in groups])
    lenient, interval_lenient = _rate([[episode.lenient for episode in group] for group in groups])
    failures = Counter(sorted(episode.outcome for episode in scored if not episode.strict))
    unjudged: dict[str, dict[str, int]] = {}
    for episode in sorted(scored, key=lambda episode: episode.unjudged):
        if episode.unjudged:
            counts = unjudged.setdefault(episode.unjudged, {"solved": 0, "unsolved": 0})
            counts["solved" if episode.strict else "unsolved"] += 1
    return Score(
        len(scored),
        len(episodes) - len(scored),
        strict,
        lenient,
        interval,
        interval_lenient,
        dict(failures.most_common()),
        total(episode.spent for episode in scored),
        round(math.fsum(episode.seconds for episode in scored), 3),
        unjudged,
    )


def _rate(tasks: list[list[bool]]) -> tuple[float | None, Interval | None]:
    if not tasks:
        return None, None
    rate = fmean(fmean(task) for task in tasks)
    # Kish's effective sample size: the number of episodes, or fewer when tasks have unequal shares.
    size = len(tasks) ** 2 / math.fsum(1 / len(task) for task in tasks)
    return rate, wilson(rate, size)


def wilson(rate: float, size: float) -> Interval:
    """The 95% score interval, which stays honest at 0%, at 100% and with few episodes."""
    pull = NormalDist().inv_cdf(0.975) ** 2 / size
    middle = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return round(max(0.0, middle - reach), 6), round(min(1.0, middle + reach), 6)


@dataclass(frozen=True)
class Comparison:
    """Two runs on the seeds that both scored. `won` and `lost` are the first run's, by the strict rule."""

    first: Score
    second: Score
    won: list[Key]
    lost: list[Key]
    tasks: dict[str, "Comparison"]

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided: how often a fair coin splits the disagreements this unevenly."""
        flips, fewer = len(self.won) + len(self.lost), min(len(self.won), len(self.lost))
        tail = sum(math.comb(flips, heads) for heads in range(fewer + 1))
        return min(1.0, 2 * tail / (1 << flips))


def compare(first: Mapping[Key, Episode], second: Mapping[Key, Episode]) -> Comparison:
    def pair(episodes: list[Episode], tasks: dict[str, Comparison]) -> Comparison:
        others = [second[episode.key] for episode in episodes]
        won = sorted(e.key for e in episodes if e.strict > second[e.key].strict)
        lost = sorted(e.key for e in episodes if e.strict < second[e.key].strict)
        return Comparison(score(episodes), score(others), won, lost, tasks)

    shared = [e for key, e in first.items() if e.scored and key in second and second[key].scored]
    return pair(shared, {task: pair(group, {}) for task, group in by_task(shared).items()})
