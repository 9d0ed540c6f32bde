import gc
import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from local_site import LocalSite

# A shell's background job ignores Ctrl-C, and so would every command that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

RCI = str(Path(sys.executable).with_name("rci"))
# These start first, so that no worker is left alone with one at the end.
LONG_FILES = (
    *("open_browser", "tuning", "shipped_adapter", "experts", "terminal_kit", "requests", "embedded"),
    *("browse", "each", "mcp", "web_suite", "bench_browser", "fewer_calls", "installing", "bench_ray"),
)


def pytest_collection_modifyitems(items):
    places = {f"test_{name}": place for place, name in enumerate(LONG_FILES)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))
    gc.freeze()  # or every full collection would walk all that the tests have imported


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path_factory):
    """No test sees the developer's keys or writes to their state folder."""
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name in ("RCI_MODEL", "RCI_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv(
        "XDG_STATE_HOME", tempfile.mkdtemp(prefix="state-", dir=tmp_path_factory.getbasetemp())
    )


@pytest.fixture(scope="session")
def browser():
    from rci_agent.browser.chrome.launch import Browser

    with Browser() as shared:
        yield shared


@pytest.fixture(scope="module")
def lender():
    from browser_lender import BrowserLender

    with closing(BrowserLender()) as lender:
        yield lender


@pytest.fixture
def lent_browser(lender, monkeypatch):
    """Sessions in this process take turns in one Chromium. Not for tests of how it starts or ends."""
    monkeypatch.setattr("rci_agent.browser.session.Browser", lender.lend)


@pytest.fixture
def still_page(monkeypatch):
    """On a page that only changes at once, what is missing is not worth waiting for."""
    monkeypatch.setattr("rci_agent.browser.live_env.LiveEnv.target_wait_s", 0)


@pytest.fixture
def site():
    with LocalSite() as served:
        yield served


@pytest.fixture
def other_site():
    with LocalSite(host="127.0.0.1") as served:
        yield served


@pytest.fixture
def rci(tmp_path):
    """Runs the installed command with no terminal. With --json, the result has the parsed object."""

    def run(*args, env=None):
        done = subprocess.run(
            [RCI, *map(str, args)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | (env or {}),
            timeout=300,
        )
        assert "Traceback" not in done.stderr, done.stderr
        done.json = json.loads(done.stdout) if "--json" in args and done.stdout else None
        return done

    return run
