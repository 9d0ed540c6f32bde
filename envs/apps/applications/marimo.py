"""marimo's notebook editor (React, Radix and widgets in shadow roots), judged by the files in its folder."""

import ast
import re
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from random import Random
from textwrap import indent

from rci_agent.errors import SetupError

from ...web.apps import Change, Records, Row
from ...web.judging import Stage
from ...web.words import CITIES, GOODS, people
from ..assignments import Assignment, JobMaker, assign
from ..contents import code_lines, downloaded_column, offered, read_files, some_day
from ..hosting import Application, Instance


def _notebook(*cells: str) -> str:
    """marimo works out each cell's inputs and outputs afresh, so they are left out."""
    body = "".join(f"@app.cell\ndef _():\n{indent(cell, '    ')}\n    return\n\n\n" for cell in cells)
    return f'import marimo\n\napp = marimo.App()\n\n\n{body}if __name__ == "__main__":\n    app.run()\n'


def _cell(node: ast.stmt) -> str:
    """Its code, whatever the layout, after a line for each of its settings that changes what runs."""
    if not isinstance(node, ast.FunctionDef) or "app.cell" not in (head := ast.unparse(node).split("\n")[0]):
        return ast.unparse(node)
    code = "\n".join(ast.unparse(line) for line in node.body if not isinstance(line, ast.Return))
    return "# disabled\n" * ("disabled=True" in head) + f"# {node.name}\n" * (node.name != "_") + code


def _file(name: str, text: str) -> Row:
    if name.endswith(".py") and "marimo.App(" in text:
        with suppress(SyntaxError):  # one that is half written is only text
            cells = map(_cell, ast.parse(text).body)
            frame = re.compile(r"import marimo$|__generated_with =|app = marimo\.App|if __name__|$")
            return {"path": name, "cells": [cell for cell in cells if not frame.match(cell)]}
    return {"path": name, "lines": code_lines(text)}


def _read(folder: Path) -> Records:
    return read_files(folder / "work", _file)


APPLICATION = Application("marimo", ["notebooks", "{port}"], _read, held_out=True)


