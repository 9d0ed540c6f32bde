"""The `collect` instruction: reads a table through its pages, and says truly how much of it that was."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from selenium.common import NoSuchWindowException, UnexpectedAlertPresentException

from rci_agent.browser.browser_env import BrowserEnv
from rci_agent.browser.chrome.traffic import Traffic
from rci_agent.browser.collecting.aiming import lasting_table, pager_meant, table_meant
from rci_agent.browser.collecting.haul import FOR_ROW, Account, Haul, Record
from rci_agent.browser.collecting.rows import TablePage
from rci_agent.browser.collecting.sweeping import Sweeper
from rci_agent.browser.collecting.turning import PageTurner
from rci_agent.browser.collecting.watching import TableWatch
from rci_agent.browser.page.names import NotFound
from rci_agent.errors import ActionError, Stop
from rci_agent.instructions.arguments import Target, quote
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.environment import Action, Effect

SAVE_EVERY_S = 2.0
SAMPLE_ROWS, SAMPLE_COLUMNS, SAMPLE_CHARACTERS = 3, 20, 60

Control = tuple[tuple[int, ...], dict[str, Any]]


class Collector:
    def __init__(
        self, env: BrowserEnv, traffic: Traffic, file: Path, take: Callable[[Instruction], Effect]
    ) -> None:
        """`take` carries out each click on a pager."""
        self._env, self._traffic, self._take = env, traffic, take
        self.haul = Haul(file, env.redact)
        self._accounts: dict[str, Account] = {}
        self._of_this_goal: dict[str, Account] = {}
        self.input_row: Callable[[], int | None] = lambda: None  # the one that `--each` is at

    def start_goal(self) -> None:
        self._of_this_goal = {}
        if self.input_row():  # its rows count even if they equal those of another
            self._accounts = {}

    def totals(self) -> dict[str, Any]:
        """For the result of all of `--each`. Whether each row's part is whole stands in its answer."""
        file = self._env.redact(str(self.haul.path))
        return {"collected": {"file": file, "rows": self.haul.total()}} if self.haul.path.exists() else {}

    def unfinished(self) -> list[str]:
        """Why the work cannot be called done."""
        broken = (each for each in self._of_this_goal.values() if each.broke_off)
        return [f"`collect` did not get all the rows, because {each.missing}" for each in broken]

    def outcome(self) -> dict[str, Any] | None:
        """For the result of a goal in which something was collected."""
        if not self._of_this_goal:
            return None
        missing = "; ".join(filter(None, (each.missing for each in self._of_this_goal.values())))
        facts = {
            "file": str(self.haul.path),
            "rows": len(self.haul),
            "whole": not missing,
            "missing": missing,
        }
        return dict(self._env.secrets.redact_within(facts))

    def answer(self) -> str:
        """For a goal that ends with none of its own, as a replay does."""
        if (facts := self.outcome()) is None:
            return ""
        partly = "" if facts["whole"] else f" (not all: {facts['missing']})"
        return f"{_counted(facts['rows'], 'row')} in {facts['file']}{partly}"

    def resolve(self, step: Instruction) -> Action:
        env = self._env
        if env.dialog or step.target is None:
            raise ActionError("a dialog is open: accept or dismiss it first")
        table = table_meant(env, step.target)
        lasting = replace(step, target=lasting_table(env, step.target, table))
        control = None
        if step.onto:
            try:
                control = pager_meant(env, step.onto, table)
            except NotFound:
                # A list that had many pages when its script was recorded may have one today.
                if not (step.origin and step.origin.in_script):
                    raise
            if control and step.onto.by == "ref":
                lasting = replace(lasting, onto=self._lasting_pager(step.onto, control))
        watch = TableWatch(env, self._traffic, *table)
        return Action(step, partial(self._collect, watch, control, lasting), lasting)

    def _lasting_pager(self, given: Target, control: Control) -> Target | None:
        node = self._env.page.node(control[0], control[1]["id"])
        names = self._env.page.snapshot.names.of(node) if node else []
        name = next(
            (each for each in names if each and (each.isdigit() or not any(map(str.isdigit, each)))), ""
        )
        return Target("name", name) if name else self._env.resolve(Instruction("click", given)).lasting.target

    def _collect(
        self, watch: TableWatch, control: Control | None, lasting: Instruction, _: Instruction
    ) -> str:
        env, source = self._env, watch.source
        key = repr([source["names"], source["steps"][:3], source["place"][:3] * (not any(source["names"]))])
        if not self._of_this_goal:
            self.haul.open(self.input_row())
        account = self._of_this_goal[key] = self._accounts.setdefault(key, Account())
        sweeper = Sweeper(watch, is_paged=control is not None)
        turner = control and PageTurner(env, watch, sweeper, control, self._take)
        added: list[Record] = []
        pages: list[TablePage] = []  # the first and the latest
        read, saved_at, problem = 0, time.monotonic(), "it was cut short"
        try:
            page: TablePage | None = sweeper.read(sweeper.first_look())
            while page:
                added += self.haul.add(page, account, turned=bool(pages))
                pages, read = [*pages[:1], page], read + 1
                if page.problem:
                    raise ActionError(page.problem)
                if time.monotonic() - saved_at > SAVE_EVERY_S:
                    self.haul.save()
                    saved_at = time.monotonic()
                page = turner.after(page) if turner else None
            problem = _shortfall(pages[0], pages[-1], account, lasting, turner is not None)
        except ActionError as error:
            problem = str(error)
        except (UnexpectedAlertPresentException, NoSuchWindowException):
            problem = "a dialog opened, or the tab closed"
        except Stop as stop:
            problem = stop.reason
            raise Stop(
                stop.status, f"{problem}; {self._told(added, read)}, and more may be missing"
            ) from stop
        finally:
            caveat = "" if problem else _caveat(pages[0], pages[-1], account, turner is not None)
            account.broke_off = bool(problem) or (account.broke_off and bool(caveat))
            account.missing = problem or caveat
            self.haul.save()
        told = self._told(added, read)
        if problem:
            report = f"INCOMPLETE, because {problem}; {told}"
            raise ActionError(report, replay=str(lasting) if added and lasting.onto else None)
        whole = f"these are NOT all the rows: {caveat}" if caveat else turner.ending if turner else ""
        footer = f"its footer, which is no row, says {self._short(pages[-1].footer, 200)}" * bool(
            pages[-1].footer
        )
        return "; ".join(filter(None, [told, whole, footer, self._sample(added)]))

    def _told(self, added: Sequence[Record], pages: int) -> str:
        name, total = self.haul.path.name, len(self.haul)
        source = f" from {pages} pages" if pages > 1 else ""
        in_all = f", which makes {total}" if total != len(added) else ""
        return f"added {_counted(len(added), 'row')}{source} to {name}{in_all}"

    def _sample(self, added: Sequence[Record]) -> str:
        columns = [
            name for name in self.haul.columns if name != FOR_ROW and any(name in each for each in added)
        ]
        if not columns:
            return ""

        def line(cell: Callable[[str], str]) -> str:
            cells = [self._short(cell(name), SAMPLE_CHARACTERS) for name in columns[:SAMPLE_COLUMNS]]
            return f"[{', '.join(cells + ['...'] * (len(columns) > SAMPLE_COLUMNS))}]"

        def shown(record: Record) -> str:
            return line(lambda name: record.get(name, ""))

        last = ["...", shown(added[-1])] if len(added) > SAMPLE_ROWS else []
        return f"columns {line(str)}; rows {' '.join([*map(shown, added[:SAMPLE_ROWS]), *last])}"

    def _short(self, text: str, most: int) -> str:
        text = self._env.redact(text)
        return quote(text if len(text) <= most else f"{text[:most]}…")


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'s' * (count != 1)}"


