"""A whole run of `--each`: which rows are left, doing them, and `results.csv`."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from rci_agent.agent import Agent
from rci_agent.agent.job import check_variables, refuse_variables
from rci_agent.each.ledger import Ledger, RowFate, digest, keys_of
from rci_agent.each.reading import InputRow, column_key, read_sheet
from rci_agent.each.recipe import Recipe
from rci_agent.each.repeater import Repeater
from rci_agent.errors import Fault, SetupError, Status, Stop
from rci_agent.instructions.placeholders import names_in
from rci_agent.instructions.scripts import UnkeptValue
from rci_agent.runtime.budget import Budget
from rci_agent.runtime.result import Result, save_result
from rci_agent.runtime.run import Run
from rci_agent.runtime.secrets import Secrets
from rci_agent.session import Session
from rci_agent.sheets import add_to_sheet, write_sheet
from rci_agent.storage import sole_writer, write_whole

MOST_FAILURES_IN_A_ROW = 10
OUR_COLUMNS = ("row", "status", "answer", "reason")


class SheetRun:
    def __init__(
        self, recipe: Recipe, file: Path | str, secrets: Secrets, has_model: bool, retry: bool
    ) -> None:
        """Reads and checks the whole file. `retry` also does the unsolved rows that may have acted."""
        given = {*recipe.variables, *secrets.values}
        if not (wanted := recipe.names() - given):
            raise SetupError("nothing uses a column of --each: write {{HEADER}} in the goal or the script")
        self._recipe, self._retry = recipe, retry
        self._sheet = sheet = read_sheet(Path(file), wanted)
        if both := [name for name in sorted(given) if column_key(name) in map(column_key, sheet.header)]:
            raise SetupError(f"{both[0]} is a column of {file}, and is also given as --var or --secret")
        refuse_variables(recipe.variables.keys() - recipe.names())
        for row in sheet.rows:
            try:
                check_variables(sheet.values_of(row), secrets)
            except SetupError as error:
                raise SetupError(f"{file}, line {row.line}: {error}") from error
        # The model can do a row whose value the script is not good for.
        with suppress(*[UnkeptValue] * bool(has_model and recipe.goal)):
            job = recipe.job_for(sheet.values_of(sheet.rows[0]), recipe.script, secrets, has_model)
            job.refuse_unused(among=job.variables.keys() - names_in(recipe.start))
        # The user's script may be mended between two commands, so it is known by its file.
        asked = [recipe.goal, dict(recipe.variables), recipe.script_file, str(recipe.schema)]
        self._job = digest([recipe.place, recipe.start, *asked])
        self._basis = digest([self._job, recipe.script and recipe.script.text])
        self._keys = keys_of(map(sheet.values_of, sheet.rows))

    @property
    def first_start(self) -> str:
        return self._recipe.start_for(self._sheet.values_of(self._sheet.rows[0]))

    def work(self, run: Run, agent: Agent, open_session: Callable[[Run, str], Session]) -> Result:
        with sole_writer(run.folder / "rows.lock"):
            self._run, self._ledger, self._total = run, Ledger(run.folder), Budget()
            self._results, started = run.folder / "results.csv", time.monotonic()
            self._open_ledger()
            learnt = self._ledger.routines(self._basis, self._recipe.place)
            (run.folder / "result.json").unlink(missing_ok=True)
            self._write_results(finished_only=True)
            ending: Stop | Fault | None = Stop("failed", "interrupted")
            details: dict[str, object] = {}
            try:
                with agent.ready() as mind:
                    repeater = Repeater(
                        self._recipe,
                        run,
                        open_session,
                        mind,
                        lambda job: agent.budget(job.default_steps),
                        learnt,
                    )
                    with closing(repeater):
                        ending = self._do_rows(repeater)
                    details = repeater.session.totals() if repeater.session else {}
            finally:
                self._write_results(finished_only=False)
                result = replace(self._result(ending), seconds=round(time.monotonic() - started, 3))
                result = save_result(replace(result, details=result.details | details), run.folder)
            return result

    def _open_ledger(self) -> None:
        """Refuses a folder whose rows are not these."""
        folder, ledger = self._run.folder, self._ledger
        if not ledger.job and (taken := [n for n in ("trace.jsonl", "results.csv") if (folder / n).exists()]):
            raise SetupError(f"{folder} already holds {taken[0]}: choose another --out")
        if any(fate.may_have_acted or fate.solved for fate in ledger.fates.values()):
            if ledger.job["job"] != self._job:
                raise SetupError(f"{folder} holds the rows of another job: choose another --out")
            self._refuse_edited_rows(set(ledger.job["keys"]))
            if ledger.job["basis"] != self._basis:
                if all(ledger.fate_of(key).solved for key in self._keys):
                    raise SetupError(
                        f"another script has done all the rows in {folder}: choose another --out for this one"
                    )
                self._run.record("notice", text="The script has changed. Rows that are done stay done.")
        ledger.open(job=self._job, basis=self._basis, keys=self._keys)

    def _refuse_edited_rows(self, earlier_keys: set[str]) -> None:
        """A finished row with one cell changed looks like a new row, and would be sent a second time."""
        fates, keys = self._ledger.fates, set(self._keys)
        gone = [
            key
            for key in earlier_keys - keys
            if key in fates and (fates[key].solved or fates[key].status == "cut_off")
        ]
        new = [row for row, key in zip(self._sheet.rows, self._keys, strict=True) if key not in earlier_keys]
        if gone and new:
            raise SetupError(
                f"a row that was sent is no longer in {self._sheet.path}, and line {new[0].line} is new: "
                "put that row back as it was, or give only the rows that are left, with another --out"
            )

    def _do_rows(self, repeater: Repeater) -> Stop | Fault | None:
        """Returns why the last rows were not reached."""
        left = [(row, key) for row, key in self._rows() if self._is_left(self._ledger.fate_of(key))]
        self._run.record("rows", rows=len(self._keys), left=len(left), file=str(self._sheet.path))
        failures, written = 0, None
        for index, (row, key) in enumerate(left):
            values = self._sheet.values_of(row)
            if not repeater.approve(values, len(left) - index):
                return Stop("declined", "the rows had no approval")
            try:
                result = repeater.do(row.number, values, partial(self._ledger.begin, key))
            except Fault as fault:
                return fault
            self._finish(row, key, result, repeater.may_have_acted)
            if repeater.lesson:
                self._ledger.keep(repeater.lesson, self._basis)
            if repeater.script and repeater.script is not written:
                write_whole(self._run.folder / "script.txt", (written := repeater.script).text)
            failures = 0 if result.solved else failures + 1
            if result.status in ("declined", "error"):
                return Stop(result.status, f"row {row.number}: {result.reason}")
            if failures == MOST_FAILURES_IN_A_ROW and index + 1 < len(left):
                return Stop("failed", f"stopped after {failures} failures in a row: {result.reason}")
        return None

    def _is_left(self, fate: RowFate) -> bool:
        return not fate.solved and (self._retry or not fate.may_have_acted)

    def _finish(self, row: InputRow, key: str, result: Result, may_have_acted: bool) -> None:
        self._ledger.end(key, fate := RowFate(result.status, result.reason, result.answer, may_have_acted))
        self._total.add(**asdict(result.spent))
        add_to_sheet(self._results, self._cells(row, fate))
        self._run.record("row", row=row.number, status=fate.status, reason=fate.reason, answer=fate.answer)

    def _rows(self) -> list[tuple[InputRow, str]]:
        return list(zip(self._sheet.rows, self._keys, strict=True))

    def _cells(self, row: InputRow, fate: RowFate) -> list[object]:
        return [row.number, fate.status, fate.answer, fate.reason, *map(self._run.secrets.redact, row.cells)]

    def _write_results(self, *, finished_only: bool) -> None:
        """During the run, a row is added as it ends, so that after a kill the file says nothing false."""
        theirs = [
            f"{name} (given)" if column_key(name) in OUR_COLUMNS else name for name in self._sheet.header
        ]
        fates = ((row, self._ledger.fate_of(key)) for row, key in self._rows())
        rows = [self._cells(row, fate) for row, fate in fates if not (finished_only and self._is_left(fate))]
        write_sheet(self._results, [[*OUR_COLUMNS, *theirs], *rows])

    def _result(self, ending: Stop | Fault | None) -> Result:
        fates = [(row.number, self._ledger.fate_of(key)) for row, key in self._rows()]
        counts = Counter(fate.status for _, fate in fates)
        status: Status = "verified" if counts["verified"] == len(fates) else "claimed"
        if ending or not all(fate.solved for _, fate in fates):
            status = ending.status if isinstance(ending, Stop) else "error" if ending else "failed"
        solved = sum(fate.solved for _, fate in fates)
        told = [f"{solved:,} of {len(fates):,} rows solved", *([str(ending)] if ending else [])]
        for kind in sorted(counts.keys() - {"verified", "claimed", "not_run"}):
            numbers = [str(number) for number, fate in fates if fate.status == kind]
            listed = ", ".join(numbers[:10]) + f" and {len(numbers) - 10:,} more" * (len(numbers) > 10)
            told.append(f"{kind.replace('_', ' ')}: row{'s' * (len(numbers) > 1)} {listed}")
        if any(fate.may_have_acted and not fate.solved for _, fate in fates):
            told.append("a row that may have taken effect is sent again only with --retry")
        rows = [self._described(number, fate) for number, fate in fates]
        redact = self._run.secrets.redact
        details = {"rows": rows, "results": str(self._results)}
        return Result(
            status,
            redact("; ".join(told)),
            "",
            redact(self._recipe.goal),
            None,
            self._total.spent,
            details=details,
        )

    def _described(self, number: int, fate: RowFate) -> dict[str, object]:
        row: dict[str, object] = {
            "row": number,
            "status": fate.status,
            "answer": fate.answer,
            "reason": fate.reason,
        }
        if (schema := self._recipe.schema) and fate.solved:
            row["data"] = schema.data_of(fate.answer)
        return row
