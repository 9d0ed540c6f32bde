"""Wagtail's admin (server-rendered, with Stimulus, React and Draftail), judged by its database."""

import hashlib
import io
import json
import sqlite3
from contextlib import closing
from itertools import product
from pathlib import Path
from random import Random

from PIL import Image

from ...web.apps import Change, Records, Row
from ...web.judging import Stage
from ...web.words import CITIES, GOODS, people
from ..assignments import Assignment, JobMaker, assign
from ..contents import offered, paragraphs, some_day
from ..hosting import DATABASE, Application, Instance

SIGNED_IN = "/signed-in/"
SECTIONS = ("Culture", "Events", "Opinion", "Sport", "Travel")
HAPPENINGS = ("opens a library", "repairs its bridge", "hosts a fair", "plants a park", "gets a tram")

# What an editor can change, less the times, logs and counters that Wagtail keeps by itself.
TABLES = {
    "pages": """
        select p.id, p.title, p.live, p.locked, p.slug, parent.title as parent,
            a.date, a.body, author.name as author, iif(p.has_unpublished_changes, r.content, null) as draft
        from wagtailcore_page p
        join wagtailcore_page parent on parent.path = substr(p.path, 1, length(p.path) - 4)
        left join newsroom_article a on a.page_ptr_id = p.id
        left join newsroom_author author on author.id = a.author_id
        left join wagtailcore_revision r on r.id = p.latest_revision_id""",
    "menu": """
        select 1 as id, group_concat(title, ', ') as sections
        from (select title from wagtailcore_page where depth = 3 order by path)""",
    "images": """
        select i.id, title, file_hash, (
            select group_concat(name, ', ') from (
                select name from taggit_tag t join taggit_taggeditem on tag_id = t.id
                where object_id = i.id order by name)) as tags
        from wagtailimages_image i""",
    "authors": "select * from newsroom_author",
    "documents": "select id, title from wagtaildocs_document",
    "users": "select id, username, email, password, is_active, is_superuser from auth_user",
    "groups": "select * from auth_group",
    "sites": "select * from wagtailcore_site",
    "collections": "select id, name from wagtailcore_collection",
    "restrictions": "select * from wagtailcore_pageviewrestriction",
    "redirects": "select * from wagtailredirects_redirect where not automatically_created",
}


def _read(folder: Path) -> Records:
    with closing(sqlite3.connect(folder / DATABASE, timeout=60)) as connection:
        connection.row_factory = sqlite3.Row
        rows = [(table, dict(row)) for table, sql in TABLES.items() for row in connection.execute(sql)]
    for table, row in rows:
        if table == "pages":
            row["body"] = paragraphs(row["body"] or "")
    return {(table, row.pop("id")): row for table, row in rows}


APPLICATION = Application("wagtail", ["newsroom", "{port}"], _read)


def _start(random: Random, stage: Stage) -> tuple[Instance, Row]:
    """News has more articles than fit on one page of the list."""
    authors = [person.name for person in people(random, 14)]
    articles = [
        {
            "title": f"{city} {what}",
            "date": some_day(random),
            "author": random.choice(authors),
            "body": f"<p>The council of <b>{city}</b> met on Monday.</p><p>The cost is {cost} euros.</p>",
        }
        for (city, what), cost in zip(
            product(CITIES, HAPPENINGS), random.sample(range(100, 999), 55), strict=True
        )
    ]
    random.shuffle(articles)
    sections: Row = {"News": articles} | {name: [] for name in random.sample(SECTIONS, len(SECTIONS))}
    password = f"{random.choice(GOODS)}-{random.randrange(10**5, 10**6)}"
    seed = {"password": password, "authors": authors, "sections": sections}
    (stage.folder / "seed.json").write_text(json.dumps(seed))
    return Instance(APPLICATION, stage), seed


def _page(app: Instance, title: str) -> int:
    pages = {row["title"]: key for (table, key), row in app.before.items() if table == "pages"}
    return int(pages[title])


