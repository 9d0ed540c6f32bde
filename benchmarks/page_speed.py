"""Times a step and a fresh view beside other tools: `python benchmarks/page_speed.py [FILE...]`.

The pages are a small form, tables of --rows rows, and any saved HTML files that are named. Each is served on
loopback with a counting button put at its top.

| Figure | What is timed |
|---|---|
| view | a new view of a page that has loaded |
| step | finding the button by its name, clicking it, and a new view, which must show the new count |

Each is the median of --repeats tries, after one that is not counted. --peers names a Python that has
`playwright` and `browser-use` installed, which then drive the same Chromium. The targets are three times
Playwright's speed on long pages, and its speed on small ones. The memory is the peak of our own process,
and the proportional share of Chromium and its driver after the last step.
"""

import argparse
import json
import os
import platform
import re
import resource
import subprocess
import sys
import tempfile
import threading
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from long_run import browser_megabytes
from page_speed_peers import BUTTON, timed

from rci_agent.browser.chrome.finding import find_chrome
from rci_agent.browser.chrome.launch import Browser
from rci_agent.browser.live_env import LiveEnv

COUNTER = f"""<p style="position:relative;z-index:9999"><button value=0
onclick="tally.textContent = 'Tally ' + ++this.value">{BUTTON}</button> <span id=tally></span></p>"""
FORM = "<body><form><label>City <input name=city></label> <label><input type=checkbox> News</label></form>"


def table(rows):
    lines = (
        f"<tr><td>Order {n}<td>Customer {n % 97}<td>{n * 37 % 1000}.50<td><a href='order/{n}'>Open</a>"
        for n in range(1, rows + 1)
    )
    return "<body><table>" + "\n".join(lines) + "</table>"


@contextmanager
def served(html, file):
    """The page's address. Its styles and scripts come from the folders around its file."""
    root = file.parent.parent
    path = f"/{file.relative_to(root).as_posix()}"
    page = re.sub(r"<body[^>]*>", lambda body: body[0] + COUNTER, html, count=1).encode()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path != path:
                return super().do_GET()
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            return self.wfile.write(page)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{path}"
        server.shutdown()


def ours(url, repeats, folder):
    with Browser() as browser, closing(LiveEnv(browser, url, folder)) as env:
        env.reset()
        figures = timed(env.observe, lambda: env.step(f'click "{BUTTON}"')[0], repeats)
        chrome = round(browser_megabytes())
    return figures | {
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "chrome": chrome,
    }


def peer(python, name, url, repeats):
    script = Path(__file__).with_name("page_speed_peers.py")
    output = subprocess.check_output([python, script, name, find_chrome(), url, str(repeats)], text=True)
    return json.loads(output.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", metavar="FILE", type=Path, nargs="*")
    parser.add_argument("--rows", type=int, nargs="*", default=[5000, 50_000])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--only", choices=["playwright", "browser-use"], help="just one of the peers")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if min(options.repeats, *options.rows, 1) < 1:
        parser.error("--rows and --repeats are at least 1")
    peers = [] if not options.peers else [options.only] if options.only else ["playwright", "browser-use"]
    machine = f"{os.cpu_count()} cores, {platform.machine()}, load {os.getloadavg()[0]:.1f} at the start"
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        made = Path(scratch, "pages", "page.html")
        pages = [("A small form", f"<!doctype html>{FORM}", made)]
        pages += [(file.name, file.read_text("utf-8"), file.resolve()) for file in options.files]
        pages += [(f"{rows:,} rows", f"<!doctype html>{table(rows)}", made) for rows in options.rows]
        for title, html, file in pages:
            with served(html, file) as url:
                results[title] = {"ours": ours(url, options.repeats, Path(scratch))}
                results[title] |= {name: peer(options.peers, name, url, options.repeats) for name in peers}
    if options.json:
        return print(json.dumps({"pages": results, "repeats": options.repeats, "machine": machine}, indent=2))
    print(
        "| Page | Tool | View, ms | Step, ms | Characters | Python, MB | Chromium, MB |\n" + "|---" * 7 + "|"
    )
    for title, tools in results.items():
        for tool, row in tools.items():
            figures = f"{row['view']:,.0f} | {row['step']:,.0f} | {row['characters']:,}"
            print(f"| {title} | {tool} | {figures} | {row.get('megabytes', '')} | {row.get('chrome', '')} |")
    return print(f"\nThe median of {options.repeats}; {machine}")


if __name__ == "__main__":
    sys.exit(main())
