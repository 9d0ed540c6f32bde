"""Checks the page view against Chrome's accessibility tree: `python benchmarks/view_oracle.py [URL...]`.

With no address, it looks at every page met while the `apps` suite's reference solutions are played; --jobs
picks some of them. A control counts if Chrome lists it, it is drawn, and no layer covers it. It is right if:

| Part | What the view must have |
|---|---|
| ref | a ref on it, on a wrapper with nothing else in it, or on a part that holds all its controls |
| name | each word of Chrome's name, in its tag or on the lines around it |
| state | the same checked, pressed, selected, expanded and disabled states |

A control that is met again, unchanged, on a later page of a job counts once. Which controls a layer covers is
taken from our own reading. Names that the view takes from classes or ids are listed, for a person to judge.
It exits 1 below --target.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from rci_agent.browser.chrome.devtools import DocumentGone
from rci_agent.browser.chrome.launch import Browser
from rci_agent.browser.chrome.worlds import OUR_WORLD
from rci_agent.browser.live_env import LiveEnv
from rci_agent.browser.page.icons import words_of_classes
from rci_agent.browser.page.tags import attributes_of
from rci_agent.browser.page.view import describe
from rci_agent.browser.policy.sites import full_address

TRIES = 4
CONTROL_ROLES = re.compile(
    "button|link|checkbox|radio|switch|textbox|searchbox|combobox|slider|spinbutton|tab|option|treeitem|"
    "menuitem(checkbox|radio)?|DisclosureTriangle|Date|DateTime|InputTime|ColorWell"
)
# Decided here and not by the view's own code. A hidden input counts if its label or its wrapper is drawn.
IS_DRAWN = """function () {
  const parentOf = (each) => each.assignedSlot ?? each.parentElement ?? each.parentNode.host;
  const drawn = (each) => {
    const box = each.getBoundingClientRect();
    if (!each.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    if (box.width < 3 || box.height < 3 || box.right + scrollX < 1 || box.bottom + scrollY < 1) return false;
    for (let outer = each; outer; outer = parentOf(outer)) {
      const style = getComputedStyle(outer), around = outer.getBoundingClientRect();
      if (/^rect\\([01]px, [01]px/.test(style.clip) || /inset\\((50|100)%/.test(style.clipPath)) return false;
      const apart = box.left > around.right - 2 || box.right < around.left + 2 ||
        box.top > around.bottom - 2 || box.bottom < around.top + 2;
      if (apart && /^(hidden|clip)$/.test(style.overflow) && around.height < innerHeight) return false;
      if (style.position === "fixed") return box.left < innerWidth && box.top < innerHeight;
      if (/auto|scroll/.test(style.overflow) && around.height > 2 && around.width > 2) return true;
    }
    return true;
  };
  if (!(this instanceof Element) || this.closest("select") && this.localName !== "select") return false;
  if (this.getRootNode().host?.matches("input, video, audio")) return false;
  const hides = this.matches("input:is([type=checkbox], [type=radio], [type=range], [type=file], [role])");
  return [this, ...(hides ? [...this.labels, this.parentElement] : [])].some(drawn);
}"""


def words_of(text):
    return set(re.findall(r"[^\W_]+", text.casefold()))


def send_to(env, session, method, **params):
    return env.browser.devtools.call_in(env.tab, method, session, **params)


def chrome_controls(env, snapshot):
    """Yields each drawn control of Chrome's tree, with our elements for it and for its ancestors."""
    for frame in snapshot.addresses:
        with suppress(DocumentGone):
            frame_id = env.page.frame_id(frame)
            send = partial(send_to, env, env.browser.devtools.worlds.session_of(frame_id))
            context = send("Page.createIsolatedWorld", frameId=frame_id, worldName=OUR_WORLD)[
                "executionContextId"
            ]
            for control in send("Accessibility.getFullAXTree", frameId=frame_id)["nodes"]:
                role = control.get("role", {}).get("value", "")
                if (
                    control["ignored"]
                    or not CONTROL_ROLES.fullmatch(role)
                    or "backendDOMNodeId" not in control
                ):
                    continue
                handle = send(
                    "DOM.resolveNode", backendNodeId=control["backendDOMNodeId"], executionContextId=context
                )
                script = f"function () {{ return ({IS_DRAWN}).call(this) && __rci('idsAround', [this]) }}"
                reply = send(
                    "Runtime.callFunctionOn",
                    objectId=handle["object"]["objectId"],
                    functionDeclaration=script,
                    awaitPromise=True,
                    returnByValue=True,
                )
                if found := reply["result"].get("value"):
                    yield control, [snapshot.node(frame, number) for number in found["value"]]


def stand_in(chain):
    """The element with the ref that acts for the first of this chain of ancestors."""
    if (own := chain[0]) and (inner := [node for node in own.walk() if node["ref"]]):
        return inner[0] if own["ref"] or set(inner) <= set(inner[0].walk()) else None
    outer = next((node for node in chain if node and node["ref"]), None)
    return outer if outer and (outer["editable"] or not (outer.holds_controls or outer["scroll"])) else None


def states_of(control):
    told = {each["name"]: each["value"].get("value") for each in control.get("properties", [])}
    wanted = {"disabled": bool(told.get("disabled"))}
    for ours, theirs in (("checked", "checked"), ("checked", "pressed"), ("selected", "selected")):
        if theirs in told:
            wanted[ours] = told[theirs] in (True, "true")
    if "expanded" in told and control["role"]["value"] != "tab":
        wanted["expanded" if told["expanded"] else "collapsed"] = True
    return wanted


def fault_of(control, node, lines):
    index = node and next((i for i, line in enumerate(lines) if node in line.controls), None)
    if index is None:
        return "ref"
    nearby = " ".join(line.words for line in lines[max(index - 2, 0) : index + 3])
    name = control.get("name", {}).get("value", "")
    shown = f"{nearby} {node.text}"
    if not words_of(name if len(name) <= 80 else name[:40].rpartition(" ")[0]) <= words_of(shown):
        return "name"
    attributes = set(attributes_of(node))
    attributes |= {"selected"} if "checked" in attributes and control["role"]["value"] == "option" else set()
    attributes |= {"collapsed"} if node["act"] == "list" else set()  # its options are always listed
    return next((f"state {s}" for s, on in states_of(control).items() if on != (s in attributes)), "")


class Tally:
    def __init__(self):
        self.right, self.faults, self.guessed, self._met = Counter(), Counter(), Counter(), set()

    def look_at(self, env, site, job):
        for _ in range(TRIES):  # both must describe the same moment
            env.refresh()
            snapshot = env.page.whole()
            controls = list(chrome_controls(env, snapshot))
            if env.page.is_unchanged():
                break
        for control, chain in controls:
            if next((node["covered"] for node in chain if node), ""):
                continue
            node = stand_in(chain)
            what = f"{control['role']['value']} {control.get('name', {}).get('value', '')[:70]!r}"
            fault = fault_of(control, node, snapshot.lines)
            if (key := (job, snapshot.document, control["backendDOMNodeId"], what, fault)) in self._met:
                continue
            self._met.add(key)
            if fault:
                self.faults[site, f"{fault}: {what}, shown as {describe(node) if node else 'nothing'}"] += 1
            else:
                self.right[site] += 1
        for node in (node for line in snapshot.lines for node in line.controls):
            name = attributes_of(node).get("name")
            classes = [part["classes"] for part in node.walk() if part is node or not part["ref"]][:5]
            if (
                name
                and name in (node["field"], node["id"], words_of_classes(classes))
                and name != node["name"]
            ):
                self.guessed[site, name] += 1

    def report(self):
        for (site, fault), count in sorted(self.faults.items()):
            print(f"{site}: {fault}" + f" ({count} times)" * (count > 1))
        print("\nNames taken from classes or ids, which may be junk:")
        for site in sorted({site for site, _ in self.guessed}):
            print(f"{site}: {', '.join(sorted(name for each, name in self.guessed if each == site))}")
        wrong = Counter()
        for (site, _), count in self.faults.items():
            wrong[site] += count
        rows = [(site, self.right[site], wrong[site]) for site in sorted(self.right + wrong)]
        rows.append(("All", self.right.total(), wrong.total()))
        print("\n| Pages | Controls | Right |\n|---|---|---|")
        for site, right, missed in rows:
            print(f"| {site} | {right + missed:,} | {right / max(right + missed, 1):.1%} |")
        return self.right.total() / max((self.right + wrong).total(), 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("urls", metavar="URL", nargs="*")
    parser.add_argument("--jobs", metavar="WORD", nargs="+", default=(), help="those whose names hold one")
    parser.add_argument("--views", metavar="DIR", type=Path, help="keep every page view of the jobs there")
    parser.add_argument("--target", type=float, default=0.99)
    options, tally = parser.parse_args(), Tally()
    with Browser() as browser, tempfile.TemporaryDirectory() as scratch:
        for url in options.urls:
            with closing(LiveEnv(browser, full_address(url), Path(scratch))) as env:
                env.reset()
                tally.look_at(env, url, url)
        if not options.urls:
            from apps_reference import _logger, jobs, walk

            (folder := options.views or Path(scratch)).mkdir(parents=True, exist_ok=True)
            for task in jobs(options.jobs):
                with (folder / f"{task.name}.txt").open("w") as file:
                    for moment in walk(task, browser):
                        _logger(file)(moment)
                        if moment.step is not None and not moment.step.ok:
                            print(f"{task.name} stopped early: {moment.step.report}", file=sys.stderr)
                        if not moment.env.dialog:
                            tally.look_at(moment.env, task.application.name, task.name)
    return 0 if tally.report() >= options.target else 1


if __name__ == "__main__":
    sys.exit(main())
