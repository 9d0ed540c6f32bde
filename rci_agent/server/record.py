"""The run's folder of a server: one trace, and the scripts, result and report that come from it."""

import shlex
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rci_agent.browser.policy.sites import site_of
from rci_agent.instructions.parser import Instruction
from rci_agent.instructions.placeholders import names_in
from rci_agent.runtime.budget import Spend
from rci_agent.runtime.result import Result, save_result
from rci_agent.runtime.run import Run, new_run, private_folder
from rci_agent.runtime.trace import read_trace
from rci_agent.server.driving import DrivenBrowser, DrivenShell
from rci_agent.server.permissions import SHELL, ClientHome, Permissions
from rci_agent.storage import write_whole


class ServerRecord:
    def __init__(self, permissions: Permissions, out: Path | None) -> None:
        self._permissions = permissions
        self.run: Run = new_run(
            "mcp", permissions, permissions.secrets, _claimed(out) if out else None, resumable=True
        )
        self.browsers: list[tuple[DrivenBrowser, ClientHome]] = []  # each crash brings another
        self.shell: tuple[DrivenShell, Path] | None = None

    def write_scripts(self) -> None:
        """A script starts from a new browser or shell, so each of those has its own."""
        scripts = []
        for browser, home in self.browsers:
            # With its first page named, it also replays from any other address of the site.
            path_on_site = home.lasting_address(home.url, home.url)
            is_inner = path_on_site.startswith("/") and path_on_site != "/"
            if script := browser.script([Instruction("goto", text=path_on_site)] * is_inner):
                scripts.append((script, ["browse", home.url, *self._sites_of(home)]))
        if self.shell and (script := self.shell[0].script()):
            scripts.append((script, ["shell", "--dir", str(self.shell[1])]))
        self._script(len(scripts) + 1).unlink(missing_ok=True)  # that of work which was discarded
        for number, (script, command) in enumerate(scripts, 1):
            path = self._script(number)
            command += ["--script", str(path), *self._secrets_of(script, in_shell=command[0] == "shell")]
            replay = " ".join(self.run.secrets.redact(shlex.join(["rci", *command])).splitlines())
            write_whole(path, script.replace("\n", f"\n# Replay: {replay}\n", 1))

    def finish(self) -> None:
        """Once the sessions are closed. The result is that of the one which ended worse."""
        from rci_agent.bench.report import write_report

        self.write_scripts()
        sessions = [session for session, _ in filter(None, [*self.browsers[-1:], self.shell])]
        events = read_trace(self.run.trace.path) if self.run.trace.path.exists() else []
        if results := [session.result for session in sessions if session.result]:
            worst: Result = min(results, key=lambda result: result.solved)
            details = {name: value for result in results for name, value in result.details.items()}
            spent = Spend(steps=sum(event["steps"] for event in events if event["type"] == "end"))
            seconds = round(events[-1]["time"] - events[0]["time"], 3)
            save_result(replace(worst, spent=spent, seconds=seconds, details=details), self.run.folder)
        if events:
            write_report(self.run.folder)

    def _script(self, number: int) -> Path:
        return self.run.folder / ("script.txt" if number == 1 else f"script-{number}.txt")

    def _sites_of(self, home: ClientHome) -> list[str]:
        others = [site for site in self._permissions.named_sites if site != site_of(home.url)]
        return [word for site in dict.fromkeys(others) for word in ("--allow", site)]

    def _secrets_of(self, script: str, *, in_shell: bool) -> list[str]:
        keys = [
            key
            for name, places in self._permissions.places.items()
            if name in names_in(script)
            for key in ([name] if in_shell else [f"{name}@{place}" for place in places if place != SHELL])
        ]
        return [word for key in keys for word in ("--secret", key)]


def _claimed(out: Path) -> Path:
    """A client gives the same --out at every start, so each later run gets a new folder inside the first."""
    out = private_folder(out)
    with suppress(FileExistsError):
        if not any(out.iterdir()):
            (out / "trace.jsonl").touch(exist_ok=False)  # two servers may start at once
            return out
    return Path(tempfile.mkdtemp(prefix=f"{time.strftime('%Y%m%d-%H%M%S')}-mcp-", dir=out))
