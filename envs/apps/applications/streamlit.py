"""An expense desk on Streamlit (React), with a canvas grid and a Quill editor in a frame."""

from pathlib import Path
from random import Random

from ...web.apps import Change, Records, Row
from ...web.judging import Stage
from ...web.words import CITIES, people
from ..assignments import Assignment, JobMaker, assign
from ..contents import downloaded_column, fill_database, offered, paragraphs, some_day
from ..hosting import SERVERS, Application, Instance, read_database

CATEGORIES = ("Hotel", "Meals", "Parking", "Software", "Taxi", "Train")
STATUSES = ("Pending", "Approved", "Rejected")


def _read(folder: Path) -> Records:
    records = read_database(folder)
    records["settings", 1]["notice"] = paragraphs(records["settings", 1]["notice"])
    return records


APPLICATION = Application(
    "streamlit",
    [
        *("streamlit", "run", str(SERVERS / "expenses.py")),
        *("--server.address=127.0.0.1", "--server.port={port}", "--server.headless=true"),
        *("--server.fileWatcherType=none", "--browser.gatherUsageStats=false", "--client.toolbarMode=viewer"),
    ],
    _read,
    one_socket=True,
)


def _start(random: Random, stage: Stage) -> tuple[Instance, list[Row], list[Row]]:
    """Everyone has a claim in each status on each of two projects."""
    staff, projects = people(random, 15), [f"{city} office" for city in random.sample(CITIES, 7)]
    claims = [
        {
            "employee": person.name,
            "project": project,
            "spent_on": some_day(random),
            "amount": random.randrange(500, 40_000) / 100,
            "categories": random.choice(CATEGORIES),
            "receipt": "",
            "status": status,
            "remark": "",
        }
        for person in staff
        for project in random.sample(projects, 2)
        for status in STATUSES
    ]
    budgets = [
        {"project": project, "owner": random.choice(staff).name, "budget": random.randrange(10, 90) * 100}
        for project in projects
    ]
    notice = "<p>Claims are paid monthly.</p>"
    settings = [{"auto_limit": 25, "reminders": 0, "copies": 1, "notice": notice}]
    fill_database(stage, {"claims": claims, "budgets": budgets, "settings": settings})
    return Instance(APPLICATION, stage), claims, budgets


def file_claim(random: Random, stage: Stage) -> Assignment:
    app, claims, budgets = _start(random, stage)
    who, project = random.choice(claims)["employee"], random.choice(budgets)["project"]
    day, amount, kinds = some_day(random), random.randrange(1001, 30_000) / 100, random.sample(CATEGORIES, 2)
    text = f"Paid {amount:.2f} EUR on {day}\n"
    receipt = offered(stage, f"receipt-{random.randrange(1000, 10_000)}.txt", text.encode())
    goal = (
        'File a claim for {{EMPLOYEE}} on the project "{{PROJECT}}": {{AMOUNT}} euros spent on {{DATE}}, '
        "under {{CATEGORY}} and {{OTHER_CATEGORY}}. Attach the receipt {{FILE}}."
    )
    values = {"EMPLOYEE": who, "PROJECT": project, "AMOUNT": f"{amount:.2f}", "DATE": day}
    values |= {"CATEGORY": kinds[0], "OTHER_CATEGORY": kinds[1], "FILE": receipt.name}
    row = {"employee": who, "project": project, "spent_on": day, "amount": amount, "receipt": text}
    row |= {"categories": ", ".join(sorted(kinds)), "status": "Pending", "remark": ""}
    return assign(app, goal, values, [Change("claims", None, row)], expect="filed", offer=[receipt])


def reject_claim(random: Random, stage: Stage) -> Assignment:
    app, claims, _ = _start(random, stage)
    pending = sorted((claim for claim in claims if claim["status"] == "Pending"), key=lambda c: c["employee"])
    claim = random.choice(pending[16:24])  # on the third page
    remark = random.choice(("The receipt is missing", "This was claimed twice", "It is over the daily limit"))
    goal = 'Reject the pending claim of {{EMPLOYEE}} for "{{PROJECT}}", with the remark "{{REMARK}}".'
    values = {"EMPLOYEE": claim["employee"], "PROJECT": claim["project"], "REMARK": remark}
    wanted = [Change("claims", claims.index(claim) + 1, {"status": "Rejected", "remark": remark})]
    return assign(app, goal, values, wanted, expect="Claim rejected")


def edit_budget(random: Random, stage: Stage) -> Assignment:
    app, _, budgets = _start(random, stage)
    row, amount = random.randrange(1, len(budgets)), random.randrange(100, 200) * 100
    goal = 'Raise the budget of "{{PROJECT}}" to {{AMOUNT}} euros.'
    values = {"PROJECT": budgets[row]["project"], "AMOUNT": amount}
    return assign(app, goal, values, [Change("budgets", row + 1, {"budget": amount})], expect="Budgets saved")


def download_report(random: Random, stage: Stage) -> Assignment:
    app, claims, _ = _start(random, stage)
    projects = random.sample(sorted({claim["project"] for claim in claims}), 2)
    status = random.choice(STATUSES)
    matching = {n: c for n, c in enumerate(claims, 1) if c["project"] in projects and c["status"] == status}
    since = sorted(claim["spent_on"] for claim in matching.values())[len(matching) // 2]
    goal = (
        'Download a CSV file of the claims for "{{PROJECT}}" and "{{OTHER_PROJECT}}" that are {{STATUS}} '
        "and were spent on or after {{DATE}}."
    )
    values = {"PROJECT": projects[0], "OTHER_PROJECT": projects[1], "STATUS": status, "DATE": since}
    numbers = sorted(str(number) for number, claim in matching.items() if claim["spent_on"] >= since)
    return assign(
        app, goal, values, ([], numbers), happened=lambda: (app.changes(), downloaded_column(stage, "id"))
    )


def change_policy(random: Random, stage: Stage) -> Assignment:
    app, _, _ = _start(random, stage)
    limit, day = random.randrange(75, 200, 25), random.randrange(4, 21)
    lines = [f"Claims are paid on the {day}th of each month.", f"Ask {people(random, 1)[0].name} for help."]
    goal = (
        "In the settings, let claims of up to {{LIMIT}} euros be approved automatically, and turn reminders "
        'on. Then replace the notice with the two lines "{{LINE}}" and "{{OTHER_LINE}}" and publish it.'
    )
    values = {"LIMIT": limit, "LINE": lines[0], "OTHER_LINE": lines[1]}
    wanted = [Change("settings", 1, {"auto_limit": limit, "reminders": 1, "notice": lines})]
    return assign(app, goal, values, wanted, expect="Notice published")


JOBS: list[JobMaker] = [file_claim, reject_claim, edit_budget, download_report, change_policy]
