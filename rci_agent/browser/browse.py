"""A whole job in the browser, and a look at a page: `browse` and `look`."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from rci_agent.agent import Agent
from rci_agent.agent.job import Job
from rci_agent.approval import Approver, Unattended
from rci_agent.browser.chrome.launch import Launch
from rci_agent.browser.policy.sites import full_address
from rci_agent.browser.session import BrowserSession, checked_permissions, named_by_script, open_browser
from rci_agent.each.recipe import Recipe
from rci_agent.each.sheet_run import SheetRun
from rci_agent.instructions.placeholders import Values
from rci_agent.runtime.album import Screenshots
from rci_agent.runtime.result import Result
from rci_agent.runtime.run import Run, new_run
from rci_agent.runtime.schema import SchemaSource
from rci_agent.runtime.secrets import Secrets
from rci_agent.runtime.trace import Listener


def browse(
    url: str,
    goal: str = "",
    *,
    agent: Agent,
    approver: Approver,
    script: Path | str | None = None,
    variables: Values | None = None,
    secrets: Secrets | Mapping[str, str] | None = None,
    expect: str | None = None,
    schema: SchemaSource | None = None,
    each: Path | str | None = None,
    retry: bool = False,
    allow: Iterable[str] = (),
    offer: Iterable[Path | str] = (),
    launch: Launch | None = None,
    out: Path | str | None = None,
    listener: Listener | None = None,
    screenshots: Screenshots = "none",
) -> Result:
    """Open a browser, work on a goal, a script or both, and close it. This is `rci browse`.

    Args:
        url: The page to start on, or the path of an HTML file. Its site is the only one allowed at first.
        goal: What to do, in words.
        agent: The model and method. For a script alone, `Agent()` will do.
        approver: Is asked about the plan, before every step of the model's, and about any other site.
        script: A file of instructions that is run first. From a line that fails, the agent takes over.
        variables: Values for `{{NAME}}` in the goal, the script and `expect`.
        secrets: Values that are typed for `{{NAME}}` on the starting site, and hidden everywhere.
            With the key `NAME@HOST`, one may be typed on that login host too.
        expect: The text that the page shows once the goal is reached. Without it, success is `claimed`.
        schema: A JSON Schema, or its file, that the answer must fit. The result's `data` is then its value.
        each: A CSV file. The job is done once for each row, whose columns fill the placeholders. The same
            call with the same `out` goes on with the rows that are left.
        retry: With `each`, also do again the unsolved rows that may have taken effect.
        allow: Other sites that may be opened, such as "cdn.example" or "*.example".
        offer: Files that may be uploaded.
        launch: Which browser to use.
        out: The run's folder. By default it is a new one in your state folder.
        listener: Is called with each event of the trace.
        screenshots: Which pictures the run's folder keeps for its report: "all", "failures" or "none".
    """
    secrets = Secrets.of(secrets)
    if each is not None:
        recipe = Recipe.of("browser", goal, script, variables, expect, schema, url)
        rows = SheetRun(recipe, each, secrets, agent.model is not None, retry)
        url, allow, files = checked_permissions(rows.first_start, allow, offer)

        def open_session(run: Run, start: str) -> BrowserSession:
            return BrowserSession(
                run, full_address(start), [url, *allow], files, launch, screenshots=screenshots
            )

        return rows.work(
            new_run("browse", approver, secrets, out, listener, resumable=True), agent, open_session
        )
    job = Job.of("browser", goal, script, variables or {}, expect, secrets, agent.model is not None)
    job = job.fitting(schema)
    job.refuse_unused()
    url, allow, files = checked_permissions(url, allow, offer)
    named_by_script(job, files)
    with (
        agent.ready() as mind,
        BrowserSession(
            new_run("browse", approver, secrets, out, listener),
            url,
            allow,
            files,
            launch,
            screenshots=screenshots,
        ) as browser,
    ):
        for next_job, budget in browser.jobs_from(job, agent):
            result = browser.work_on(next_job, mind, budget)
        return result


def look(url: str, launch: Launch | None = None, allow: Iterable[str] = ()) -> str:
    """The page view that a model would get first. This is `rci look`.

    Args:
        url: The page, or the path of an HTML file.
        launch: Which browser to use.
        allow: Other sites that the page may redirect to.
    """
    with (
        tempfile.TemporaryDirectory() as out,
        open_browser(url, approver=Unattended(), allow=allow, launch=launch, out=out) as browser,
    ):
        return browser.view()
