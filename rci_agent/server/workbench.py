"""What the six tools do. The browser, the shell and the run's folder are each made on first use."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rci_agent.agent.briefing import as_page
from rci_agent.approval import Question
from rci_agent.browser.chrome.launch import Launch
from rci_agent.errors import ActionError, Fault, SetupError
from rci_agent.instructions.parser import Instruction
from rci_agent.runtime.batch import MOST_UNREAD
from rci_agent.server.calls import Switchboard, ToolCall, ToolReply
from rci_agent.server.driving import CallReport, DrivenBrowser, DrivenShell
from rci_agent.server.permissions import ClientHome, Permissions
from rci_agent.server.record import ServerRecord
from rci_agent.terminal.changes.preview import some_of
from rci_agent.terminal.session import checked_folder

LONGEST_CAUSE = 120
MOST_QUESTIONS = 7  # the SDKs' clients give a call up after ten


@dataclass(frozen=True)
class ServerOptions:
    folder: Path
    out: Path | None
    launch: Launch
    offer: Sequence[Path]
    read: Sequence[Path]
    network: bool


class Workbench:
    def __init__(self, board: Switchboard, permissions: Permissions, options: ServerOptions) -> None:
        self._board, self._permissions, self._options = board, permissions, options
        self._browser: DrivenBrowser | None = None
        self._shell: DrivenShell | None = None
        self._last_address = ""
        self._last_acting: dict[str, tuple[ToolCall, CallReport]] = {}  # by tool
        self._has_record = self._told_of_record = False

    def work(self, call: ToolCall) -> ToolReply:
        account, in_view, page = CallReport(), "", None
        tool: Callable[[ToolCall, CallReport], None] = getattr(self, f"_{call.tool}")
        if call.tool.startswith("browser"):
            with self._telling(account), self._board.breakable():
                with self._telling(account), self._outliving_a_crash(account):
                    tool(call, account)
                with self._outliving_a_crash(account):
                    account.told += self._browser.notes() if self._browser else []
                if self._browser:
                    wants_all = account.ok and call.tool != "browser_screenshot" and not call.instructions
                    in_view, page = self._browser.show(None if wants_all else call.seen)
                    self._last_address = self._browser.address
        else:
            with self._telling(account):
                tool(call, account)
        for refusal in self._permissions.take_refusals():
            account.fail(refusal)
        if account.taken or account.wrote:
            self._last_acting[call.tool] = call, account
        if self._has_record:
            with self._telling(account):
                self._record.write_scripts()
            if not self._told_of_record and not call.dropped:
                account.told.append(f"This work's trace and script.txt are kept in {self._record.run.folder}")
                self._told_of_record = True
        told = list(map(self._permissions.secrets.redact, account.told))
        return ToolReply(told, in_view, account.ok, account.picture, page)

    def close(self) -> None:
        """The shell comes first, since its changes must be kept whatever else fails."""
        with ExitStack() as closing:
            if self._has_record:
                closing.callback(self._record.finish)
            closing.callback(self._close_browser)
            if self._shell:
                self._shell.close()

    @cached_property
    def _record(self) -> ServerRecord:
        record = ServerRecord(self._permissions, self._options.out)
        self._has_record = True
        return record

    @contextmanager
    def _telling(self, account: CallReport) -> Iterator[None]:
        """Nothing that goes wrong in one call ends the server, or hides the steps that were taken."""
        try:
            yield
        except (ActionError, SetupError, Fault, OSError) as error:
            account.fail(f"FAILED: {error}")
        except KeyboardInterrupt:
            account.fail("The call was broken off.")
        except Exception as error:
            account.fail(f"FAILED: a fault in rci itself: {type(error).__name__}: {error}")

    def _refuse_a_blind_retry(self, call: ToolCall, instructions: Sequence[Instruction]) -> None:
        """A client that has timed out often sends its call again, not knowing what the first one did."""
        earlier, account = self._last_acting.pop(call.tool, (None, None))
        if not (earlier and account and earlier.dropped and not earlier.heard_of):
            return
        if (account.wrote and instructions) or any(step in account.taken for step in instructions):
            raise ActionError(
                "nothing was run, because the call that was given up had already taken steps: "
                "see what it did, and give only what is still to do"
            )

    @contextmanager
    def _ushering(self, call: ToolCall, step: Instruction) -> Iterator[None]:
        if call.dropped:
            raise ActionError("the call was cancelled")
        if len(call.questions) >= MOST_QUESTIONS:
            raise ActionError("one call can ask the user no more; give the rest in another")
        if call.tool == "shell_act":
            self._permissions.require_in_shell(step)
        # A step on a page is let finish, so that its outcome is known.
        with self._board.breakable(by_cancelling=call.tool == "shell_act" or step.verb.startswith("wait")):
            yield

    # The browser

    def _browser_open(self, call: ToolCall, account: CallReport) -> None:
        url = self._permissions.admit(call.url)
        try:
            if self._browser:
                self._browser.catch_up([], None)
        except Fault as fault:
            self._lose_browser(fault, account)
        if self._browser:
            self._browser.take([Instruction("goto", text=url)], lambda i: self._ushering(call, i), account)
        elif self._permissions.allow(Question("step", str(Instruction("goto", text=url)))):
            self._start_browser(url)

    def _browser_act(self, call: ToolCall, account: CallReport) -> None:
        self._act_on_page(call.instructions, call, account)

    def _browser_screenshot(self, call: ToolCall, account: CallReport) -> None:
        self._act_on_page(["screenshot"], call, account)

    def _act_on_page(self, lines: Sequence[str], call: ToolCall, account: CallReport) -> None:
        if not (browser := self._browser):
            raise ActionError("no page is open: call browser_open first")
        instructions = browser.read(lines)
        self._refuse_a_blind_retry(call, instructions)
        browser.catch_up(instructions, call.seen)
        writes = browser.writes
        try:
            browser.take(instructions, lambda step: self._ushering(call, step), account)
        finally:
            account.wrote = browser.writes > writes

    def _start_browser(self, url: str) -> None:
        home, options = ClientHome(url, self._permissions), self._options
        browser = DrivenBrowser(self._record.run, home, (), options.offer, options.launch)
        self._browser, self._last_address = browser.start(None, None, None), url
        self._record.browsers.append((browser, home))

    @contextmanager
    def _outliving_a_crash(self, account: CallReport) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            if not self._browser:
                raise
            self._lose_browser(fault, account)
            account.fail("No further instruction of this call was run. Look at the page before you go on.")
            if self._last_address.startswith(("http", "file:")):
                self._start_browser(self._permissions.admit(self._last_address))

    def _lose_browser(self, fault: Fault, account: CallReport) -> None:
        self._close_browser()
        cause = self._permissions.secrets.redact(str(fault))[:LONGEST_CAUSE]
        notice = f"The browser was lost ({cause}). A new one has none of its tabs, unsaved input or logins."
        self._record.run.record("notice", text=notice)
        account.told.append(notice)

    def _close_browser(self) -> None:
        browser, self._browser = self._browser, None
        if browser:
            with suppress(Fault):
                browser.close()

    # The shell

    def _shell_act(self, call: ToolCall, account: CallReport) -> None:
        shell = self._shell or self._start_shell(account)
        if [line.strip() for line in call.instructions] == ["discard"]:
            shell.discard()
            account.told.append("The changes are discarded. The shell sees the real folder as it is now.")
            return
        instructions = shell.read(call.instructions)
        self._refuse_a_blind_retry(call, instructions)
        shell.take(instructions, lambda step: self._ushering(call, step), account)
        if not call.instructions:
            account.told.append(f"<page>\n{as_page(shell.view())}\n</page>")

    def _shell_changes(self, call: ToolCall, account: CallReport) -> None:
        changes = self._shell.changes() if self._shell else ""
        if len(changes) > MOST_UNREAD:
            changes = f"{changes[:MOST_UNREAD]}\n[{len(changes) - MOST_UNREAD:,} more characters]"
        account.told.append(f"<page>\n{as_page(changes)}\n</page>" if changes else "There are no changes.")

    def _shell_apply(self, call: ToolCall, account: CallReport) -> None:
        applied = self._shell.apply() if self._shell else None
        if applied is None or (applied.ok and not applied.changed_files and not applied.report):
            account.told.append("There are no changes to apply.")
            return
        run_dir = shlex.quote(str(self._record.run.folder))
        if not applied.ok:
            account.fail(f"FAILED: {applied.report}")
            account.told.append(
                f"The changes stay in the sandbox. After this server ends, `rci apply {run_dir}` takes them."
                if applied.status == "declined"
                else 'The changes stay in the sandbox. Mend them, or start again with shell_act ["discard"].'
            )
            return
        if applied.changed_files:
            files = some_of(applied.changed_files)
            account.told.append(f"Applied: {files}. The user can take it back with `rci undo {run_dir}`.")
        if applied.report:
            account.told.append(f"Not applied: {applied.report}")

    def _start_shell(self, account: CallReport) -> DrivenShell:
        options = self._options
        try:
            folder = checked_folder(options.folder, options.out)
        except SetupError as error:
            raise SetupError(
                f"{error} (the user can give `rci mcp` a project's folder with --dir)"
            ) from error
        shell = DrivenShell(self._record.run, folder, network=options.network, inputs=options.read)
        self._shell, self._record.shell = shell.start(None, None, None), (shell, folder)
        account.told += shell.notes()
        return shell
