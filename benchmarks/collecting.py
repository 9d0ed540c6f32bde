"""Collects 1,250 rows from 25 pages, and checks every cell: `python benchmarks/collecting.py`.

With `--model`, the agent is given the job in words, and its script is then replayed on other rows.
With `--peers PYTHON`, `collect` is timed beside a Playwright script that was written for this very site.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from urllib.parse import parse_qs, urlsplit

from rci_agent.api import Agent, Unattended, browse, open_browser
from rci_agent.browser.chrome.finding import find_chrome
from rci_agent.storage import write_whole

PAGES, PAGE_ROWS = 25, 50
KINDS = ("links", "fetch")  # a pager that loads a document, and one that fetches its rows
GOAL = "Return every row of all 25 pages as CSV"
_FETCHING = """<div id=list></div><button id=next>Next</button><script>let page = 0
next.onclick = async () => { next.disabled = true
  list.innerHTML = await (await fetch(`/rows?seed=SEED&page=${++page}`)).text(); next.disabled = page == 25 }
next.onclick()</script>"""
_PLAYWRIGHT = """
import csv, sys, time
from playwright.sync_api import sync_playwright
chrome, url, out = sys.argv[1:]
READ = "rows => rows.map(row => [...[...row.cells].map(c => c.innerText), row.querySelector('a').href])"
with sync_playwright() as tool:
    page = tool.chromium.launch(executable_path=chrome).new_page()
    page.goto(url)
    page.get_by_text("Page 1 of").wait_for()
    started, rows = time.perf_counter(), [["Invoice", "Customer", "Date", "Amount", "Link"]]
    for number in range(1, 26):
        page.get_by_text(f"Page {number} of").wait_for()
        rows += page.locator("tbody tr").evaluate_all(READ)
        if number < 25:
            page.get_by_text("Next").click()
    with open(out, "w", newline="") as file:
        csv.writer(file).writerows(rows)
    print(time.perf_counter() - started)
"""


def rows_of(seed):
    draw = random.Random(seed)
    return [
        [
            f"INV-{n:04}",
            f"Customer {draw.randrange(99)}, Ltd",
            f"2031-03-{draw.randint(10, 28)}",
            f"{amount}.50",
        ]
        for n in range(PAGES * PAGE_ROWS)
        for amount in [draw.randint(-99, 999)]
    ]


class Invoices(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        seed, page = (int(parse_qs(url.query).get(name, [1])[0]) for name in ("seed", "page"))
        html = "<table><thead><tr><th>Invoice<th>Customer<th>Date<th>Amount<tbody>"
        for name, *rest in rows_of(seed)[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]:
            html += f"<tr><td><a href=/invoice/{name}>{name}</a><td>{'<td>'.join(rest)}"
        html += f"</table><p>Page {page} of {PAGES}</p>"
        if url.path == "/links" and page < PAGES:
            html += f'<a href="/links?seed={seed}&page={page + 1}">Next</a>'
        elif url.path == "/fetch":
            html = _FETCHING.replace("SEED", str(seed))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(("<!doctype html><title>Invoices</title>" * (url.path != "/rows") + html).encode())

    def log_message(self, *args):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Invoices) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def is_right(file, site, seed):
    if not file.exists():
        return False
    with file.open(encoding="utf-8-sig", newline="") as text:
        return list(csv.reader(text))[1:] == [[*row, f"{site}/invoice/{row[0]}"] for row in rows_of(seed)]


def solve(site, kind, seed, agent, folder):
    """A job that has its figures in the folder is not done again."""
    if not (kept := folder / f"{kind}-{seed}.json").exists():
        run, replay = (Path(tempfile.mkdtemp(prefix=f"{kind}-", dir=folder)) for _ in range(2))
        result = browse(f"{site}/{kind}?seed={seed}", GOAL, agent=agent, approver=Unattended(), out=run)
        if result.status == "error":
            sys.exit(result.reason)
        if result.solved:
            url, script = f"{site}/{kind}?seed={seed + 1}", run / "script.txt"
            browse(url, agent=Agent(), approver=Unattended(), script=script, out=replay)
        figures = {"kind": kind, "status": result.status, "right": is_right(run / "rows.csv", site, seed)}
        figures |= {"calls": result.spent.model_calls, "prompt_tokens": result.spent.prompt_tokens}
        write_whole(
            kept, json.dumps(figures | {"replay_right": is_right(replay / "rows.csv", site, seed + 1)})
        )
    return kept.read_text()


def race(site, kind, seed, peers, repeats):
    """Seconds from the first page, already open, to the file."""
    url, times = f"{site}/{kind}?seed={seed}", {"rci": [], "playwright": []}
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as out:
            with open_browser(url, approver=Unattended(), out=out) as browser:
                started = time.perf_counter()
                browser.act('collect "Invoice" through "Next"')
                times["rci"].append(time.perf_counter() - started)
            command = [peers, "-c", _PLAYWRIGHT, str(find_chrome()), url, f"{out}/theirs.csv"]
            times["playwright"].append(float(subprocess.check_output(command)))
            if not all(is_right(Path(out, name), site, seed) for name in ("rows.csv", "theirs.csv")):
                sys.exit("The rows are wrong, so the time means nothing.")
    return json.dumps({"kind": kind} | {name: round(median(each), 2) for name, each in times.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--model-timeout", type=float, default=Agent().model_timeout)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("build/collecting"))
    parser.add_argument("--peers", metavar="PYTHON", help="a Python that has Playwright")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if not (args.model or args.peers):
        parser.error("give --model, --peers or both")
    with serving() as site:
        for kind in KINDS if args.peers else ():
            print(race(site, kind, args.seed, args.peers, args.repeats), flush=True)
        if args.model:
            args.out.mkdir(parents=True, exist_ok=True)
            agent = Agent(args.model, base_url=args.base_url, model_timeout=args.model_timeout)
            with ThreadPoolExecutor(args.workers) as pool:
                print(*pool.map(lambda kind: solve(site, kind, args.seed, agent, args.out), KINDS), sep="\n")


if __name__ == "__main__":
    main()
