"""The two judgements that need no browser: is it the same value, and does the page really say it."""

from decimal import Decimal

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rci_agent.browser.page.sentences import mentions, says_failure
from rci_agent.browser.page.values import other_spellings, same_lines, same_value

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
cents = st.integers(-(10**9), 10**9)
words = st.text("bdgklmrs", min_size=3, max_size=6).map(str.title)


def pairs(table):
    return [tuple(part.strip() for part in row.split("=>")) for row in table.strip().splitlines()]


@pytest.mark.parametrize(
    ("meant", "held"),
    pairs("""
    1250 => $ 1,250.00
    1250 => 1 250,00 €
    $5 => 5.00
    -5 => (5.00)
    7 => 07
    5 => 5 kg
    2025550143 => +1 (202) 555-0143
    07911 123456 => +44 7911 123456
    202.555.0143 => (202) 555-0143
    4111111111111111 => 4111 1111 1111 1111
    1230 => 12:30
    9:05 => 09:05
    01022031 => 01.02.2031
    2031-02-03 => Feb 3, 2031
    sw1a1aa => SW1A 1AA
    Hello world => hello-world
    """),
)
def test_another_format_is_the_same_value(meant, held):
    assert same_value(meant, held)


@pytest.mark.parametrize(
    ("meant", "held"),
    pairs("""
    1250 => 12.50
    -5 => 5
    5 => -5
    +5 => -5
    12.50 => 1250
    12.50 => 12 50
    0.5 => 05
    0125 => 1.25
    007 => 7
    5 kg => 5 g
    $5 => €5
    5 => 5k
    12abc => 12
    +12025550143 => +1 (120) 255-5014
    2031-02-03 => 20/31/0203
    2031-02-03 => Mar 2, 2031
    9:30 => 93:0
    10.11.12.134 => 101.11.21.34
    a.b1@c.de => ab1@cde
    C++ => C
    O'Brien => OBrien
    two words => twowords
    """),
)
def test_a_lost_sign_digit_or_mark_is_another_value(meant, held):
    assert not same_value(meant, held)


@seeded
@given(
    cents, cents, st.sampled_from([",.", ".,", " ,", "'."]), st.sampled_from(["{}", "$ {}", "{} €", "{} USD"])
)
def test_two_amounts_agree_only_if_they_are_equal(one, other, marks, form):
    def shown(number):
        return form.format(f"{Decimal(number).scaleb(-2):,.2f}".translate(str.maketrans(",.", marks)))

    meant = f"{Decimal(one).scaleb(-2).normalize():f}"
    assert same_value(meant, shown(one))
    for wrong in {other, -one, one * 10, one * 100, one // 10, one // 100} - {one}:
        assert not same_value(meant, shown(wrong))


@seeded
@given(*[st.text("0123456789 .,-+()$/:%aé٣²\n", max_size=12)] * 2)
def test_no_text_breaks_the_comparison(meant, held):
    assert same_value(meant, meant)
    assert same_value(meant, held) in (True, False)
    assert all(isinstance(each, str) for each in other_spellings(meant, held, ".", "dd/mm/yyyy"))


def test_indentation_and_blank_lines_count():
    assert same_lines("a\n  b \n", "a\r\n\xa0 b")
    assert not any(same_lines("a\n\n b", held) for held in ("a\n b", "a\n\nb", "a\n\n b\n\n"))


def says(text, passage, **options):
    return any(not each.denied for each in mentions(text, passage.replace("//", "\n"), **options))


@pytest.mark.parametrize(
    ("text", "passage"),
    pairs("""
    Saved => No errors. Saved
    Saved => Saved with no errors
    Saved => 3 rows: Saved, 0 failed
    Saved => Saved. You will not be charged.
    Saved => Do not close this tab//Saved//Failed
    saved => Your changes have been saved, and this cannot be undone
    created => Page "Do not disturb" was created
    Thank you => Thank you, no further action is needed
    Order placed => Order placed! Need anything else?
    Not found => Error 404: Not found
    cart: 1 => Your cart: 1.
    Total 12 => Total//12.00
    It's done => It\u2019s done
    A-17 => Order No. A-17 is on its way
    保存しました => 設定を保存しました。
    """),
)
def test_a_plain_statement_counts(text, passage):
    assert says(text, passage)


@pytest.mark.parametrize(
    ("text", "passage"),
    pairs("""
    Saved => Not Saved
    Saved => Not//Saved
    Saved => Saved: no
    Saved => Saved://0
    Saved => Saved?
    Saved => Error: Saved copy is corrupt
    Saved => Saved locally, but the upload failed
    saved => unsaved changes
    saved => Your changes couldn\u2019t be saved
    saved => Your changes will be saved
    saved => 0 rows saved
    saved => Nothing was saved
    gespeichert => Nicht gespeichert
    保存 => 未保存
    Payment => Payment failed
    Bravo => No results for "Bravo"
    Bravo => No results for: Bravo
    Bravo => "Bravo" was not found
    Bravo => A page named Bravo already exists
    Bravo => Are you sure that you want to delete Bravo?
    Bravo => Bravo-2
    Bravo => Bravo (0 results)
    cart: 1 => cart: 10
    cart: 1 => cart: 1.5
    cart: 1 => cart: 1,000
    5 items => 12.5 items
    5 => Balance -5
    bob@x.org => jim.bob@x.org
    """),
)
def test_a_part_or_a_denial_does_not_count(text, passage):
    assert not says(text, passage)


def test_a_typed_title_denies_nothing():
    assert says("created", "Task Do not fail was created", names=["Do not fail"])


@seeded
@given(words, words, st.sampled_from(["not", "never", "wasn't", "could not be", "No"]))
def test_a_denial_reaches_only_its_own_sentence(text, other, denial):
    assume(text != other)
    assert not says(text, f"{other} {denial} {text}.")
    assert says(text, f"It {denial} {other}. {text}.")
    assert not says(text, f"{text}{other} {other}{text}")


@seeded
@given(st.integers(0, 10**4), st.integers(-(10**5), 10**5), st.sampled_from(["{}", "{:,}", "{}.5"]))
def test_a_number_is_matched_whole(wanted, shown, form):
    for number in (shown, wanted, wanted * 10, -wanted, wanted + 1000):
        assert says(str(wanted), f"Count {form.format(number)}") == (form.format(number) == str(wanted))


def test_which_messages_tell_of_a_failure():
    assert all(map(says_failure, ["Could not save", "Changes were not saved", "Network error"]))
    assert not any(map(says_failure, ["Imported with 0 errors", "This cannot be undone", "Error log"]))
