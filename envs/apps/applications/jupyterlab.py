"""JupyterLab (Lumino and CodeMirror 6), judged by the files in its folder."""

import json
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from random import Random

from rci_agent.errors import SetupError

from ...web.apps import Change, Records, Row
from ...web.judging import Stage
from ...web.words import CITIES, GOODS
from ..assignments import Assignment, JobMaker, assign
from ..contents import code_lines, last_download, offered, read_files
from ..hosting import Application, Instance


def _file(name: str, text: str) -> Row:
    """A notebook is its cells and what they printed."""
    if name.endswith(".ipynb"):
        with suppress(ValueError, LookupError, TypeError):  # one that is spoilt or half written is only text
            cells = [("".join(cell["source"]).strip(), _printed(cell)) for cell in json.loads(text)["cells"]]
            return {"path": name, "cells": [cell for cell in cells if any(cell)]}
    return {"path": name, "lines": code_lines(text)}


def _printed(cell: Row) -> str:
    return "".join("".join(output.get("text", ())) for output in cell.get("outputs", ()))


def _read(folder: Path) -> Records:
    return read_files(folder / "work", _file)


APPLICATION = Application("jupyterlab", ["lab", "{port}"], _read)


def _sales(random: Random) -> str:
    return "item,sold\n" + "".join(f"{good},{random.randrange(100)}\n" for good in random.sample(GOODS, 5))


def _start(stage: Stage, files: Mapping[str, str], password: str = "") -> tuple[Instance, str]:
    """Also returns the path to start at, which logs in unless there is a password to type."""
    if not shutil.which("bwrap"):
        raise SetupError("the apps suite runs JupyterLab's kernel under bubblewrap: install that package")
    for name, text in {"README.md": "# Sales analysis\n", **files}.items():
        (path := stage.folder / "work" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    token = password or secrets.token_hex()
    variables = {"JUPYTER_TOKEN": token, "JUPYTER_RUNTIME_DIR": str(stage.folder / "run")}
    variables["JUPYTER_PREFER_ENV_PATH"] = "0"  # so that the confined kernel hides the installed one
    return Instance(APPLICATION, stage, variables), "/lab" if password else f"/lab?token={token}"


def write_module(random: Random, stage: Stage) -> Assignment:
    good, least = random.choice(GOODS), random.randrange(10, 100)
    password, name = f"{random.choice(GOODS)}-{random.getrandbits(48):x}", f"{good}_price.py"
    app, path = _start(stage, {"prices.csv": _sales(random)}, password)
    code = (
        f'def price(count):\n    """What {good}s cost."""\n'
        f"    if count >= {least}:\n        return count * 4\n\n    return count * 5"
    )
    goal = (
        'Log in with the password "{{PASSWORD}}". Create the file {{FILE}} with exactly this code:\n{{CODE}}'
    )
    values = {"PASSWORD": password, "FILE": name, "CODE": code}
    return assign(app, goal, values, [Change("files", None, _file(name, code))], path=path)


def _notebook(cells: list[tuple[str, str]]) -> str:
    def cell(number: int, source: str, printed: str) -> Row:
        outputs = [{"output_type": "stream", "name": "stdout", "text": [printed]}] if printed else []
        fixed: Row = {"cell_type": "code", "metadata": {}, "execution_count": number}
        return fixed | {"id": f"cell-{number}", "source": [source], "outputs": outputs}

    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    listed = [cell(number, *each) for number, each in enumerate(cells, 1)]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": kernel, "cells": listed})


def rerun_notebook(random: Random, stage: Stage) -> Assignment:
    def cells(rate: int) -> list[tuple[str, str]]:
        total = 'print("Total:", sum(sales) * (100 + tax_percent) // 100)'
        printed = f"Total: {sum(sales) * (100 + rate) // 100}\n"
        return [(f"tax_percent = {rate}", ""), (f"sales = {sales}", ""), (total, printed)]

    sales, rate = random.sample(range(100, 1000), 4), random.randrange(11, 28)
    names = [f"{city.lower()}.ipynb" for city in random.sample(CITIES, 3)]
    app, path = _start(stage, {f"forecasts/{name}": _notebook(cells(10)) for name in names})
    goal = (
        "In the notebook forecasts/{{FILE}}, set the tax to {{RATE}} percent, run all its cells and save it."
    )
    wanted = [Change("files", f"forecasts/{names[0]}", {"cells": cells(rate)})]
    return assign(
        app, goal, {"FILE": names[0], "RATE": rate}, wanted, path=path, expect=cells(rate)[2][1].strip()
    )


def archive_files(random: Random, stage: Stage) -> Assignment:
    files = {f"sales-{city.lower()}.csv": _sales(random) for city in random.sample(CITIES, 6)}
    app, path = _start(stage, files)
    *moved, deleted = random.sample(sorted(files), 3)
    folder = f"archive-{random.randrange(2015, 2025)}"
    goal = "Move {{FILE}} and {{OTHER_FILE}} into a new folder called {{FOLDER}}, and delete {{OLD_FILE}}."
    values = {"FILE": moved[0], "OTHER_FILE": moved[1], "FOLDER": folder, "OLD_FILE": deleted}
    wanted = [Change("files", None, {"path": folder})]
    wanted += [Change("files", None, _file(f"{folder}/{name}", files[name])) for name in sorted(moved)]
    wanted += [Change("files", name, None) for name in sorted([*moved, deleted])]
    return assign(app, goal, values, wanted, path=path)


def swap_data(random: Random, stage: Stage) -> Assignment:
    new, *cities = (city.lower() for city in random.sample(CITIES, 5))
    files = {f"data/{kind}/{city}.csv": _sales(random) for kind in ("raw", "clean") for city in cities}
    app, path = _start(stage, files)
    upload = offered(stage, f"{new}.csv", _sales(random).encode())
    goal = "Upload {{FILE}} into the folder data/raw, and download {{OTHER_FILE}} from data/clean."
    values = {"FILE": upload.name, "OTHER_FILE": f"{cities[0]}.csv"}
    added = Change("files", None, _file(f"data/raw/{upload.name}", upload.read_text()))
    wanted = [added], files[f"data/clean/{cities[0]}.csv"]
    return assign(
        app,
        goal,
        values,
        wanted,
        path=path,
        offer=[upload],
        happened=lambda: (app.changes(), last_download(stage)),
    )


JOBS: list[JobMaker] = [write_module, rerun_notebook, archive_files, swap_data]