def publish_article(random: Random, stage: Stage) -> Assignment:
    app, seed = _start(random, stage)
    city, good, section = random.choice(CITIES), random.choice(GOODS), random.choice(SECTIONS)
    title, day = f"{city} gets its {good} museum", some_day(random)
    author = random.choice(sorted(seed["authors"])[10:])  # on the chooser's second page
    lines = [f"It will show {random.randrange(200, 900)} {good}s.", "Entry is free on Sundays."]
    goal = (
        'Log in as "editor" with the password "{{PASSWORD}}". Under {{SECTION}}, publish an article called '
        '"{{TITLE}}" by {{AUTHOR}}, with the post date {{DATE}}. Its body is the two paragraphs "{{LINE}}" '
        'and "{{OTHER_LINE}}"'
    )
    values = {"PASSWORD": seed["password"], "SECTION": section, "TITLE": title, "AUTHOR": author, "DATE": day}
    values |= {"LINE": lines[0], "OTHER_LINE": lines[1]}
    row = {"title": title, "live": 1, "locked": 0, "parent": section, "date": day, "body": lines}
    wanted = [Change("pages", None, row | {"author": author, "draft": None})]

    def happened() -> list[Change]:
        for change in (changes := app.changes()):
            if change.row is None and change.values:
                change.values.pop("slug", None)  # the goal leaves it open
        return changes

    return assign(app, goal, values, wanted, path="/admin/", expect="published", happened=happened)


def correct_article(random: Random, stage: Stage) -> Assignment:
    app, seed = _start(random, stage)
    article, cost = random.choice(seed["sections"]["News"]), random.randrange(1000, 10_000)
    goal = (
        'The article "{{TITLE}}" gives the wrong cost: it is {{COST}} euros. Correct the figure, leave the '
        "rest as it is, and publish the change."
    )
    body = [paragraphs(article["body"])[0], f"The cost is {cost} euros."]
    wanted = [Change("pages", _page(app, article["title"]), {"body": body})]
    values = {"TITLE": article["title"], "COST": cost}
    return assign(app, goal, values, wanted, path=SIGNED_IN, expect="has been published")


def unpublish_articles(random: Random, stage: Stage) -> Assignment:
    app, _ = _start(random, stage)
    city = random.choice(CITIES)
    spared, *others = random.sample(HAPPENINGS, len(HAPPENINGS))
    goal = 'Unpublish every article with {{CITY}} in its title, except "{{TITLE}}".'
    wanted = sorted(Change("pages", _page(app, f"{city} {what}"), {"live": 0}) for what in others)
    values = {"CITY": city, "TITLE": f"{city} {spared}"}
    return assign(app, goal, values, wanted, path=SIGNED_IN, expect="4 pages have been unpublished")


def add_image(random: Random, stage: Stage) -> Assignment:
    app, _ = _start(random, stage)
    Image.new("RGB", (320, 200), f"#{random.getrandbits(24):06x}").save(picture := io.BytesIO(), "PNG")
    file = offered(stage, f"IMG_{random.randrange(1000, 10_000)}.png", picture.getvalue())
    title, tags = f"Market day in {random.choice(CITIES)}", random.sample(GOODS, 2)
    goal = 'Add {{FILE}} to the images, with the title "{{TITLE}}" and the tags {{TAG}} and {{OTHER_TAG}}.'
    values = {"FILE": file.name, "TITLE": title, "TAG": tags[0], "OTHER_TAG": tags[1]}
    digest = hashlib.sha1(picture.getvalue(), usedforsecurity=False).hexdigest()
    wanted = [Change("images", None, {"title": title, "file_hash": digest, "tags": ", ".join(sorted(tags))})]
    return assign(app, goal, values, wanted, path=SIGNED_IN, expect="Image updated", offer=[file])


def reorder_menu(random: Random, stage: Stage) -> Assignment:
    app, seed = _start(random, stage)
    sections = list(seed["sections"])
    moved = sections.pop(random.randrange(2, len(sections)))
    goal = "Change the menu order of the pages under Gazette so that {{SECTION}} comes first."
    wanted = [Change("menu", 1, {"sections": ", ".join([moved, *sections])})]
    return assign(app, goal, {"SECTION": moved}, wanted, path=SIGNED_IN, expect="has been moved successfully")


JOBS: list[JobMaker] = [publish_article, correct_article, unpublish_articles, add_image, reorder_menu]
