"""Bundles a library's pages, and serves them on loopback."""

import hashlib
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from rci_agent.api import SetupError

BUILD = Path(__file__).parents[2] / "build" / "explicit"
ESBUILD = "esbuild@0.28.2"
_BUNDLING = (
    *("--bundle", "--format=esm", "--splitting", "--outdir=site", "--jsx=automatic", "--log-level=error"),
    *("--minify", '--define:process.env.NODE_ENV="production"', "--define:global=globalThis"),
    *(f"--loader:.{kind}=file" for kind in ("woff", "woff2", "ttf", "eot", "svg", "png", "gif", "jpg")),
)
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title><link rel="icon" href="data:,">{style}</head>
<body><div id="app"></div><script type="module" src="{name}.js"></script></body></html>
"""


def built(folder: Path) -> Path:
    """The folder of a library's finished pages. Only what its sources have outdated is made again."""
    work = BUILD / folder.parent.name / folder.name
    shutil.copytree(folder, work, dirs_exist_ok=True)
    packages = (folder / "package.json").read_bytes() + ESBUILD.encode()
    with _unless_made(work / ".installed", packages) as is_needed:
        if is_needed:
            quietly = ("--no-audit", "--no-fund", "--no-package-lock", "--loglevel=error")
            _run(work, "npm", "install", "--no-save", "--legacy-peer-deps", *quietly, ESBUILD)
    sources = sorted(file for file in folder.rglob("*") if file.is_file() and file.name != "goals.toml")
    texts = b"".join(file.name.encode() + file.read_bytes() for file in sources)
    with _unless_made(work / ".bundled", texts + repr((_BUNDLING, _PAGE)).encode()) as is_needed:
        if is_needed:
            _bundle(work, [f for f in folder.glob("[!_]*") if f.suffix in (".js", ".jsx")])
    return work / "site"


@contextmanager
def served(site: Path) -> Iterator[str]:
    """Yields the address of the folder."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietFiles, directory=str(site))) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def _bundle(work: Path, entries: list[Path]) -> None:
    site = work / "site"
    shutil.rmtree(site, ignore_errors=True)
    _run(work, "node_modules/.bin/esbuild", *(entry.name for entry in entries), *_BUNDLING)
    for name in (entry.stem for entry in entries):
        style = f'<link rel="stylesheet" href="{name}.css">' if (site / f"{name}.css").exists() else ""
        (site / f"{name}.html").write_text(_PAGE.format(name=name, title=name.capitalize(), style=style))


@contextmanager
def _unless_made(stamp: Path, inputs: bytes) -> Iterator[bool]:
    digest = hashlib.sha256(inputs).hexdigest()
    is_needed = not stamp.exists() or stamp.read_text() != digest
    if is_needed:
        stamp.unlink(missing_ok=True)
    yield is_needed
    stamp.write_text(digest)


def _run(work: Path, *command: str) -> None:
    try:
        subprocess.run(command, cwd=work, check=True, capture_output=True, text=True)
    except FileNotFoundError as error:
        raise SetupError(f"{command[0]} is not installed: the pages need Node.js and npm") from error
    except subprocess.CalledProcessError as error:
        raise SetupError(f"{command[0]} failed in {work}:\n{error.stderr[-3000:]}") from error
