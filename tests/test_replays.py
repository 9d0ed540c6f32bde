"""A replay acts on the record that was meant, or on none. Each test is judged by what the page was sent."""

import random
import re
from contextlib import closing
from html import escape
from urllib.parse import unquote

import pytest

from rci_agent.agent.job import Job
from rci_agent.agent.mind import Mind
from rci_agent.approval import Unattended
from rci_agent.browser.live_env import LiveEnv
from rci_agent.errors import ActionError
from rci_agent.instructions.parser import parse
from rci_agent.instructions.recording import record
from rci_agent.instructions.scripts import ParsedScript, UnkeptValue
from rci_agent.runtime.operator import Operator
from rci_agent.runtime.run import new_run
from rci_agent.runtime.secrets import Secrets

HEAD = "<script>const hit = (what) => { const r = new XMLHttpRequest(); r.open('GET', '/hit/' + encodeURIComponent(what), false); r.send() }</script>"
NAMES = [
    "Bob",
    "Bobby",
    "Bob Smith",
    "Mary Bob",
    "Bob - copy",
    "Carol",
    "Carol-Ann",
    "O'Carol",
    'Dan "D"',
    "Eve",
]
NUMBERS = ["7", "17", "7.5", "70", "007", "7-2", "1", "2", "3"]


class Desk:
    """Records on one page and replays on another, in the browser that the tests share."""

    def __init__(self, browser, site, folder):
        self.site, self._browser, self._folder = site, browser, folder
        self.recording = self.result = None

    def _work(self, html, job, secrets, work):
        self.site["/"], self.site.hits = HEAD + html, []
        with closing(LiveEnv(self._browser, self.site.url, self._folder / "downloads")) as env:
            env.target_wait_s = 0
            operator = Operator(env, new_run("browse", Unattended(yes=True), secrets))
            operator.purpose = job.purpose
            self.result = work(operator, env)
        return operator

    def record(self, html, goal, *lines, secrets=None, **values):
        """In a line, `#ID` is the ref of the element with that `id`, as a model would give it."""
        job = Job.of("browser", goal, None, values, None, Secrets(secrets), True)

        def steps(operator, env):
            for line in (*lines, "done"):
                refs = {node["id"]: node["ref"] for node in env.page.whole().root.walk() if node["id"]}
                step = operator.act(parse(re.sub(r"#([\w-]+)", lambda m: refs[m[1]], line)), "model")  # noqa: B023
                assert step.ok, step.report

        operator = self._work(html, job, secrets, lambda o, env: o.attempt(lambda: steps(o, env), job.goal))
        assert self.result.solved, self.result.reason
        self.recording = record(operator.events, values, operator.run.secrets.typable)
        return [line for line in self.recording.text.splitlines()[:-1] if not line.startswith("#")]

    def replay(self, html, script=None, secrets=None, **values):
        """What the page was sent."""
        parsed = ParsedScript.parse(script or self.recording.text, "browser")
        job = Job.of("browser", "", parsed, values, None, Secrets(secrets), False)
        self._work(html, job, secrets, lambda operator, _: Mind(print, None, {}).work_on(operator, job))
        return [unquote(hit.path[5:]) for hit in self.site.hits if hit.path.startswith("/hit/")]


@pytest.fixture
def desk(browser, site, tmp_path):
    return Desk(browser, site, tmp_path)


def delete(key, index, label="Delete"):
    return f'<button id=b{index} data-key="{escape(key)}" onclick="hit(this.dataset.key)">{label}</button>'


# Each takes the key of a record, another key that it mentions, and its button.
LAYOUTS = {
    "table": (
        "<table><tr><th>No.<th>Name<th>Boss<th>Notes<th>{}</table>",
        "<tr><td>{place}<td>{key}<td>{other}<td>ask {other}, {place} minutes ago<td>{button}",
    ),
    "bare table": ("<table>{}</table>", "<tr><td><a href='#'>{key}</a><td>{other}<td>{button}"),
    "grid": (
        "<style>[role=row]{{display:flex}} [role=row]>*{{width:150px}}</style><div role=grid><div role=row>"
        "<div role=columnheader>Boss</div><div role=columnheader>Name</div></div>{}</div>",
        "<div role=row><div role=gridcell>{other}</div><div role=gridcell>{key}</div><div role=gridcell>{button}</div></div>",
    ),
    "cards": (
        "<h1>People</h1><div>{}</div>",
        "<div class=box><h3>{key}</h3><p>Boss: <b>{other}</b></p><div>{place} posts {button}</div></div>",
    ),
    "list": ("<ul>{}</ul>", "<li><span>{key}</span> <small>with <i>{other}</i></small> {button}"),
}


def page_of(layout, keys, others, locked=()):
    frame, row = LAYOUTS[layout]
    rows = (
        row.format(
            place=n + 1, key=escape(key), other=escape(other), button="" if key in locked else delete(key, n)
        )
        for n, (key, other) in enumerate(zip(keys, others, strict=False))
    )
    return frame.format("".join(rows))


def check_replays(desk, layout, seed, replays):
    chance = random.Random(f"{layout}{seed}")
    pool = NUMBERS[:6] if seed % 2 else NAMES

    def some():
        return chance.sample(pool, chance.choice([1, 2, 4, 6]))

    keys = some()
    was = chance.randrange(len(keys))
    others = chance.choices([key for key in pool if key != keys[was]], k=9)
    desk.record(page_of(layout, keys, others), "Delete {{WHO}}.", f"click #b{was}", WHO=keys[was])
    assert not desk.recording.warnings
    for _ in range(replays):
        keys = some()
        keys += chance.sample(keys, chance.choice([0, 0, 1]))
        who, locked = chance.choice(keys + pool[:2]), chance.sample(keys, chance.choice([0, 0, 1]))
        page = page_of(layout, keys, chance.choices([who, *pool], [5, *[1] * len(pool)], k=9), locked)
        wanted = [who] if keys.count(who) == 1 and who not in locked else []
        assert (desk.replay(page, WHO=who), desk.result.solved) == (wanted, bool(wanted)), (
            f"{desk.recording.text}{who}\n{page}\n{desk.result.reason}"
        )


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(2))
def test_a_replay_touches_its_own_record_or_none(desk, layout, seed):
    check_replays(desk, layout, seed, replays=3)
