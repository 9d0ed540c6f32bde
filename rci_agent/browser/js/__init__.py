"""The JavaScript that runs in the page. Its files are modules, so that they can be checked one by one.

Every module in this folder runs in a world of our own, which shares the page's elements but none of its
globals or prototypes. Those in `main/` run among the page's own scripts, and only watch what cannot be seen
from outside. `bridge.js` joins the two. A new file needs no mention anywhere.
"""

import posixpath
import re
from functools import cache
from importlib.resources import files

_IMPORT = re.compile(r'^import [^;]*?"([^"]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:const|class|function\*?) (\w+))", re.MULTILINE)
_EPISODE = "main/miniwob.js"


@cache
def world_script(*, main: bool) -> str:
    """Goes into every frame before the page's own scripts. In our world it defines `__rci`."""
    folder = "main/" if main else ""
    found = sorted(folder + file.name for file in files(__name__).joinpath(folder).iterdir())
    modules = [name for name in found if name.endswith(".js") and name != _EPISODE]
    once = 'if (!Object.hasOwn(window, "__rciReady")) Object.defineProperty(window, "__rciReady", {}),'
    return f"{once} ((IN_MAIN_WORLD) => {{\n{_bundle(modules)}}})({str(main).lower()});"


def episode_script(seed: int) -> str:
    """Starts an episode on a MiniWoB page, in the main world."""
    return f"(() => {{\n{_bundle([_EPISODE])}\nreturn startEpisode({seed});}})()"


def _bundle(modules: list[str]) -> str:
    """Chrome injects only plain scripts. Each module keeps its own scope, and all exports share one."""
    started: set[str] = set()

    def with_imports(module: str) -> str:
        if module in started:
            return ""
        started.add(module)
        source = files(__name__).joinpath(module).read_text("utf-8")
        paths = (posixpath.join(posixpath.dirname(module), path) for path in _IMPORT.findall(source))
        before = "".join(with_imports(posixpath.normpath(path)) for path in paths)
        names, body = ", ".join(_EXPORT.findall(source)), _EXPORT.sub("", _IMPORT.sub("", source))
        return f'{before}const {{ {names} }} = (() => {{"use strict";\n{body}\nreturn {{ {names} }};}})();\n'

    return "".join(map(with_imports, modules))
