"""A model studio on Gradio (Svelte), with a chat, a gallery, a grid and a Monaco editor."""

from pathlib import Path
from random import Random

from ...web.apps import Change, Records, Row
from ...web.judging import Stage
from ...web.words import CITIES, GOODS, people
from ..assignments import Assignment, JobMaker, assign
from ..contents import code_lines, downloaded_column, fill_database, offered, some_day
from ..hosting import Application, Instance, read_database

MODELS = ("atlas-base", "atlas-large", "atlas-mini", "atlas-small")
TAGS = ("blurred", "cropped", "dark", "duplicate", "indoor", "outdoor")
SPLITS = ("test", "train", "validation")


def _read(folder: Path) -> Records:
    records = read_database(folder)
    for (table, _), row in records.items():
        if table == "scorers":
            row["code"] = code_lines(row["code"])
    return records


APPLICATION = Application("gradio", ["studio", "{port}"], _read, held_out=True)


def _start(random: Random, stage: Stage, password: str = "") -> tuple[Instance, dict[str, list[Row]]]:
    teams = sorted(f"{city} {field}" for city in CITIES for field in ("speech", "text", "vision"))
    model: Row = {"name": "atlas-base", "task": "Text", "licence": "MIT", "languages": "English"}
    tables: dict[str, list[Row]] = {
        "models": [model | {"released": some_day(random, 2024), "card": "", "threshold": 0.5, "public": 1}],
        "quotas": [
            {"team": team, "lead": lead.name, "gpu_hours": random.randrange(10, 90) * 10, "active": 1}
            for team, lead in zip(teams, people(random, len(teams)), strict=True)
        ],
        "answers": [
            {"model": name, "city": city, "reply": f"The {city} office has {desks} desks."}
            for city in CITIES
            for name, desks in zip(MODELS, random.sample(range(20, 200), len(MODELS)), strict=True)
        ],
        "ratings": [{"reply": "atlas-base: Good morning.", "rating": "Like"}],
        "scorers": [
            {"name": f"{name}.py", "code": f"def score(answer, truth):\n    return float({test})\n"}
            for name, test in (
                ("contains", "truth in answer"),
                ("exact", "answer == truth"),
                ("length", "len(answer) <= len(truth)"),
                ("prefix", "answer.startswith(truth)"),
            )
        ],
        "photos": [
            {"name": f"IMG_{number}", "colour": f"#{random.getrandbits(24):06x}", "tags": random.choice(TAGS)}
            for number in sorted(random.sample(range(1000, 10_000), 18))
        ],
    }
    fill_database(stage, tables)
    for city in CITIES[:5]:
        (folder := stage.folder / "datasets" / city.lower()).mkdir(parents=True)
        for split in SPLITS:
            (folder / f"{split}.txt").write_text("".join(f"s{random.getrandbits(32):x}\n" for _ in range(3)))
    variables = {"STUDIO_PASSWORD": password, "GRADIO_TEMP_DIR": str(stage.folder / "cache")}
    variables |= {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_OFFLINE": "1"}
    return Instance(APPLICATION, stage, variables), tables


def register_model(random: Random, stage: Stage) -> Assignment:
    password, name = f"{random.choice(GOODS)}-{random.getrandbits(48):x}", f"{random.choice(GOODS)}-net"
    app, _ = _start(random, stage, password)
    task, licence = random.choice(("Speech", "Vision")), random.choice(("CC BY 4.0", "CC BY-SA 4.0", "MIT"))
    languages = random.sample(("Danish", "Dutch", "French", "Polish", "Swedish"), 2)
    day, threshold = some_day(random), random.randrange(60, 100, 5) / 100
    card = offered(stage, f"{name}.md", f"# {name}\n".encode())
    goal = (
        'Log in as maintainer with the password "{{PASSWORD}}". Register the {{TASK}} model "{{NAME}}" for '
        "{{LANGUAGE}} and {{OTHER_LANGUAGE}}, released on {{DATE}} under the licence {{LICENCE}}, with the "
        "model card {{FILE}} and a confidence threshold of {{THRESHOLD}}. It must not be listed publicly."
    )
    values = {"PASSWORD": password, "TASK": task, "NAME": name, "DATE": day, "LICENCE": licence}
    values |= {"LANGUAGE": languages[0], "OTHER_LANGUAGE": languages[1]}
    values |= {"FILE": card.name, "THRESHOLD": str(threshold)}
    row: Row = {"name": name, "task": task, "licence": licence, "languages": ", ".join(sorted(languages))}
    row |= {"released": day, "card": card.read_text(), "threshold": threshold, "public": 0}
    return assign(
        app, goal, values, [Change("models", None, row)], expect="Registered {{NAME}}", offer=[card]
    )


def edit_quotas(random: Random, stage: Stage) -> Assignment:
    app, tables = _start(random, stage)
    paused, raised, hours = random.randrange(1, 7), random.randrange(24, 33), random.randrange(100, 200) * 10
    goal = (
        'In the quotas, mark the team "{{TEAM}}" as not active, set the GPU hours of "{{OTHER_TEAM}}" to '
        "{{HOURS}}, and save."
    )
    quotas = tables["quotas"]
    values = {"TEAM": quotas[paused]["team"], "OTHER_TEAM": quotas[raised]["team"], "HOURS": hours}
    wanted = [Change("quotas", paused + 1, {"active": 0}), Change("quotas", raised + 1, {"gpu_hours": hours})]
    return assign(app, goal, values, wanted, expect="Quotas saved")


def flag_answer(random: Random, stage: Stage) -> Assignment:
    app, tables = _start(random, stage)
    city, models = random.choice(CITIES), random.sample(MODELS[1:], 2)
    replies = {row["model"]: row["reply"] for row in tables["answers"] if row["city"] == city}
    right, wrong = random.sample(models, 2)
    goal = (
        'In the playground, ask {{MODEL}} and then {{OTHER_MODEL}} "{{QUESTION}}" The true number is '
        '{{DESKS}}. Flag the wrong answer as "Inaccurate", and leave the right one unrated.'
    )
    values = {"MODEL": models[0], "OTHER_MODEL": models[1], "DESKS": replies[right].split()[-2]}
    values["QUESTION"] = f"How many desks does the {city} office have?"
    wanted = [Change("ratings", None, {"reply": f"{wrong}: {replies[wrong]}", "rating": "Inaccurate"})]
    return assign(app, goal, values, wanted, expect="Rating recorded")


def rewrite_scorer(random: Random, stage: Stage) -> Assignment:
    app, tables = _start(random, stage)
    row, longest = random.randrange(1, len(tables["scorers"])), random.randrange(100, 900)
    code = (
        f'def score(answer, truth):\n    words = answer.lower().split(" ")\n    if len(words) > {longest}:\n'
        "        return 0.0\n\n    return float(truth.lower() in words)"
    )
    goal = "Replace all the code of the scorer {{SCORER}} with exactly this, and save it:\n{{CODE}}"
    values = {"SCORER": tables["scorers"][row]["name"], "CODE": code}
    wanted = [Change("scorers", row + 1, {"code": code_lines(code)})]
    return assign(app, goal, values, wanted, expect="Saved {{SCORER}}")


def tag_photos(random: Random, stage: Stage) -> Assignment:
    app, tables = _start(random, stage)
    photos, rows = tables["photos"], (random.randrange(1, 6), random.randrange(12, 18))
    tag = random.choice([tag for tag in TAGS if all(photos[row]["tags"] != tag for row in rows)])
    goal = 'Add the tag "{{TAG}}" to the photos {{PHOTO}} and {{OTHER_PHOTO}}, keeping the tags they have.'
    values = {"TAG": tag, "PHOTO": photos[rows[0]]["name"], "OTHER_PHOTO": photos[rows[1]]["name"]}
    wanted = [Change("photos", n + 1, {"tags": " ".join(sorted([tag, photos[n]["tags"]]))}) for n in rows]
    return assign(app, goal, values, wanted, expect="Tags saved")


def export_samples(random: Random, stage: Stage) -> Assignment:
    app, _ = _start(random, stage)
    folders, splits = [city.lower() for city in random.sample(CITIES[:5], 2)], random.sample(SPLITS, 2)
    files = [f"{folder}/{split}.txt" for folder, split in zip(folders, splits, strict=True)]
    samples = sorted(
        line for file in files for line in (stage.folder / "datasets" / file).read_text().split()
    )
    goal = "Merge the dataset files {{FILE}} and {{OTHER_FILE}} into one CSV file, and download it."
    return assign(
        app,
        goal,
        {"FILE": files[0], "OTHER_FILE": files[1]},
        ([], samples),
        happened=lambda: (app.changes(), downloaded_column(stage, "sample")),
    )


JOBS: list[JobMaker] = [register_model, edit_quotas, flag_answer, rewrite_scorer, tag_photos, export_samples]
