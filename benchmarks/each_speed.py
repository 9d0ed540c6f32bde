"""Times `--each` beside a Playwright script: `python benchmarks/each_speed.py --peers PYTHON`.

Both fill a form of three fields for each of --rows rows, send it, and wait for the page that confirms it.
Each is a whole command, from its start to its exit, on the same Chromium, and counts only if the server got
exactly the file's rows. The memory is the proportional share of all of a command's processes, after a tenth
of the rows and near the end. With --scripted, the page's own code watches the fields and sends them.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

from rci_agent.browser.chrome.finding import find_chrome

FORM = """<!doctype html><h1>New contact</h1><form method=post action=/save>
<label>Name <input name=name></label> <label>Email <input name=email type=email></label>
<label>Code <input name=code></label> <button>Save</button></form>"""
PAGE_CODE = """<p></p><script>const held = {}; document.oninput = e => held[e.target.name] = e.target.value;
document.onsubmit = async e => { e.preventDefault(); document.querySelector("p").innerHTML =
    await (await fetch("/save", {method: "POST", body: new URLSearchParams(held)})).text() }</script>"""
SCRIPT = 'fill "Name" "{{NAME}}"\nfill "Email" "{{EMAIL}}"\nfill "Code" "{{CODE}}"\nclick "Save"\n'
PLAYWRIGHT = """
import csv, sys
from playwright.sync_api import sync_playwright

chrome, url, file = sys.argv[1:]
with sync_playwright() as tool:
    page = tool.chromium.launch(executable_path=chrome).new_page()
    for row in csv.DictReader(open(file)):
        page.goto(url)
        page.get_by_label("Name").fill(row["name"])
        page.get_by_label("Email").fill(row["email"])
        page.get_by_label("Code").fill(row["code"])
        page.get_by_role("button", name="Save").click()
        page.get_by_text("Saved " + row["name"]).wait_for()
"""


def serve(page, saved):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply(page)

        def do_POST(self):
            saved.append(dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())))
            self.reply(f"<!doctype html><p>Saved {escape(saved[-1]['name'])}")

        def reply(self, html):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html.encode())

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"


def megabytes(pid):
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1024
        children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children"))
        return own + sum(map(megabytes, children.split()))
    return 0


def measure(name, command, rows, saved):
    saved.clear()
    started, memory = time.perf_counter(), []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        for share in (0.1, 0.95):
            while len(saved) < share * len(rows) and process.poll() is None:
                time.sleep(0.05)
            memory.append(megabytes(process.pid))
    seconds = time.perf_counter() - started
    if process.returncode or saved != rows:
        sys.exit(f"{name} exited with {process.returncode}, and the server got {len(saved)} rows")
    print(f"{name}: {seconds:.1f} s, {memory[0]:.0f} MB early and {memory[1]:.0f} MB late", flush=True)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--peers", help="A Python that has playwright installed.")
    parser.add_argument("--scripted", action="store_true")
    options, saved = parser.parse_args(), []
    url = serve(FORM + PAGE_CODE * options.scripted, saved)
    rows = [
        {"name": f"Person {n}", "email": f"p{n}@example.org", "code": f"{n:05}"} for n in range(options.rows)
    ]
    with tempfile.TemporaryDirectory() as folder:
        file, script = Path(folder, "rows.csv"), Path(folder, "script.txt")
        script.write_text(SCRIPT)
        with file.open("w", newline="") as text:
            csv.writer(text).writerows([rows[0], *(row.values() for row in rows)])
        command = [Path(sys.executable).with_name("rci"), "browse", url, "--script", script, "--each", file]
        ours = measure(
            "rci", [*command, "--expect", "Saved {{NAME}}", "--out", Path(folder, "run")], rows, saved
        )
        if options.peers:
            theirs = measure(
                "Playwright", [options.peers, "-c", PLAYWRIGHT, find_chrome(), url, file], rows, saved
            )
            print(f"rci is {theirs / ours:.2f} times as fast")


if __name__ == "__main__":
    main()
