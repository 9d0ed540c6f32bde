"""`select`: chooses an option of a <select> or of a page's own kind of list, and reads the choice back."""

import difflib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.chrome.input import SELECT_ALL
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.hand import LATE_ANSWER_S, Hand, for_up_to, part_of
from rci_agent.browser.page.view import describe
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import quote

SEARCH_S = 3.0
MOST_SCREENS = 400
Facts = dict[str, Any]  # what js/choosing.js says about a list or an option


class Chooser:
    def __init__(self, hand: Hand) -> None:
        self._hand, self._page = hand, hand.page

    def select(self, node: Element, text: str) -> str:
        facts = self._page.call(node.frame, "listAt", node.id)
        if facts is None:
            raise ActionError(
                f"{describe(node)} is not a <select>: click it to open it, then click the option"
            )
        if "native" in facts:
            return self._select_native(part_of(node, facts["native"]), text)
        if facts["disabled"]:
            raise ActionError(f"{describe(node)} is disabled")
        try:
            return _CustomList(self._hand, node, facts).choose(text)
        finally:
            with suppress(DocumentGone):
                self._page.call(node.frame, "leaveList")

    def _select_native(self, node: Element, text: str) -> str:
        wanted = " ".join(self._hand.secrets().restore(text).split())
        options = self._page.call(node.frame, "optionsOf", node.id)
        fitting = (
            [option for option in options if option["text"] == wanted]
            or [option for option in options if option["text"].casefold() == wanted.casefold()]
            or [option for option in options if option["value"] == text]
        )
        if not fitting:
            raise _no_such_option(text, (option["text"] for option in options))
        if len(values := dict.fromkeys(option["value"] for option in fitting)) > 1:
            raise ActionError(
                f"{len(values)} options read {quote(text)}; select the one that you mean by its value, "
                f"which in their order are {', '.join(map(self._hand.quoted, values))}"
            )
        first = fitting[0]
        marks = {"t": "option", "n": str(first["id"]), "disabled": "1" * first["disabled"]}
        return self.choose(Element(marks, node.frame, node, [first["text"]]))

    def choose(self, option: Element) -> str:
        """An option of a <select>."""
        if option["disabled"]:
            raise ActionError(f"the option {quote(option.text)} is disabled")
        self._page.point(option.parent or option)
        self._page.call(option.frame, "choose", option.id)
        if self._hand.read(option, "stateOf") is False:
            raise ActionError(f"the page did not keep the option {quote(option.text)}")
        return ""


