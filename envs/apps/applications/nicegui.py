"""A help desk on NiceGUI (Vue and Quasar), with a paged table, a tree, a board and CodeMirror 6."""

from pathlib import Path
from random import Random

from ...web.apps import Change, Records, Row
from ...web.judging import Stage
from ...web.words import CITIES, GOODS, people
from ..assignments import Assignment, JobMaker, assign
from ..contents import fill_database, paragraphs, some_day
from ..hosting import Application, Instance, read_database

SIGNED_IN = "/signed-in"
TROUBLES = ("arrived broken", "is missing", "was billed twice", "has the wrong size")
STAGES = ("Planned", "Doing", "Testing", "Shipped")
FEATURES = (
    "Dark mode",
    "Bulk export",
    "Saved views",
    "Audit log",
    "Webhooks",
    "Spam filter",
    "Macros",
    "Tags",
)


def _read(folder: Path) -> Records:
    records = read_database(folder)
    for (table, _), row in records.items():
        if table == "tickets":
            row["details"] = paragraphs(row["details"])
        elif table == "routing":
            row["rules"] = [line.rstrip() for line in row["rules"].rstrip().splitlines()]
    return records


APPLICATION = Application("nicegui", ["helpdesk", "{port}"], _read, one_socket=True)


def _rules(queues: list[tuple[str, str, int]]) -> str:
    entries = (f"  - match: {word}\n    team: {team}\n    hours: {hours}\n" for word, team, hours in queues)
    return f"queues:\n{''.join(entries)}\nfallback: Front desk\n"


def _start(
    random: Random, stage: Stage, rules: str = "queues: []\n"
) -> tuple[Instance, dict[str, list[Row]]]:
    """Every customer has two open tickets and two that are waiting."""
    tickets = [
        {
            "subject": f"The {random.choice(GOODS)} {random.choice(TROUBLES)}",
            "customer": person.name,
            "priority": random.choice(("Low", "Normal", "Urgent")),
            "due": some_day(random),
            "details": "",
            "status": status,
            "resolution": "",
        }
        for person in people(random, 24)
        for status in ("Open", "Waiting") * 2
    ]
    random.shuffle(tickets)
    titles = random.sample(FEATURES, len(FEATURES))
    tables: dict[str, list[Row]] = {
        "accounts": [
            {"name": "agent", "password": f"{random.choice(GOODS)}-{random.randrange(10**5, 10**6)}"}
        ],
        "tickets": tickets,
        "cards": [{"title": title, "stage": STAGES[n % 3]} for n, title in enumerate(titles)],
        "teams": [
            {"name": f"{city} team", "rights": "Close tickets, Merge tickets, Read tickets", "on_call": 0}
            for city in random.sample(CITIES, 6)
        ],
        "routing": [{"rules": rules}],
    }
    fill_database(stage, tables)
    return Instance(APPLICATION, stage), tables


def open_ticket(random: Random, stage: Stage) -> Assignment:
    app, tables = _start(random, stage)
    customer, good = random.choice(tables["tickets"])["customer"], random.choice(GOODS)
    subject, due = f"Replace the {good}", f"2025-07-{random.randrange(10, 29)}"
    lines = [f"Order {random.randrange(1000, 10_000)} came without its {good}.", "Call before noon."]
    goal = (
        'Log in as "agent" with the password "{{PASSWORD}}". Open an urgent ticket "{{SUBJECT}}" for '
        '{{CUSTOMER}}, due on {{DATE}}. Its details are the two lines "{{LINE}}" and "{{OTHER_LINE}}"'
    )
    values = {"PASSWORD": tables["accounts"][0]["password"], "SUBJECT": subject, "CUSTOMER": customer}
    values |= {"DATE": due, "LINE": lines[0], "OTHER_LINE": lines[1]}
    row = {"subject": subject, "customer": customer, "priority": "Urgent", "due": due, "details": lines}
    wanted = [Change("tickets", None, row | {"status": "Open", "resolution": ""})]
    return assign(app, goal, values, wanted, expect="Ticket created")


def close_tickets(random: Random, stage: Stage) -> Assignment:
    app, tables = _start(random, stage)
    customer = random.choice(tables["tickets"])["customer"]
    resolution = random.choice(("Duplicate", "No reply", "Withdrawn"))
    goal = 'Close the Waiting tickets of {{CUSTOMER}}, with the resolution "{{RESOLUTION}}".'
    wanted = [
        Change("tickets", number, {"status": "Closed", "resolution": resolution})
        for number, ticket in enumerate(tables["tickets"], 1)
        if (ticket["customer"], ticket["status"]) == (customer, "Waiting")
    ]
    values = {"CUSTOMER": customer, "RESOLUTION": resolution}
    return assign(app, goal, values, wanted, path=SIGNED_IN, expect="Closed 2 tickets")


def update_board(random: Random, stage: Stage) -> Assignment:
    app, tables = _start(random, stage)
    shipped, also_shipped, dropped = random.sample(range(len(FEATURES)), 3)
    started = random.choice(
        [n for n in range(len(FEATURES)) if n % 3 != 1 and n not in (shipped, also_shipped, dropped)]
    )
    goal = (
        'On the board, move "{{CARD}}" and "{{OTHER_CARD}}" to Shipped and "{{STARTED}}" to Doing, '
        'and delete the card "{{DROPPED}}".'
    )
    named = {"CARD": shipped, "OTHER_CARD": also_shipped, "STARTED": started, "DROPPED": dropped}
    values = {name: tables["cards"][n]["title"] for name, n in named.items()}
    moves = {shipped: "Shipped", also_shipped: "Shipped", started: "Doing", dropped: ""}
    wanted = [Change("cards", n + 1, {"stage": to} if to else None) for n, to in sorted(moves.items())]
    return assign(app, goal, values, wanted, path=SIGNED_IN)


def grant_rights(random: Random, stage: Stage) -> Assignment:
    app, tables = _start(random, stage)
    team, right = random.randrange(6), random.choice(("Read customers", "Edit customers", "Export customers"))
    goal = 'Put the {{TEAM}} on call, give it the permission "{{RIGHT}}", and take away "Merge tickets".'
    rights = ", ".join(sorted(["Close tickets", "Read tickets", right]))
    wanted = [Change("teams", team + 1, {"rights": rights, "on_call": 1})]
    values = {"TEAM": tables["teams"][team]["name"], "RIGHT": right}
    return assign(app, goal, values, wanted, path=SIGNED_IN, expect="Team saved")


def edit_rules(random: Random, stage: Stage) -> Assignment:
    words = random.sample(("refund", "invoice", "delivery", "password", "warranty"), 4)
    *queues, new = [(word, random.choice(CITIES), random.randrange(2, 49)) for word in words]
    app, tables = _start(random, stage, _rules(queues))
    goal = (
        'Log in as "agent" with the password "{{PASSWORD}}". Add a last queue to the routing rules, written '
        'like the others: it matches "{{WORD}}" and goes to the team {{TEAM}} with {{HOURS}} hours. '
        "Put the rules live."
    )
    wanted = [Change("routing", 1, {"rules": _rules([*queues, new]).splitlines()})]
    values = dict(zip(("WORD", "TEAM", "HOURS"), new, strict=True))
    values["PASSWORD"] = tables["accounts"][0]["password"]
    return assign(app, goal, values, wanted, expect="Rules are live")


JOBS: list[JobMaker] = [open_ticket, close_tickets, update_board, grant_rights, edit_rules]