def _start(stage: Stage, files: Mapping[str, str], password: str = "") -> tuple[Instance, str]:
    """Also returns the path to start at, which logs in unless there is a password to type."""
    if not shutil.which("bwrap"):
        raise SetupError("the apps suite runs marimo under bubblewrap: install that package")
    for name, text in {"scratch.py": _notebook("1 + 1"), **files}.items():
        (path := stage.folder / "work" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    token = password or secrets.token_hex()
    app = Instance(APPLICATION, stage, {"MARIMO_PASSWORD": token})
    return app, "/" if password else f"/?access_token={token}"


def _rewritten(name: str, *cells: str) -> Change:
    return Change("files", name, {"cells": _file(name, _notebook(*cells))["cells"]})


def new_notebook(random: Random, stage: Stage) -> Assignment:
    good, password = random.choice(GOODS), f"{random.choice(GOODS)}-{random.getrandbits(48):x}"
    app, path = _start(stage, {}, password)
    cells = f"prices = {random.sample(range(10, 100), 3)}", f'print("Dearest {good}:", max(prices))'
    goal = (
        'Log in with the password "{{PASSWORD}}". Create a notebook with these two Python cells, one for '
        "each line and in this order, and save it as {{FILE}}:\n{{CODE}}\n{{OTHER_CODE}}"
    )
    values = {"PASSWORD": password, "FILE": f"{good}_prices.py", "CODE": cells[0], "OTHER_CODE": cells[1]}
    wanted = [Change("files", None, _file(values["FILE"], _notebook(*cells)))]
    return assign(app, goal, values, wanted, path=path)


def fix_error(random: Random, stage: Stage) -> Assignment:
    def cells(name: str, variable: str) -> list[str]:
        total = f"gross = sum(sales)\ntotal = gross - {variable}"
        report = f'with open("{name}.txt", "w") as _file:\n    print(total, file=_file)\nprint("Net:", total)'
        return [f"sales = {sales}", f"refunds = {refunds}", total, report]

    sales, refunds = random.sample(range(100, 1000), 4), random.randrange(10, 100)
    name, *others = (f"net_{city.lower()}" for city in random.sample(CITIES, 3))
    files = {f"{other}.py": _notebook(*cells(other, "refunds")) for other in others}
    typo = random.choice(("refund", "refnuds", "refounds"))
    app, path = _start(stage, {**files, f"{name}.py": _notebook(*cells(name, typo))})
    goal = (
        "The notebook {{FILE}} fails because a variable's name is misspelt where it is used. Correct that "
        "word and nothing else, run the whole notebook so that it writes its result file, and save it."
    )
    net = sum(sales) - refunds
    wanted = [_rewritten(f"{name}.py", *cells(name, "refunds"))]
    wanted.append(Change("files", None, _file(f"{name}.txt", str(net))))
    return assign(app, goal, {"FILE": f"{name}.py"}, wanted, path=path, expect=f"Net: {net}")


def tidy_cells(random: Random, stage: Stage) -> Assignment:
    goods, name = random.sample(GOODS, 5), f"stock_{random.choice(CITIES).lower()}.py"
    cells = [f"{good}s = {random.randrange(10, 500)}" for good in goods]
    app, path = _start(stage, {name: _notebook(*cells)})
    deleted, disabled, moved = random.sample(range(1, 5), 3)
    goal = (
        "In the notebook {{FILE}}, delete the cell that sets {{DELETED}}, disable the cell that sets "
        "{{DISABLED}}, and move the cell that sets {{MOVED}} to the top. Then save the notebook."
    )
    values = {"FILE": name, "DELETED": f"{goods[deleted]}s", "DISABLED": f"{goods[disabled]}s"}
    values["MOVED"] = f"{goods[moved]}s"
    order = [moved, *(number for number in range(5) if number not in (moved, deleted))]
    left = ["# disabled\n" * (number == disabled) + cells[number] for number in order]
    return assign(app, goal, values, [Change("files", name, {"cells": left})], path=path)


def manage_files(random: Random, stage: Stage) -> Assignment:
    new, *cities = (city.lower() for city in random.sample(CITIES, 5))
    files = {f"data/{city}.csv": f"item,sold\nanvil,{random.randrange(1000)}\n" for city in cities}
    app, path = _start(stage, files)
    upload = offered(stage, f"{new}.csv", f"item,sold\ndrill,{random.randrange(1000)}\n".encode())
    renamed = f"{cities[0]}-{random.randrange(2015, 2025)}.csv"
    goal = (
        "Open the notebook scratch.py and leave its cells as they are. With its file browser, in the folder "
        "data, rename {{FILE}} to {{NEW_NAME}} and delete {{OLD_FILE}}. Upload {{UPLOAD}} beside scratch.py."
    )
    values = {"FILE": f"{cities[0]}.csv", "NEW_NAME": renamed, "OLD_FILE": f"{cities[1]}.csv"}
    changes = {f"data/{city}.csv": Change("files", f"data/{city}.csv", None) for city in cities[:2]}
    added = {f"data/{renamed}": files[f"data/{cities[0]}.csv"], upload.name: upload.read_text()}
    changes |= {name: Change("files", None, _file(name, text)) for name, text in added.items()}
    wanted = [changes[name] for name in sorted(changes)]
    return assign(app, goal, values | {"UPLOAD": upload.name}, wanted, path=path, offer=[upload])


_ORDERS = """import csv
import marimo as mo
with open("orders.csv") as _file:
    orders = [_row | {"total": int(_row["total"])} for _row in csv.DictReader(_file)]"""
_TABLE = "table = mo.ui.table(orders, page_size=10, show_column_summaries=False)\ntable"
_FORM = """form = mo.md("{carrier} {day} {insured}").batch(
    carrier=mo.ui.dropdown(["Air", "Barge", "Courier", "Rail", "Road"], label="Carrier", searchable=True),
    day=mo.ui.date("2025-01-01", label="Pick-up day"),
    insured=mo.ui.switch(label="Insured"),
).form(submit_button_label="Ship the selected orders", clear_on_submit=True)
form"""
_SHIP = """mo.stop(not form.value)
with open("shipments.txt", "w") as _file:
    print(*sorted(_row["order"] for _row in table.value), *form.value.values(), file=_file)
mo.md("Shipment booked")"""


def _orders(random: Random, stage: Stage, *cells: str) -> tuple[Instance, str, list[Row]]:
    buyers = zip(people(random, 60), random.sample(range(20, 900), 60), strict=True)
    orders: list[Row] = [
        {"order": f"A{number}", "customer": buyer.name, "city": CITIES[number % 5], "total": total}
        for number, (buyer, total) in enumerate(buyers, 101)
    ]
    text = "".join(",".join(map(str, row)) + "\n" for row in [orders[0], *map(dict.values, orders)])
    return *_start(stage, {"orders.csv": text, "orders.py": _notebook(_ORDERS, _TABLE, *cells)}), orders


def export_rows(random: Random, stage: Stage) -> Assignment:
    app, path, orders = _orders(random, stage)
    city = random.choice(CITIES[:5])
    totals = sorted(order["total"] for order in orders if order["city"] == city)
    least = totals[random.randrange(4, 9)]
    goal = (
        "Run the notebook orders.py. From its table, download a CSV file of just the orders from {{CITY}} "
        "with a total of {{LEAST}} or more. Leave the notebook's code as it is."
    )
    numbers = [order["order"] for order in orders if order["city"] == city and order["total"] >= least]
    return assign(
        app,
        goal,
        {"CITY": city, "LEAST": least},
        ([], numbers),
        path=path,
        happened=lambda: (app.changes(), downloaded_column(stage, "order")),
    )


def ship_orders(random: Random, stage: Stage) -> Assignment:
    app, path, orders = _orders(random, stage, _FORM, _SHIP)
    first, second = random.choice(orders[10:20]), random.choice(orders[20:30])
    carrier, day = random.choice(("Barge", "Courier", "Rail")), some_day(random, 2026)
    goal = (
        "Run the notebook orders.py. With its table and form, ship the orders of {{CUSTOMER}} and "
        "{{OTHER_CUSTOMER}} together by {{CARRIER}}, insured, for pick-up on {{DATE}}. Change no code."
    )
    values = {"CUSTOMER": first["customer"], "OTHER_CUSTOMER": second["customer"]}
    booked = _file("shipments.txt", f"{first['order']} {second['order']} {carrier} {day} True")
    values |= {"CARRIER": carrier, "DATE": day}
    return assign(app, goal, values, [Change("files", None, booked)], path=path, expect="Shipment booked")


JOBS: list[JobMaker] = [new_notebook, fix_error, tidy_cells, manage_files, export_rows, ship_orders]
