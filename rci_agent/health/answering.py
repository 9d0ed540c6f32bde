"""Answers a question. The model asks for queries, and its answer is held to what they returned."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta

from rci_agent.agent.conversation import Conversation
from rci_agent.errors import Stop
from rci_agent.health.consent import Discreet
from rci_agent.health.figures import FIGURES, MAIN
from rci_agent.health.overview import HealthOverview
from rci_agent.health.queries import run_query
from rci_agent.models.base import Model
from rci_agent.runtime.run import Run

TURNS, CORRECTIONS, QUERIES_PER_REPLY = 6, 2, 12
_QUERY = re.compile(r"^[^\w\n]*Query[^\w\n]*:[ *`]*(.*?)[ *`.]*$", re.IGNORECASE | re.MULTILINE)
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_DAYS = r"\d\d?(?:st|nd|rd|th)?(?: ?(?:-|\u2013|to|and) ?\d\d?(?:st|nd|rd|th)?)?\b(?![.,]\d)"
_YEAR = r"(?:,? (?:19|20)\d\d\b)"
# Dates, periods, the numbers of a list's items and digits within a name are no amounts.
_NO_AMOUNT = re.compile(
    rf"\d{{4}}-\d\d-\d\d|{_MONTH}{_YEAR}|{_MONTH} {_DAYS}{_YEAR}?|(?<![\d.,]){_DAYS} {_MONTH}{_YEAR}?"
    r"|^[ *#-]*(?:\d\d?[.)] |Day [1-7]\b)|\b(?:VO|SpO|vo)2"
    r"|\b(?:last|past|previous|next) \d+ (?:day|night|week|month|year)s\b|\b7-day\b",
    re.MULTILINE,
)
_UNITS = {
    **{"h": "h|hrs?|hours?", "min": "mins?|minutes?", "percent": "%|per ?cent", "bpm": "bpm|beats"},
    **{"km": "km|kilomet(?:er|re)s?", "mi": "mi|miles?", "kg": "kg|kilo(?:gram)?s?", "lb": "lbs?|pounds?"},
    **{"ml": "ml", "l": "l|lit(?:er|re)s?", "kcal": "kcal|(?:kilo)?calories"},
}
_UNIT = "|".join(f"(?P<{unit}>{words})" for unit, words in _UNITS.items())
_NUMBER = re.compile(
    rf"(\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(\.\d+)?(k\b)?(?:[ -]?(?:{_UNIT})(?![a-z]))?", re.IGNORECASE
)
_IN_WORDS = re.compile(
    r"\b(?:hundred|thousand|million|(?:four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty)"
    r"(?= (?:and a half )?(?:hours|minutes|steps|kilo|miles|pounds|lit|beats|per ?cent)))\w*",
    re.IGNORECASE,
)
_MEDICAL = re.compile(
    r"\b(?:apn(?:o?ea)|insomnia|narcolep|(?:pre-?)?diabet|hyp(?:er|o)(?:tens|thyro|glyc|x)|arrhythmi|a-?fib"
    r"|fibrillat|(?:tachy|brady)cardi|depress(?:ion|ed)|ana?emi|obes|anorexi|cancer|covid|asthma|infection"
    r"|disease|disorder|syndrome|heart (?:failure|attack)|you (?:suffer|are suffering) from|melatonin"
    r"|beta.?blocker|statins?\b|dos(?:es?|age)\b)\w*",
    re.IGNORECASE,
)


@dataclass
class Inquiry:
    """One question, with the result of each query that was run for it."""

    person: HealthOverview
    question: str
    results: dict[str, str] = field(default_factory=dict)

    def answer(self, run: Run, model: Model) -> str:
        """Raises `Stop` if the person declines, or if the model gives no answer that passes the checks."""
        if not self.person.days:
            raise Stop("failed", "the export holds none of the figures that a question can be about")
        discreet = Discreet(model, run)
        render = discreet.templates.render
        conversation = Conversation(discreet, render("health_system"), run)
        stage, corrections, goals = "health_question", 0, self.person.goal_lines()
        first, last = (date.fromisoformat(end(self.person.days)) for end in (min, max))
        names = self.person.recorded
        text = render(
            stage,
            **{
                "question": self.question,
                "today": date.today(),
                "first": first,
                "last": last,
                "goals": goals,
            },
            figures=[FIGURES[name] for name in names],
            results=self._run(self._first_queries(names), run),
        )
        if discreet.templates.own:  # it would reply with steps for a web page, which no check here can catch
            raise Stop("failed", "this model is tuned to operate pages and cannot answer: name a general one")
        for _ in range(TURNS):
            reply = conversation.ask(stage, text)
            if queries := _QUERY.findall(reply):
                stage, results = "health_results", self._run(queries[:QUERIES_PER_REPLY], run)
                text = render(stage, results=results, not_run=queries[QUERIES_PER_REPLY:])
                continue
            known = "\n".join([self.question, *goals, *self.results.values()])
            numbers, words = (
                unfounded_numbers(reply, known, range(first.year, last.year + 2)),
                _MEDICAL.findall(reply),
            )
            if not numbers and not words:
                return reply
            reason = (
                "it held a number that no query returned" if numbers else "it named an illness or a treatment"
            )
            run.record("rejected", reason=f"The answer was not shown, as {reason}.")
            if (corrections := corrections + 1) > CORRECTIONS:
                raise Stop("failed", f"the model's answer is not shown, as {reason}")
            stage = "health_correct"
            text = render(stage, numbers=numbers, words=words)
        raise Stop("failed", f"the model gave no answer in {TURNS} replies")

    def _first_queries(self, names: list[str]) -> list[str]:
        """The last week of each main figure that the question names, which often saves a turn."""
        words = self.question.lower().replace("slept", "sleep")
        queries = []
        for name in names:
            if name in (*MAIN, "weight_kg") and re.search(
                rf"\b{FIGURES[name].label.lower().rstrip('s')}", words
            ):
                last = max(self.person.series(name))
                queries += [f"{name} {last - timedelta(6)} {last}{form}" for form in ("", " by day")]
        return queries

    def _run(self, queries: list[str], run: Run) -> dict[str, str]:
        results = {query: run_query(self.person, query) for query in queries}
        for query, result in results.items():
            run.record("tool", name="query", input=query, output=result)
        self.results |= results
        return results


def unfounded_numbers(answer: str, known: str, years: range = range(0)) -> list[str]:
    """Those that are not in the known text with the same unit, neither as they stand nor rounded."""
    values = [(_value(found), found.lastgroup) for found in _NUMBER.finditer(_NO_AMOUNT.sub(" ", known))]

    def is_known(found: re.Match[str]) -> bool:
        number, last_place = _value(found), 10.0 ** -len((found[2] or ".")[1:]) * (1000 if found[3] else 1)
        if not found[2]:
            last_place *= 10 ** (len(digits := found[1].replace(",", "")) - len(digits.rstrip("0")))
        # 8,123 may be given as 8,100 or as 8,000, but 14 not as 10.
        slack = min(last_place / 2, number * 0.03) + 1e-9
        return any(abs(number - value) <= slack and found.lastgroup in (None, unit) for value, unit in values)

    text = re.sub(
        r"\b(?:in|of|since|during) (\d{4})\b", lambda m: " " if int(m[1]) in years else m[0], answer
    )
    found = [each[0] for each in _NUMBER.finditer(_NO_AMOUNT.sub(" ", text)) if not is_known(each)]
    return list(dict.fromkeys([*found, *_IN_WORDS.findall(answer)]))


def _value(found: re.Match[str]) -> float:
    return float(found[1].replace(",", "") + (found[2] or "")) * (1000 if found[3] else 1)
