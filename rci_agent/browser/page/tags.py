"""The tag and the attributes that stand for one element in the page view."""

import re
from html import escape

from rci_agent.browser.page.colours import colour_name, hue_word, tint_word
from rci_agent.browser.page.elements import Element
from rci_agent.browser.page.marks import GUESSED, STATES, Mark

LONGEST_VALUE = 2000
LONGEST_NAME = 80
LONGEST_ADDRESS = 200
LARGEST_SWATCH = 300  # a larger patch of colour is a background
KEPT_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6", "dialog", "del", "s"}
FORMATS = {"b", "strong", "i", "em", "u"}
_OWN_TAGS = {"a", "button", "input", "select", "textarea", "summary", "img", "svg", "canvas", *KEPT_TAGS}
_SHOWN_STATES: tuple[Mark, ...] = (*STATES, "editable", "hollow", "covered")
_PLAIN_MARKS: tuple[Mark, ...] = ("min", "max", "accept", "level", "center", "r", "points", "size", "scroll")
_SILENT_ROLES = ("presentation", "none", "textbox", "link", "gridcell", "row")
_FILE = re.compile(r"\.(pdf|csv|zip|xlsx?|docx?)($|[?#])", re.IGNORECASE)
_ORNAMENT = re.compile("caret|chevron|arrow drop")
_WIDGET_ROLES = ("checkbox", "radio", "switch", "slider", "combobox")
_FIELD_ROLES = ("combobox", "switch")  # the only ones that say more than an input's type
_VAGUE_LINK = re.compile(
    r"(click |see |read |learn )?(here|more|link|this)\W*|download|file|pdf|csv|\W*", re.IGNORECASE
)


def tag_of(node: Element) -> str:
    if node["role"] in ("dialog", "alertdialog"):
        return "dialog"
    if node["t"] == "input" and node["type"] in ("submit", "button", "reset", "image"):
        return "button"
    if node["t"] in _OWN_TAGS or node["t"] in FORMATS or node["shape"]:
        return node["t"]
    return "div" if node["block"] else "span"


def attributes_of(node: Element, *, label_at_hand: bool = True, with_address: bool = False) -> dict[str, str]:
    """A label that is at hand, or a link whose words are enough, needs no repeating."""
    if node["ref"]:
        return _control_attributes(node, label_at_hand, with_address)
    if node["role"] in ("radiogroup", "listbox", "progressbar", "meter"):
        name = node["label"] or node["spoken"]
        return _present(role=node["role"], name=short(name), value=node["value"], max=node["max"])
    if "box" not in node.marks and "ink" not in node.marks and "paint" not in node.marks:
        return {}
    inside_control = any(
        each["ref"] and not each.holds_controls and not each["editable"] and not each["scroll"]
        for each in node.ancestors()
    )
    if inside_control or node["t"] in ("html", "body", "iframe", "td", "th", "hr") or node["act"]:
        return {}
    if node["cell"]:
        return {}
    if node["row"]:
        return _present(color=tint_word(node["paint"]) or hue_word(node["ink"]))
    if node["t"] == "svg" and node["name"]:
        return _present(name=short(node["name"]))
    if node.text:
        # Only a short run of words is coloured for a reason; a large area is just the site's design.
        colour = (hue_word(node["paint"]) or hue_word(node["ink"])) if len(node.text) < 120 else ""
        placed = node["floating"] and node["paint"] and (node["outlined"] or colour) and len(node.text) < 40
        return {} if node.holds_controls else _present(color=colour, box=node["box"] if placed else "")
    if node.elements or not node["box"] or min(map(int, node["box"].split(",")[2:])) < 5:
        return {}
    if node["picture"] or node["name"]:
        if not node["name"] and _ORNAMENT.match(node["picture"]):
            return {}
        return _present(name=short(node.icon_name))
    if min(map(int, node["box"].split(",")[2:])) > LARGEST_SWATCH:
        return {}
    return _present(
        color=colour_name(node["paint"]), box=node["box"] if node["outlined"] and not node["paint"] else ""
    )