def _shortfall(first: TablePage, last: TablePage, account: Account, asked: Instruction, turned: bool) -> str:
    """What shows that fewer rows were read than were asked for, or ""."""
    position = last.position
    if asked.onto and not turned and (sign := _caveat(first, last, account, turned)):
        return f"{asked.onto} is not on the page, while {sign}"
    if position and turned and not account.covers(position):
        if position.has_more:
            return f"no further page came, though the page says {quote(position.words)}"
        if first.position and first.position.first == 1 and first.position.total == position.total:
            return f"some pages before {quote(position.words)} were skipped"
    is_one_part = not account.covers(position) if position else bool(last.onward) and not turned
    if last.declared > account.rows and not is_one_part:
        return f"the table says that it has {last.declared} rows, and {account.rows} could be read"
    return ""


def _caveat(first: TablePage, last: TablePage, account: Account, turned: bool) -> str:
    """What shows that the table has other pages than those that were asked for, or ""."""
    if last.position and account.covers(last.position):
        return ""
    if first.position and first.position.first > 1 and (turned or not first.position.has_more):
        return f"pages before {quote(first.position.words)} were not read"
    if last.position and not turned:
        return f"the page says {quote(last.position.words)} (`through` reads the other pages)"
    if last.onward and not turned:
        return f"{quote(last.onward[0])} seems to lead to more (`through` follows it)"
    return ""
