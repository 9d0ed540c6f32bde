"""A warehouse on Dash (React), with AG Grid, Mantine and ProseMirror. It reads and writes by POST alike."""

from itertools import product
from pathlib import Path
from random import Random

from ...web.apps import Change, Records, Row
from ...web.judging import Stage
from ...web.words import CITIES, GOODS, people
from ..assignments import Assignment, JobMaker, assign
from ..contents import downloaded_column, fill_database, offered, paragraphs, some_day
from ..hosting import Application, Instance, read_database

KINDS = ("Brass", "Compact", "Folding", "Heavy", "Light", "Oak", "Pocket", "Steel", "Travel", "Wide")
FREIGHTS = ("Road", "Rail", "Sea")


def _read(folder: Path) -> Records:
    records = read_database(folder)
    for (table, _), row in records.items():
        if table == "products":
            row["description"] = paragraphs(row["description"])
    return records


APPLICATION = Application("dash", ["warehouse", "{port}"], _read)


def _start(random: Random, stage: Stage) -> tuple[Instance, list[Row], list[Row]]:
    suppliers = [f"{city} Tools" for city in random.sample(CITIES, 8)]
    names = random.sample([f"{kind} {good}" for kind, good in product(KINDS, GOODS)], 96)
    products: list[Row] = [
        {
            "sku": f"W-{sku}",
            "name": name,
            "supplier": suppliers[n % len(suppliers)],
            "price": random.randrange(300, 9000) / 100,
            "stock": random.randrange(200),
            "description": f"<p>A <strong>{name.lower()}</strong> for daily use.</p>",
        }
        for n, (sku, name) in enumerate(zip(random.sample(range(1000, 10_000), 96), names, strict=True))
    ]
    orders = [
        {
            "supplier": item["supplier"],
            "items": item["name"],
            "pallets": random.randrange(1, 11),
            "arrival": some_day(random),
            "freight": random.choice(FREIGHTS),
        }
        for item in products * 2
    ]
    deliveries = [{"dock": "Dock A", "receiver": people(random, 1)[0].name}]
    fill_database(stage, {"products": products, "orders": orders, "deliveries": deliveries})
    return Instance(APPLICATION, stage), products, orders


def change_price(random: Random, stage: Stage) -> Assignment:
    app, products, _ = _start(random, stage)
    row, price, stock = (
        random.randrange(40, 96),
        random.randrange(9001, 20_000) / 100,
        random.randrange(200, 400),
    )
    goal = 'Set the price of "{{PRODUCT}}" to {{PRICE}} and its stock to {{STOCK}}.'
    values = {"PRODUCT": products[row]["name"], "PRICE": f"{price:.2f}", "STOCK": stock}
    wanted = [Change("products", row + 1, {"price": price, "stock": stock})]
    return assign(app, goal, values, wanted, expect="Products saved")


def place_order(random: Random, stage: Stage) -> Assignment:
    app, products, _ = _start(random, stage)
    supplier = random.choice(products)["supplier"]
    items = random.sample([item["name"] for item in products if item["supplier"] == supplier], 2)
    pallets, day = random.randrange(2, 10), f"2025-07-{random.randrange(10, 29)}"
    freight = random.choice(FREIGHTS[1:])
    goal = (
        'Order {{PALLETS}} pallets of "{{ITEM}}" and "{{OTHER_ITEM}}" from {{SUPPLIER}}, as one order, '
        "to arrive on {{DATE}} by {{FREIGHT}}."
    )
    values = {"PALLETS": pallets, "ITEM": items[0], "OTHER_ITEM": items[1], "SUPPLIER": supplier}
    values |= {"DATE": day, "FREIGHT": freight}
    row = {"supplier": supplier, "items": ", ".join(sorted(items)), "pallets": pallets, "arrival": day}
    return assign(
        app, goal, values, [Change("orders", None, row | {"freight": freight})], expect="Order placed"
    )


def extend_description(random: Random, stage: Stage) -> Assignment:
    app, products, _ = _start(random, stage)
    row, line = random.randrange(len(products)), f"It is guaranteed for {random.randrange(2, 12)} years."
    goal = (
        'In the catalogue, add the paragraph "{{LINE}}" to the end of the description of "{{PRODUCT}}". '
        "Keep what is there as it is."
    )
    wanted = [Change("products", row + 1, {"description": [*paragraphs(products[row]["description"]), line]})]
    values = {"LINE": line, "PRODUCT": products[row]["name"]}
    return assign(app, goal, values, wanted, expect="Description saved")


def book_delivery(random: Random, stage: Stage) -> Assignment:
    app, products, _ = _start(random, stage)
    counts = {row: random.randrange(5, 60) for row in sorted(random.sample(range(len(products)), 3))}
    text = "sku,count\n" + "".join(f"{products[row]['sku']},{count}\n" for row, count in counts.items())
    note = offered(stage, f"delivery-{random.randrange(100, 1000)}.csv", text.encode())
    dock, receiver = f"Dock {random.choice('BCDE')}", people(random, 1)[0].name
    goal = "Book the delivery in the note {{FILE}}. {{RECEIVER}} received it at {{DOCK}}."
    wanted = [Change("deliveries", None, {"dock": dock, "receiver": receiver})]
    wanted += [
        Change("products", row + 1, {"stock": products[row]["stock"] + n}) for row, n in counts.items()
    ]
    values = {"FILE": note.name, "RECEIVER": receiver, "DOCK": dock}
    return assign(app, goal, values, wanted, expect="Delivery booked", offer=[note])


def export_orders(random: Random, stage: Stage) -> Assignment:
    app, _, orders = _start(random, stage)
    month, left_out = random.randrange(2, 9), random.choice(FREIGHTS)
    start, end = (f"2025-{n:02}-{random.randrange(10, 29)}" for n in (month, month + 3))
    goal = (
        "Export the orders that arrive from {{START}} to {{END}}, leaving out those that go by {{FREIGHT}}."
    )
    numbers = sorted(
        str(number)
        for number, order in enumerate(orders, 1)
        if start <= order["arrival"] <= end and order["freight"] != left_out
    )
    values = {"START": start, "END": end, "FREIGHT": left_out}
    return assign(
        app, goal, values, ([], numbers), happened=lambda: (app.changes(), downloaded_column(stage, "id"))
    )


JOBS: list[JobMaker] = [change_price, place_order, extend_description, book_delivery, export_orders]
