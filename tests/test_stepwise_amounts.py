"""Numbers, places, times and dates: what is read is what was written, or else nothing."""

import re
from datetime import date, datetime, timedelta
from random import Random

import pytest

from rci_agent.agent.stepwise.amounts import (
    count_in,
    date_form,
    day_in,
    ends_in,
    month_in,
    number_in,
    place_in,
    seconds_in,
    time_in,
)
from rci_agent.instructions.dates import WHOLE_FORMS, written_as

DAYS = [date(1950, 1, 1) + timedelta(days) for days in Random(0).sample(range(50_000), 200)]


def test_a_number_is_read_back_from_its_usual_forms():
    random = Random(0)
    for _ in range(300):
        whole = random.randrange(10 ** random.randint(1, 9))
        decimal = f"{whole}.{random.randrange(100):02}"
        for form in ("{}", "${:,}", "{:,} items", "about {}%", "to {}."):
            assert (number_in(form.format(whole)), count_in(form.format(whole))) == (str(whole), whole)
        assert (number_in(f"€{decimal}"), number_in(f"-{decimal} °C")) == (decimal, f"-{decimal}")
        assert count_in(decimal) is None
        assert number_in(f"{whole} or {whole + 1}") == ""


def test_a_range_is_read_back_as_its_two_ends():
    for first, last in zip(DAYS[::2], DAYS[1::2], strict=True):
        for form, joint in (("YYYY-MM-DD", " to "), ("D MMMM YYYY", " - "), ("MMMM D, YYYY", " until ")):
            ends = ends_in(joint.join(written_as(day, form) for day in (first, last)))
            assert tuple(map(day_in, ends)) == (first, last)
    assert tuple(map(day_in, ends_in("14 to 20 May 2031"))) == (date(2031, 5, 14), date(2031, 5, 20))
    assert tuple(map(number_in, ends_in("between $20 and $1,200"))) == ("20", "1200")
    assert [ends_in(text) for text in ("2031-05-14", "Dover to Calais", "-5")] == [None] * 3


def test_small_numbers_are_read_from_words():
    words = ["zero", "Four stars", "twelve", "twice", "both", "someone", "two or three"]
    assert list(map(count_in, words)) == [0, 4, 12, 2, 2, None, None]


def test_a_number_is_never_taken_for_another():
    meant = {"twenty-one": 21, "two hundred": 200, "1.5 million": 1.5e6, "5k": 5e3, ".5": 0.5, "-$5": -5}
    read = {text: float(number) for text in meant if (number := number_in(text))}
    assert read == {text: meant[text] for text in read}


def test_a_place_is_counted_from_either_end():
    for number in range(1, 130):
        ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        assert place_in(f"the {number}{ending} row") == number - 1
        assert place_in(f"{number}{ending} to last") == -number
    words = ["First", "twelfth", "last", "second to last", "Ann", "0th", "12"]
    assert list(map(place_in, words)) == [0, 11, -1, -2, None, None, None]


def test_a_place_is_never_taken_for_another():
    meant = {"twenty-first": 20, "next to last": -2, "last but one": -2, "second from the bottom": -2}
    read = {text: place for text in meant if (place := place_in(text)) is not None}
    assert read == {text: meant[text] for text in read}


def test_a_wait_is_read_in_its_unit():
    waits = ["3 seconds", "a second", "two minutes", "500 ms", "1.5s"]
    assert list(map(seconds_in, waits)) == [3, 1, 120, 0.5, 1.5]


def test_every_time_of_day_is_read_back():
    for minutes in range(0, 24 * 60, 5):
        at = datetime(2031, 1, 1) + timedelta(minutes=minutes)
        hour, half = at.hour % 12 or 12, "ap"[at.hour > 11]
        forms = [f"{at:%H:%M}", f"{at.hour}.{at:%M}", f"{hour}:{at:%M} {half.upper()}M"]
        forms += [f"{hour}{half}m", f"{hour} {half}.m."] * (at.minute == 0)
        assert set(map(time_in, forms)) == {f"{at:%H:%M}"}


def test_what_is_no_time_of_day_gives_none():
    assert [text for text in ("", "7", "soon", "1:2", "25:00", "10:75", "15 am") if time_in(text)] == []


# With full stops the day comes first, and bare digits are no date.
@pytest.mark.parametrize(
    "form", ["YYYY-MM-DD", *(f for f in WHOLE_FORMS if not f.isalpha() and f != "MM.DD.YYYY")]
)
def test_a_date_is_read_back(form):
    for day in DAYS:
        assert day_in(written_as(day, form), day_first=form.startswith("D")) == day


def test_a_date_needs_a_year_from_somewhere_and_must_exist():
    assert day_in("the 3rd of March", year=2031) == date(2031, 3, 3)
    texts = ["3 March", "March 2031", "30 February 2031", "2031-13-01", "13/13/2031", "3/4/31", "1.2.3"]
    assert [text for text in texts if day_in(text)] == []


def test_a_name_is_no_month():
    assert [name for name in ("Jane", "Mary", "Mart", "Marcus", "Decimal") if month_in(name)] == []


def test_a_field_s_form_comes_from_its_hint_or_from_a_date_that_leaves_no_doubt():
    assert date_form("Due (dd/mm/yyyy)", "") == "DD/MM/YYYY"
    for day in DAYS:
        for form in ("DD/MM/YYYY", "MM/DD/YYYY") if day.day != day.month else ():
            assert date_form("Due", written_as(day, form)) == (form if day.day > 12 else "")


def test_no_text_breaks_them():
    random = Random(0)
    bits = [*"0123456789-/.,: k²٣½\n\0é", "2031", "9" * 30, "May", "sept", "last", "2nd", "pm", "one", "min"]
    for _ in range(2000):
        text = "".join(random.choices(bits, k=random.randint(0, 8)))
        assert re.fullmatch(r"(-?\d*\.?\d+)?", number_in(text))
        assert (count_in(text) or 0) >= 0
        assert len(time_in(text)) in (0, 5)
        assert isinstance(day_in(text, year=2031), date | None)
        assert isinstance(place_in(text), int | None)
        assert date_form("", text) in ("", "YYYY-MM-DD", *WHOLE_FORMS)
