"""Finds the table and the pager that a `collect` names, and names for them that last."""

from contextlib import suppress
from typing import Any

from rci_agent.browser.browser_env import BrowserEnv
from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.collecting.watching import Source
from rci_agent.browser.page.elements import Element, Frame
from rci_agent.browser.page.names import NotFound
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import Target


def table_meant(env: BrowserEnv, target: Target) -> tuple[Frame, Source]:
    """A name may stand in many places, as "Edit" does in every row, if they all lie in one table."""
    found = _by_title(env, target)
    if len(found) != 1:
        try:
            nodes = _all_matches(env, target)
        except ActionError:
            if not (found := _by_title(env, target)):  # it may have come while the name was waited for
                raise
        else:
            holds = target.by == "xpath"
            sources = (
                (n.frame, env.page.call(n.frame, "sourceAt", n.id, holds or bool(n["scroll"]))) for n in nodes
            )
            found = found or list(
                {source["serial"]: (frame, source) for frame, source in sources if source}.values()
            )
    if len(found) > 1:
        raise ActionError(
            f"{target} fits {len(found)} tables or lists: name something that only one of them holds"
        )
    if not found:
        raise ActionError(
            f"there is no table or list at or around {target}: name a header, or something in a row"
        )
    return found[0]


def _by_title(env: BrowserEnv, target: Target) -> list[tuple[Frame, Source]]:
    found: list[tuple[Frame, Source]] = []
    for frame in env.page.snapshot.addresses if _is_bare_name(target) else ():
        with suppress(DocumentGone):
            named = env.page.call(frame, "sourcesNamed", env.secrets.restore(target.value))
            found += [(frame, source) for source in named if source]
    return found


def _is_bare_name(target: Target) -> bool:
    return target == Target("name", target.value)


def _all_matches(env: BrowserEnv, target: Target) -> list[Element]:
    try:
        return [env.find(target, "")]
    except NotFound:
        raise
    except ActionError:
        if target.by != "ref" and len(nodes := env.locator.matches(target, "")) > 1:
            return nodes
        raise


def pager_meant(env: BrowserEnv, target: Target, table: tuple[Frame, Source]) -> tuple[Frame, dict[str, Any]]:
    """A table often has the same pager above it and below it. The nearest is taken."""
    nodes = _all_matches(env, target)
    frame = table[0] if any(node.frame == table[0] for node in nodes) else nodes[0].frame
    ids = [node.id for node in nodes if node.frame == frame]
    return frame, env.page.call(frame, "pagerAmong", ids, table[1] if frame == table[0] else None)


def lasting_table(env: BrowserEnv, given: Target, table: tuple[Frame, Source]) -> Target:
    """Never by the words of a row, since tomorrow's rows are others."""
    frame, source = table
    if given.by == "xpath" or given.within or given.from_variable:  # these say which of several is meant
        return given
    told = env.page.call(frame, "lastingTargets", source, given.value if _is_bare_name(given) else "")
    for by in ("name", "xpath"):
        if told.get(by) and not env.page.is_secret(told[by]):
            target = Target("name", told[by]) if by == "name" else Target("xpath", told[by])
            wait_s, env.target_wait_s = env.target_wait_s, 0
            try:
                with suppress(ActionError):
                    if table_meant(env, target)[1]["serial"] == source["serial"]:
                        return target
            finally:
                env.target_wait_s = wait_s
    return given
