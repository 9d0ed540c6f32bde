"""Chores in Datasette, judged by every row of its database and by the files that were downloaded."""

import csv
from random import Random

from .apps import App, Change, Database, Row
from .judging import Maker, Puzzle, Stage
from .words import CITIES, GOODS, people

SCHEMA = """
create table products (id integer primary key, name text, price real, stock integer);
create table orders (id integer primary key, reference text, customer text, city text, status text);
"""
ORDERS = 300
STATUSES = ("new", "paid", "shipped")


def _start(random: Random, stage: Stage) -> tuple[App, list[Row]]:
    database = Database(stage.folder / "shop.db")
    database.create(SCHEMA)
    products = [{"name": g, "price": random.randint(5, 90), "stock": random.randint(0, 40)} for g in GOODS]
    database.insert("products", products)
    customers = people(random, 60)
    orders = [
        {
            "id": number,
            "reference": f"R-{reference}",
            "customer": random.choice(customers).name,
            "city": random.choice(CITIES),
            "status": random.choice(STATUSES),
        }
        for number, reference in enumerate(random.sample(range(10_000, 100_000), ORDERS), 1)
    ]
    database.insert("orders", orders)
    return App("datasette", stage, database), orders


def datasette_add_product(random: Random, stage: Stage) -> Puzzle:
    app, _ = _start(random, stage)
    name, price, stock = f"brass {random.choice(GOODS)}", random.randint(5, 90) + 0.75, random.randint(2, 40)
    goal = f'Add the product "{name}" to the shop, at a price of {price} and with {stock} in stock.'
    wanted = [Change("products", None, {"name": name, "price": price, "stock": stock})]
    return Puzzle(f"{app.url}/", goal, app.changes, wanted)


def datasette_cancel_order(random: Random, stage: Stage) -> Puzzle:
    app, orders = _start(random, stage)
    order = random.choice(orders[100:])  # not on the table's first page
    goal = f'Set the status of the order with the reference "{order["reference"]}" to "cancelled".'
    return Puzzle(f"{app.url}/", goal, app.changes, [Change("orders", order["id"], {"status": "cancelled"})])


def datasette_export_csv(random: Random, stage: Stage) -> Puzzle:
    app, orders = _start(random, stage)
    sample = random.choice(orders)
    city, status = sample["city"], sample["status"]

    def happened() -> object:
        texts = [file.read_text("utf-8", errors="replace") for file in stage.downloads.glob("*.csv")]
        tables = [list(csv.reader(text.splitlines())) for text in texts]
        return app.changes(), [table[:1] + sorted(table[1:]) for table in tables]

    rows = [[*map(str, o.values())] for o in orders if (o["city"], o["status"]) == (city, status)]
    goal = (
        f'Download one CSV file, with all columns, of just the orders whose city is "{city}" and whose '
        f'status is "{status}". It must be saved as a file, not only shown.'
    )
    return Puzzle(f"{app.url}/", goal, happened, ([], [[list(sample), *sorted(rows)]]))


MAKERS: list[Maker] = [datasette_add_product, datasette_cancel_order, datasette_export_csv]
