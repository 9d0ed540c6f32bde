"""Writes joined pages from the task pages of the installed miniwob package."""

import json
import posixpath
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from bs4 import BeautifulSoup
from miniwob.selenium_instance import HTML_DIR

from joined_tasks.pool import SIZES, draw
from joined_tasks.wording import frame

FORMS = ("in-order", "out-of-order")
SHUFFLED_SHARE = 1 / 4
_HERE = Path(__file__).parent
# The page has one core.js. The other file restarts jQuery UI's ids, which two parts would then share.
_LEFT_OUT = ("core.css", "core.js", "jquery-ui-hacks.js")


@dataclass(frozen=True)
class Joining:
    tasks: list[str]  # in the order of doing
    places: list[int]  # the tasks' numbers, in the order of the page
    frames: dict[str, str]  # by form


def plan(seed: int, number: int) -> Joining:
    """Sizes take turns, so that a few pages cover them all. A page is the same whatever the count."""
    random = Random(f"{seed} {number}")
    size = SIZES[number % len(SIZES)]
    tasks, places = draw(random, size), list(range(size))
    if random.random() < SHUFFLED_SHARE:
        while places == sorted(places):
            random.shuffle(places)
    return Joining(tasks, places, {form: frame(random, size, in_order=form == "in-order") for form in FORMS})


def write(seed: int, count: int, out: Path) -> list[Path]:
    paths = []
    for number in range(count):
        joining = plan(seed, number)
        layout = "" if joining.places == sorted(joining.places) else "-shuffled"
        for form in FORMS:
            # `rci bench` names a task after its file alone, so the form is in the name too.
            name = f"{number:03}-{form}-{len(joining.tasks)}{layout}_{'_'.join(joining.tasks)}.html"
            paths.append(out / form / name)
            paths[-1].parent.mkdir(parents=True, exist_ok=True)
            paths[-1].write_text(page(joining, form), encoding="utf-8")
    return paths


def page(joining: Joining, form: str) -> str:
    sources = [_source(task) for task in joining.tasks]
    libraries = dict.fromkeys(library for source in sources for library in source["libraries"])
    setup = {"sources": sources, "places": joining.places, "frame": joining.frames[form]}
    data = json.dumps(setup).replace("<", "\\u003c")
    scripts = [f'<script src="{library}"></script>' for library in libraries]
    for name in ("goal.js", "parts.js"):
        scripts.append(f"<script>\n{(_HERE / name).read_text(encoding='utf-8')}</script>")
    scripts.append(f"<script>joinTasks({data});</script>")
    return (_HERE / "page.html").read_text(encoding="utf-8").replace("<!-- scripts -->", "\n".join(scripts))


@cache
def _source(task: str) -> dict[str, Any]:
    soup = BeautifulSoup((HTML_DIR / "miniwob" / f"{task}.html").read_text(encoding="utf-8"), "html.parser")
    styles = [
        tag.string if tag.name == "style" else _stylesheet(tag["href"])
        for tag in soup.select("style, link[rel=stylesheet]")
        if not tag.get("href", "").endswith(_LEFT_OUT)
    ]
    return {
        "task": task,
        "libraries": [tag["src"] for tag in soup.select("script[src]") if not tag["src"].endswith(_LEFT_OUT)],
        "style": "\n".join(filter(None, styles)),
        "markup": str(soup.select_one("#wrap")),
        "script": "\n".join(tag.string for tag in soup.select("script:not([src])")),
    }


def _stylesheet(href: str) -> str:
    """Its text, which a part can keep to itself, with the pictures' addresses mended."""
    text = (HTML_DIR / "miniwob" / href).read_text(encoding="utf-8")
    return re.sub(r"""url\((["']?+)(?!data:)""", rf"url(\1{posixpath.dirname(href)}/", text)