class _CustomList:
    """One choice, made as a person makes it: open, search or scroll, click, and look at the result."""

    def __init__(self, hand: Hand, node: Element, facts: Facts) -> None:
        self._hand, self._node, self._before = hand, node, facts
        self._names: dict[str, None] = {}  # of every option that was seen

    def _call(self, function: str, *args: Any) -> Facts:
        plain = (self._hand.secrets().restore(each) if isinstance(each, str) else each for each in args)
        found: Facts = self._hand.page.call(self._node.frame, function, *plain)
        self._names |= dict.fromkeys(found.get("names", ()))
        return found

    def _click(self, number: int) -> None:
        self._hand.click(self._hand.aim(part_of(self._node, number)))
        self._hand.settle(self._node)

    def _press(self, key: str) -> None:
        self._hand.input.press(key)
        self._hand.settle(self._node)

    def choose(self, text: str) -> str:
        if _among([self._hand.secrets().restore(text)], self._before["words"]):
            return ""  # in a list of several, another click would take it out again
        self._open()
        option = self._find(text)
        if "id" not in option or option["disabled"]:
            self._close()
            if "id" in option:
                raise ActionError(f"the option {quote(text)} is disabled")
            raise _no_such_option(text, self._names)
        if option["alike"] > 1:
            raise ActionError(f"{option['alike']} options read {quote(text)}; the list is open, so click one")
        if option["action"]:
            raise ActionError(f"it is a menu of actions and no list; it is open now, so click {quote(text)}")
        if self._before["inline"]:
            return self._choose_inline(option, text)
        state = self._call("listState")
        # Some lists mark the option under the keyboard's cursor as selected, so the mark alone is not enough.
        if not (option["chosen"] and option["multiple"] and state["search"] is None):
            self._click(option["id"])
        with suppress(DocumentGone):
            return self._read_back(option, text, state["requests"])
        return ""

    def _open(self) -> None:
        if self._before["inline"] or self._call("listState")["open"]:
            return
        # The control may lie under the text that the list shows, so what is around it is tried next.
        *inner, box = self._before["openers"]
        for opener in inner:
            try:
                self._click(opener)
                return
            except ActionError as error:
                if "covered" not in str(error):
                    raise
        self._click(box)

    def _close(self) -> None:
        # Only then, since Escape would otherwise close the dialog that the list is in.
        if self._call("listState")["open"]:
            self._press("escape")

    def _find(self, text: str) -> Facts:
        for _ in for_up_to(SEARCH_S):
            option, typed = self._call("optionNamed", text), self._call("listState")["search"]
            if option["names"] or typed is not None:
                break
        # A secret is never typed here, since this may be any site.
        words = text[: min((start for start, _ in self._hand.secrets().spans_in(text)), default=len(text))]
        if "id" not in option and typed is not None and words:
            self._search(words)
            for _ in for_up_to(SEARCH_S):
                if "id" in (option := self._call("optionNamed", text)):
                    return option
            self._search(typed)  # a list may search by something other than the words that it shows
        for direction in (1, -1):
            if "id" not in option:
                option = self._call("scrollToOption", text, direction, MOST_SCREENS)
        return option

    def _search(self, text: str) -> None:
        if self._call("listState")["search"]:
            self._hand.input.press(SELECT_ALL)
        self._hand.input.type_over(text)
        self._hand.settle(self._node)

    def _choose_inline(self, option: Facts, text: str) -> str:
        if option["chosen"]:
            return ""
        point = self._hand.aim(part_of(self._node, option["id"]))
        # A plain click may put the option in the place of those that are chosen.
        self._hand.input.click(point, adding=True) if option["multiple"] else self._hand.click(point)
        self._hand.settle(self._node)
        with suppress(DocumentGone):
            for _ in for_up_to(LATE_ANSWER_S):
                if (now := self._call("optionNamed", text)).get("chosen", True):
                    return ""
            if now["chosen"] is False:
                raise ActionError(f"the page did not keep the option {quote(text)}")
            return "it was clicked, but the list does not say which option is chosen"
        return ""

    def _read_back(self, option: Facts, text: str, requests: int) -> str:
        if self._call("listState")["open"] and self._call("optionNamed", text).get("multiple", True):
            self._close()
        before = self._before["words"] + self._before["values"]
        for _ in for_up_to(LATE_ANSWER_S):
            now = self._call("listState")
            # While the list is open, its field holds only what was typed to search.
            shown = now["words"] + ([] if now["open"] else now["values"])
            if now["gone"] or _among(option["labels"], shown):
                self._close()
                return ""
        new = [words for words in shown if words not in before]
        if new and not _among(self._names, new):
            return f"it now shows {self._hand.quoted(' '.join(new))}"
        reacted = now["requests"] > requests or now["looks"] != self._before["looks"] or shown != before
        if not new and option["chosen"] is None and reacted:
            return "it was clicked and the page reacted, but the list does not show what is chosen in words"
        if not new and self._is_marked(text):
            return ""
        shows = f": it shows {self._hand.quoted(' '.join(shown))}" if shown else ""
        raise ActionError(f"the page did not keep the option {quote(text)}{shows}")

    def _is_marked(self, text: str) -> bool:
        """A control that always reads the same, such as "Sort by", shows its choice only when it is open."""
        self._open()
        option = self._call("optionNamed", text)
        self._close()
        return bool(option.get("chosen"))


def _among(labels: Iterable[str], shown: list[str]) -> bool:
    items = {item.strip().casefold() for words in shown for item in (words, *words.split(", "))}
    return any(" ".join(label.split()).casefold() in items for label in labels)


def _no_such_option(text: str, names: Iterable[str]) -> ActionError:
    near = difflib.get_close_matches(" ".join(text.split()), list(names), n=8, cutoff=0)
    hint = f"the nearest are {', '.join(map(quote, near))}" if near else "it shows no options at all"
    return ActionError(f"it has no option {quote(text)}; {hint}")
