"""A browser that stays open: `open_browser`."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from rci_agent.agent import Agent
from rci_agent.agent.job import Job
from rci_agent.approval import Approver
from rci_agent.browser.chrome.launch import Browser, Launch
from rci_agent.browser.live_env import LiveEnv
from rci_agent.browser.policy.home import Home
from rci_agent.browser.policy.sites import Sites, full_address
from rci_agent.browser.policy.uploads import Uploads
from rci_agent.errors import ActionError
from rci_agent.instructions.arguments import quote
from rci_agent.instructions.placeholders import Values
from rci_agent.runtime.album import Screenshots, album_in
from rci_agent.runtime.result import Result
from rci_agent.runtime.run import Run, new_run
from rci_agent.runtime.schema import SchemaSource
from rci_agent.runtime.secrets import Secrets
from rci_agent.runtime.trace import Listener
from rci_agent.session import Session

HURRIED_WAIT_S = 0.5


def open_browser(
    url: str,
    *,
    approver: Approver,
    agent: Agent | None = None,
    variables: Values | None = None,
    secrets: Secrets | Mapping[str, str] | None = None,
    expect: str | None = None,
    allow: Iterable[str] = (),
    offer: Iterable[Path | str] = (),
    launch: Launch | None = None,
    out: Path | str | None = None,
    listener: Listener | None = None,
    screenshots: Screenshots = "none",
) -> "BrowserSession":
    """Open a page, to drive it step by step or give it goals. Use it in a `with` block, or call `close`.

    Args:
        url: The page to start on, or the path of an HTML file. Its site is the only one allowed at first.
        approver: Is asked before every step, and about any other site.
        agent: The default for `pursue`.
        variables: Values for `{{NAME}}` in instructions, goals, scripts and `expect`.
        secrets: Values that are typed for `{{NAME}}` on the starting site, and hidden everywhere.
            With the key `NAME@HOST`, one may be typed on that login host too.
        expect: The default for `pursue`. It also judges `act("done")`.
        allow: Other sites that may be opened, such as "cdn.example" or "*.example".
        offer: Files that may be uploaded.
        launch: Which browser to use.
        out: The run's folder. By default it is a new one in your state folder.
        listener: Is called with each event of the trace.
        screenshots: Which pictures the run's folder keeps for its report: "all", "failures" or "none".
    """
    url, allow, offer = checked_permissions(url, allow, offer)
    run = new_run("browse", approver, secrets, out, listener)
    return BrowserSession(run, url, allow, offer, launch, screenshots=screenshots).start(
        agent, variables, expect
    )


class BrowserSession(Session):
    """What `open_browser` returns."""

    def __init__(
        self,
        run: Run,
        url: str | Home,
        allow: Iterable[str],
        offer: Iterable[Path],
        launch: Launch | None,
        folder: Path | None = None,
        screenshots: Screenshots = "none",
    ) -> None:
        folder = folder or run.folder
        album = album_in(folder, screenshots)
        with ExitStack() as cleanup:
            browser = cleanup.enter_context(Browser(**vars(launch or Launch())))
            self._env = LiveEnv(browser, url, folder / "downloads", allow=allow, offer=offer)
            cleanup.enter_context(closing(self._env))
            super().__init__(self._env, run, folder, cleanup.pop_all())
        self._operator.album = album
        self._downloads_told = 0
        self._env.collector.input_row = lambda: run.trace.labels.get("row")

    @property
    def downloads(self) -> list[Path]:
        """Every file that has been downloaded so far."""
        return self._env.saved_downloads()

    def screenshot(self) -> bytes:
        """The window as a PNG, with secrets and password fields covered.

        Raises `ActionError` while an alert, confirm or prompt is open, since the page cannot be drawn then.
        """
        with self._call(acting=False):
            if (picture := self._operator.screenshot()) is None:
                raise ActionError("a dialog is open: accept or dismiss it first")
            return picture

    def pursue(
        self,
        goal: str = "",
        *,
        agent: Agent | None = None,
        expect: str | None = None,
        script: Path | str | None = None,
        variables: Values | None = None,
        schema: SchemaSource | None = None,
    ) -> Result:
        """Let the agent work on a goal, from the page as it is now. Each call has a budget of its own.

        Args:
            goal: What to do, in words.
            agent: The model and method. A script alone needs none.
            expect: The text that the page shows once the goal is reached. Without it, success is `claimed`.
            script: The path of a file of instructions that is run first. As your own, its steps need no
                approval, and the sites and files that it names are allowed for this goal.
            variables: More values for `{{NAME}}`.
            schema: A JSON Schema, or its file, that the answer must fit. Its value is the result's `data`.
        """
        return self._pursue(goal, agent, script, variables, expect, schema)

    @property
    def writes(self) -> int:
        return self._env.requests.outcomes.writes

    def hurry(self, is_hurried: bool) -> None:
        self._env.target_wait_s = HURRIED_WAIT_S if is_hurried else LiveEnv.target_wait_s

    def start_over(self, start: str) -> None:
        self._env.start_over(full_address(start))
        self._operator.look()

    def totals(self) -> dict[str, object]:
        downloads = [self._run.secrets.redact(str(file)) for file in self._env.downloads.saved]
        return {"downloads": downloads, **self._env.collector.totals()}

    def _prepare_for(self, job: Job) -> Sequence[str]:
        self._env.lend(*named_by_script(job, self._env.uploads.files))
        notes = [f"You may upload the file {quote(str(file))}." for file in self._env.uploads.files]
        return notes + ([f"The goal is reached when the page shows {quote(job.check)}."] if job.check else [])

    def _wind_up(self) -> None:
        if self._result and self._result.solved:
            self._env.let_finish()

    def _completed(self, result: Result) -> Result:
        self._env.lend()
        new = self.downloads[self._downloads_told :]
        self._downloads_told += len(new)
        details: dict[str, object] = {"downloads": [self._run.secrets.redact(str(file)) for file in new]}
        if collected := self._env.collector.outcome():
            details["collected"] = collected
        if self._env.expected:
            details["expected_from_start"] = self._env.expected_from_start
        return replace(result, details=result.details | details)


def checked_permissions(
    url: str, allow: Iterable[str], offer: Iterable[Path | str]
) -> tuple[str, list[str], list[Path]]:
    """The same in full, or a `SetupError` for a bad address or a missing file, before any browser starts."""
    url, sites = full_address(url), [allow] if isinstance(allow, str) else list(allow)
    Sites([url, *sites])
    return url, sites, Uploads([offer] if isinstance(offer, str | Path) else offer).files


def named_by_script(job: Job, offered: Sequence[Path]) -> tuple[list[str], list[Path]]:
    """The sites and the further files that the user's own script names."""
    steps = [line.instruction for line in job.script if line.is_users]
    sites = [step.text for step in steps if step.verb == "goto" and step.text and "://" in step.text]
    Sites(sites)
    names = [step.text or "" for step in steps if step.verb == "upload"]
    return sites, Uploads(name for name in names if name not in (file.name for file in offered)).files
