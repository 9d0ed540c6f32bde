"""The labels and values that fill a wording's slots, from words/."""

import re
import string
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from random import Random

# A label's slot, the tables that it draws a row from, and the slots that take that row's values.
PAIRED = {
    "F": (["texts"] * 7 + ["lists", "dates", "numbers"], ("V", "U")),
    "G": (["lists"], ("O", "P", "Q")),
    "D": (["dates"], ("E",)),
    "S": (["numbers"], ("N",)),
    "M": (["menus"], ("J",)),
}
SINGLE = {
    "B": "buttons", "C": "boxes", "T": "switches", "L": "pages", "H": "sections", "R": "records",
    "K": "keys", "X": "sentences", "Y": "queries", "Z": "files", "COL": "columns", "DIR": "folders",
    "WHO": "people", "ITEM": "products", "USER": "users", "PASS": "passwords", "MAIL": "emails",
    "URL": "addresses", "NTH": "ordinals", "CNT": "counts", "SECS": "durations", "ACT": "actions",
    "MSG": "messages", "CITY": "cities", "HUE": "colours", "WORD": "words", "UP": "directions",
    "FIN": "finishers", "NOUN": "nouns", "STARS": "stars", "LOOK": "looks",
    "WIDGET": "widgets", "SCRAP": "scraps",
}  # fmt: skip
LABEL_OF = {value: label for label, (_, values) in PAIRED.items() for value in values}
SLOT = re.compile(rf"(?<!\\)\b({'|'.join([*PAIRED, *LABEL_OF, *SINGLE])})(\d?)\b")
LABELS = {*PAIRED, "B", "C", "T", "L", "H", "J", "COL"}  # which people seldom type in the page's own case
NEVER_QUOTED = {"NTH", "CNT", "SECS", "ACT", "UP", "K", "HUE", "LOOK", "FIN", "NOUN", "STARS"}
MAY_BE_PLACEHOLDERS = {"V", "O", "E", "N", "R", "X", "Y", "Z", "WHO", "USER", "PASS", "MAIL", "ITEM"}
MAY_BE_ANY_WORDS = LABELS | {"V", "O", "P", "Q", "R", "Y", "DIR"}
DATE_FORMATS = [
    "{0:%Y-%m-%d}", "{0:%Y-%m-%d}", "{0:%m/%d/%Y}", "{0:%d/%m/%Y}", "{0:%d.%m.%Y}", "{0.day} {0:%B %Y}",
    "{0:%B} {0.day}, {0.year}", "{0:%b} {0.day}", "{0.day} {0:%b %Y}", "{0.month}/{0.day}/{0:%y}",
    "{0:%B} {1}", "{1} of {0:%B %Y}", "{0:%A} {0.day} {0:%B}",
]  # fmt: skip


@cache
def _sections() -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for path in sorted((Path(__file__).parent / "words").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("= "):
                lines = sections.setdefault(line[2:], [])
            elif line and not line.startswith("# "):
                lines.append(line)
    return sections


@cache
def entries(name: str) -> list[str]:
    return [entry.replace("\\n", "\n") for line in _sections()[name] for entry in line.split("|")]


@cache
def table(name: str) -> list[tuple[str, list[str]]]:
    """Each label, with the values that fit it."""
    rows = (line.split(" => ") for line in _sections()[name])
    return [(label, values.split("|")) for labels, values in rows for label in labels.split("|")]


class Filler:
    """Draws the words of one goal, and avoids using any twice, so that its clauses do not contradict."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.used: set[str] = set()

    def fill(self, text: str) -> dict[str, str]:
        """Words for each slot of `text`. V belongs with F, V2 with F2, and so on."""
        rows: dict[str, tuple[str, list[str]]] = {}
        filled = {}
        for name, number in dict.fromkeys(SLOT.findall(text)):
            if name in SINGLE:
                choices = entries(SINGLE[name])
            else:
                label = LABEL_OF.get(name, name)
                if label + number not in rows:
                    rows[label + number] = self._row(self.random.choice(PAIRED[label][0]))
                row = rows[label + number]
                choices = [row[0]] if name == label else row[1]
            filled[name + number] = self._varied(name, self._fresh(choices))
        return filled

    def _row(self, name: str) -> tuple[str, list[str]]:
        return self.random.choice([row for row in table(name) if row[0] not in self.used])

    def _fresh(self, choices: list[str]) -> str:
        for _ in range(20):
            words = self._expanded(self.random.choice(choices))
            if words not in self.used:
                break
        self.used.add(words)
        return words

    def _expanded(self, entry: str) -> str:
        """`<list>` draws from another list. After a leading `~`, # is a digit, % is 1 to 9, ? a capital."""
        if entry.startswith("~"):
            pools = {"#": string.digits, "%": string.digits[1:], "?": string.ascii_uppercase}
            entry = "".join(self.random.choice(pools.get(character, character)) for character in entry[1:])
        return re.sub(r"<(\w{3,})>", lambda found: self._drawn(found[1]), entry)

    def _drawn(self, name: str) -> str:
        if name == "date":
            day = date(1960, 1, 1) + timedelta(self.random.triangular(0, 26_000, 25_000))
            ending = "th" if day.day // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
            return self.random.choice(DATE_FORMATS).format(day, f"{day.day}{ending}")
        if name == "noise":
            alphabet = string.ascii_letters + string.digits
            return "".join(self.random.choices(alphabet, k=self.random.randint(3, 7)))
        if name == "login":
            return re.sub("[^a-z]", "", self._drawn(self.random.choice(["given", "family"])).lower())
        return self._expanded(self.random.choice(entries(name)))

    def _varied(self, name: str, words: str) -> str:
        chance = self.random.random()
        if chance < 0.04 and name in MAY_BE_PLACEHOLDERS:
            return "{{" + self._fresh(entries("placeholders")) + "}}"
        if 0.04 <= chance < 0.11 and name in MAY_BE_ANY_WORDS:
            return self._fresh(entries("anything"))
        if 0.2 <= chance < 0.45 and name in MAY_BE_ANY_WORDS:
            words = self._fresh(entries("phrases" if name in LABELS else "things"))
            return words.lower() if name in LABELS and chance < 0.28 else words
        if 0.11 <= chance < 0.2 and name == "V":
            return self._fresh(entries("awkward"))
        if chance > 0.6 and name in LABELS and words[1:].islower():
            return words.lower()
        return words
