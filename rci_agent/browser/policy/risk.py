"""Which steps are asked about before they are taken. Any other is asked about if it sends a write."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from rci_agent.browser.chrome.traffic import Sockets
from rci_agent.browser.page.elements import Element
from rci_agent.instructions.parser import Instruction

_CHOOSING_ROLES = ("tab", "option", "combobox", "checkbox", "radio", "switch", "treeitem")
_MOVING_KEYS = r"(shift\+)?(tab|esc(ape)?|(arrow)?(up|down|left|right)|home|end|page(up|down))"
# A site may act on a plain GET, or keep its data in the browser, and then no write gives the step away.
_HARM = (
    r"delete|remove|destroy|erase|purge|wipe|trash|discard|revoke|unsubscribe|deactivate|terminate|approve|reject"
    r"|(cancel|close) (my |this |the )?(order|account|booking|subscription|reservation)"
    r"|löschen|entfernen|supprimer|eliminar|borrar|elimina|excluir|verwijderen|удалить|删除|削除|삭제"
)
_COMMITMENT = r"pay|buy|purchase|place (my |the |your )?order|transfer|send|publish|save|archive"
_ON_A_LINK = re.compile(rf"\W*(yes\W+)?({_HARM})\b", re.IGNORECASE)
_ON_A_BUTTON = re.compile(rf"\b({_HARM})\b|^\W*({_COMMITMENT})\b", re.IGNORECASE)
LONGEST_COMMAND = 8  # words; a longer text is a title or a sentence


@dataclass(frozen=True)
class Circumstances:
    name: str = ""  # the control's
    only_opens: bool = False  # it says that it opens a menu, a dialog or a section
    sockets: Sockets = ""  # the page's WebSockets, on which reads and writes look alike
    dialog: Mapping[str, str] | None = None


def control_of(node: Element) -> Element:
    return next((each for each in (node, *node.ancestors()) if each["act"]), node)


def risk_of(step: Instruction, node: Element | None, around: Circumstances) -> str:
    """Why it is asked about, or "". `node` is the step's target or, for keys, the element with the focus."""
    if around.dialog:
        accepts = step.verb == "dialog accept" and around.dialog["type"] != "alert"
        return "The page asks for a confirmation" if accepts else ""
    if step.verb == "upload":
        return "It hands a file to the page"
    sets_off = _sets_off(step, node) and not around.only_opens
    if sets_off and node and _says_harm(node, around.name):
        return "Its wording says that it changes something"
    if around.sockets == "unheld":
        by_element = edits(step, node) or (
            sets_off and not (node and step.facts.clicks and _only_chooses(node))
        )
    else:
        by_element = bool(
            around.sockets and sets_off and node and _is_button(node) and not _only_chooses(node)
        )
    return "The page uses a WebSocket, on which a change cannot be told from a read" if by_element else ""


def edits(step: Instruction, node: Element | None) -> bool:
    """Whether it changes what a control holds, which the page may save at any later time."""
    if step.facts.clicks and node:
        control = control_of(node)
        return control["type"] in ("checkbox", "radio") or control["role"] in _CHOOSING_ROLES[1:-1]
    return step.facts.types or step.verb in ("select", "drag", "draw")


def _sets_off(step: Instruction, node: Element | None) -> bool:
    if not step.facts.at_focus:
        return step.facts.clicks or bool(step.facts.risk)
    if re.search("enter|return", step.key or "") or "\n" in (step.text or ""):
        return True
    return not (node and node["act"] == "field") and not re.fullmatch(_MOVING_KEYS, step.key or "")


def _says_harm(node: Element, name: str) -> bool:
    control = control_of(node)
    if len(name.split()) > LONGEST_COMMAND or (_only_chooses(node) and not control["link"]):
        return False
    return bool(_ON_A_LINK.match(name) if control["link"] else _ON_A_BUTTON.search(name))


def _only_chooses(node: Element) -> bool:
    """Whether it just chooses, focuses or leads somewhere."""
    control = control_of(node)
    if control["type"] in ("checkbox", "radio") or control["role"] in _CHOOSING_ROLES:
        return True
    return not _is_button(node) and (control["act"] in ("field", "list") or bool(control["link"]))


def _is_button(node: Element) -> bool:
    return any(
        each["t"] == "button" or each["role"] in ("button", "menuitem") or each["caption"]
        for each in (node, *node.ancestors())
    )
