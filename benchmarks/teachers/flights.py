"""Booking a flight: on the small form, and on the two airlines' real pages."""

import json
import re

from teachers.dates import months_shown, pick_date
from teachers.lesson import Lesson, Move, Part, read, teaches
from teachers.page import Page
from teachers.parts import click, clicking, labelled, nth_field, suggested, ticking, until

# Where a city has several airports, the one that a traveller means by the city's name.
AIRPORTS = {
    "Austin": "AUS",
    "Boston": "BOS",
    "Dallas": "DFW",
    "Denver": "DEN",
    "Las Vegas": "LAS",
    "Los Angeles": "LAX",
    "New York": "NYC",
    "Portland": "PDX",
    "San Diego": "SAN",
    "San Francisco": "SFO",
    "Washington": "WAS",
}
STATES = {"Portland": "OR", "Washington": "DC", "Charlotte": "NC"}
MARCH = 3  # the month that the airlines' pages open on, and the one meant where a goal names none


def _book_best(by_price: bool, highest: bool = False) -> Part:
    pick, word = (max, "highest") if highest else (min, "lowest")

    def move(page: Page) -> Move:
        buttons = [each for each in page.all("button") if "$" in each.text]
        shown = re.findall(r"\$\d+" if by_price else r"\d+h \d+m", page.text)
        best = pick(shown, key=lambda text: [int(number) for number in re.findall(r"\d+", text)])
        button = buttons[shown.index(best)]
        return Move(f"{', '.join(shown)}; {word} is {best}, ref {button.ref}", f"click {button.ref}")

    return Part(f"Book the {word} {'price' if by_price else 'duration'}", move)


@teaches("buy-ticket")
def buy_ticket(goal: str, page: Page) -> Lesson:
    return [_book_best("cost" in goal, "expensive" in goal or "longest" in goal)]


@teaches("book-flight", "book-flight-nodelay")
def book_flight(goal: str, page: Page) -> Lesson:
    origin, destination, month, day = read(r"from: (.+) to: (.+) on (\d+)/(\d+)/", goal)

    def airport(what: str, index: int, place: str) -> list[Part]:
        def fits(text: str) -> bool:
            return place in text and text.endswith(")")

        return suggested(what, place, nth_field(index), fits, f"with {place}")

    form = [
        *airport("From", 0, origin),
        *airport("To", 1, destination),
        pick_date("the date", nth_field(2), int(month), int(day)),
        click("Search"),
    ]
    return [*(until(lambda page: page.named("Back"), part) for part in form), _book_best("cheapest" in goal)]


def _dates(trip: dict[str, str]) -> list[Part]:
    return [
        pick_date(label, labelled(label), int(trip.get(f"{leg} Month", MARCH)), int(trip[f"{leg} Day"]))
        for label, leg in (("Depart", "Departure"), ("Return", "Returning"))
        if f"{leg} Day" in trip
    ]


def _cities(trip: dict[str, str]) -> list[tuple[str, str]]:
    return [
        ("From", trip["Departure City"].removesuffix(" DC")),
        ("To", trip["Destination City"].removesuffix(" DC")),
    ]


@teaches("flight.AA")
def american(goal: str, page: Page) -> Lesson:
    trip = json.loads(goal)

    def airport(label: str, city: str) -> list[Part]:
        code = AIRPORTS[city]
        parts = suggested(label, city, labelled(label), lambda text: text.startswith(code), f"with {code}")
        return [until(months_shown, part) for part in parts]

    return [*(part for leg in _cities(trip) for part in airport(*leg)), *_dates(trip), click("Search")]


@teaches("flight.Alaska", "flight.Alaska-auto")
def alaska(goal: str, page: Page) -> Lesson:
    trip = json.loads(goal)
    people = int(trip.get("Passengers", 1))

    def airport(label: str, city: str) -> list[Part]:
        start = f"{city}, {STATES.get(city, '')}".strip()
        return suggested(label, city, labelled(label), lambda text: text.startswith(start), f"with {start}")

    def one_way(page: Page) -> Move | None:
        return ticking(page, page.one("One-way"), "One-way", "Returning Day" not in trip)

    def passengers(page: Page) -> Move | None:
        now = int(read(r"- (\d+) \+", page.words(page.one("+").line))[0])
        if now == people:
            return None
        return clicking(page, page.one("+" if now < people else "-"), f"it shows {now}, wanted {people}")

    def first_class(page: Page) -> Move | None:
        if not page.all(type="radio"):
            return clicking(page, page.one("More search options"))
        return ticking(page, page.one("First"), "First")

    return [
        Part("Tick One-way", one_way, unforeseen="Returning Day" in trip),
        *(part for leg in _cities(trip) for part in airport(*leg)),
        *_dates(trip),
        Part(f"Set the passengers to {people}", passengers, unforeseen=people == 1),
        *(
            [Part("Tick First, under More search options", first_class)]
            if trip.get("Seat type") == "First"
            else []
        ),
        click("Find Flights"),
    ]