def _shown_name(node: Element, label_at_hand: bool) -> str:
    if tag_of(node) in ("input", "select", "textarea"):
        toggle = node["type"] in ("checkbox", "radio")
        if node["name"] and node["name"] != node["label"]:
            return node["name"]
        if node["label"]:
            at_hand = node["labelSeen"] and (toggle or label_at_hand) and node["act"] != "file"
            return "" if at_hand or node["label"] == node["placeholder"] else node["label"]
        return "" if node["placeholder"] or toggle else node["field"] or node["id"]
    if node["editable"]:
        return node["label"] or node["name"]
    words = node.text or node["caption"]
    if (not words or (len(node.text) in (1, 2) and not node.text.isalnum())) and not node.holds_controls:
        # What parts a date or a time is no icon.
        return node["label"] or (node["name"] if words in ("/", ":") else node.icon_name)
    told = node["label"] or node["spoken"]
    adds = _letters(told) not in _letters(words) and (node["act"] == "control" or not node.holds_controls)
    return told if adds else ""


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _control_attributes(node: Element, label_at_hand: bool, with_address: bool) -> dict[str, str]:
    tag, act, role = tag_of(node), node["act"], node["role"]
    form_part = tag in ("input", "select", "textarea")
    wordless = not (node.text or node["caption"])
    name = _shown_name(node, label_at_hand)
    # A wordless patch is known by its colour, or else by its place.
    has_a_kind = form_part or tag == "button" or node["editable"] or node["cell"] or role in _WIDGET_ROLES
    swatch = wordless and not name and not has_a_kind
    if swatch or node["shape"]:
        colour = colour_name(node["paint"])
    else:
        colour = "" if name or role or form_part else hue_word(node["paint"])
    # Blocks of words lie in reading order, and a dialog is over everything, so their boxes would add nothing.
    stacked = not wordless and ((node["block"] and not node["floating"]) or tag == "dialog" or node["cell"])
    placed = (act == "grab" and not stacked) or node["shape"] or tag == "canvas" or (swatch and not colour)
    chosen = [option.text for option in node.elements if option["selected"]] if act == "list" else []
    vague = node["href"] and (_VAGUE_LINK.fullmatch(name or node.text) or _FILE.search(node["href"]))
    attributes = _present(
        ref=node["ref"],
        type=node["type"] if tag == "input" and node["type"] != "text" else "",
        role=role if (role in _FIELD_ROLES if form_part else role not in (*_SILENT_ROLES, tag)) else "",
        name=short(name),
        href=short(node["href"], LONGEST_ADDRESS) if node["href"] and (with_address or vague) else "",
        placeholder=short(node["placeholder"]),
        value=short(", ".join(chosen) or node["value"], LONGEST_VALUE),
        **{mark: node[mark] for mark in _PLAIN_MARKS if "e+" not in node[mark]},
        hover=short(node["reveals"]),
        color=colour,
        box=node["box"] if placed and not (node["scroll"] or node["row"]) else "",
    )
    states: dict[str, str] = {state: "" for state in _SHOWN_STATES if node[state]}
    if node["role"] == "tab" and (tag == "a" or node["selected"]):
        states.pop("expanded", "")
    elif node["expanded"] == "false":
        states["collapsed"] = states.pop("expanded")
    if act in GUESSED and node["selected"] and node.holds_controls and not (node["paint"] or node["row"]):
        del states["selected"]
    return attributes | states


def _present(**attributes: str) -> dict[str, str]:
    return {key: value for key, value in attributes.items() if value}


def short(text: str, limit: int = LONGEST_NAME) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-limit // 2 :]}"


def opening(tag: str, attributes: dict[str, str]) -> str:
    def written(key: str, value: str) -> str:
        if re.fullmatch(r"[\w,-]+", value) and key not in ("value", "name", "placeholder", "href"):
            return f"{key}={value}"
        value = escape(value, quote=False).replace('"', "&quot;").replace("\n", "&#10;")
        return f'{key}="{value}"' if value else key

    return f"<{' '.join([tag, *(written(key, value) for key, value in attributes.items())])}>"
