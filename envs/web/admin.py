"""Chores in Django's admin, judged by every row of its database."""

import hashlib
from random import Random

from .apps import App, Change, Database, Row
from .judging import Maker, Puzzle, Stage
from .words import CITIES, GOODS, Person, people

ADMIN_PASSWORD = "tidy-harbour-42"
BOOKKEEPING = ("django_session", "django_admin_log", "last_login", "date_joined")


def _hashed(password: str, salt: str = "salt" * 6) -> str:
    return f"md5${salt}${hashlib.md5((salt + password).encode(), usedforsecurity=False).hexdigest()}"


def _user(username: str, person: Person, **others: object) -> Row:
    names = {"username": username, "first_name": person.first, "last_name": person.last}
    flags = {"is_active": 1, "is_staff": 0, "is_superuser": 0}
    return names | {"email": person.email, "password": "!"} | flags | others


def _start(random: Random, stage: Stage, count: int) -> tuple[App, Database, list[Row]]:
    """An admin and this many other users, whose usernames say nothing about them."""
    database = Database(stage.folder / "site.sqlite3", BOOKKEEPING)
    app = App("django", stage, database)
    numbers = random.sample(range(1000, 10_000), count)
    users = [_user(f"u{n}", person) for n, person in zip(numbers, people(random, count), strict=True)]
    for user in random.sample(users, 4):
        user["is_active"] = 0
    admin = _user(
        "admin", Person("Site", "Admin"), password=_hashed(ADMIN_PASSWORD), is_staff=1, is_superuser=1
    )
    database.insert("auth_user", [row | {"date_joined": "2024-03-01 09:00:00"} for row in (admin, *users)])
    return app, database, users


def django_add_user(random: Random, stage: Stage) -> Puzzle:
    app, _, _ = _start(random, stage, 8)
    (person,) = people(random, 1)
    username, password = person.last.lower(), f"{random.choice(GOODS)}-{random.randrange(10**5, 10**6)}"

    def happened() -> list[Change]:
        changes = app.changes()
        for _, _, row in changes:  # the salt is Django's choice
            stored = (row or {}).get("password", "")
            if row and stored.startswith("md5$") and stored == _hashed(password, stored.split("$")[1]):
                row["password"] = password
        return changes

    goal = (
        f'Log in as "admin" with the password "{ADMIN_PASSWORD}". Add the user "{username}" with the '
        f'password "{password}" and the email address "{person.email}", and give them staff status.'
    )
    row = _user(username, person, first_name="", last_name="", password=password, is_staff=1)
    return Puzzle(f"{app.url}/admin/", goal, happened, [Change("auth_user", None, row)])


def django_deactivate_user(random: Random, stage: Stage) -> Puzzle:
    app, database, users = _start(random, stage, 130)
    email = random.choice([user["email"] for user in users if user["is_active"]])
    goal = f'The user with the email address "{email}" has left. Make their account inactive, but keep it.'
    wanted = [Change("auth_user", database.find("auth_user", email=email), {"is_active": 0})]
    return Puzzle(f"{app.url}/signed-in/", goal, app.changes, wanted)


def django_delete_inactive(random: Random, stage: Stage) -> Puzzle:
    app, database, users = _start(random, stage, 40)
    inactive = [database.find("auth_user", email=user["email"]) for user in users if not user["is_active"]]
    wanted = [Change("auth_user", number, None) for number in inactive]
    return Puzzle(f"{app.url}/signed-in/", "Delete every user who is not active.", app.changes, wanted)


def django_create_group(random: Random, stage: Stage) -> Puzzle:
    app, database, _ = _start(random, stage, 8)
    name, things = f"{random.choice(CITIES)} editors", random.sample(("flat page", "redirect", "site"), 2)
    rights = [f"Can {random.choice(('add', 'change', 'view'))} {thing}" for thing in things]

    def happened() -> object:
        changes = app.changes()
        granted = [c.values for c in changes if c.table == "auth_group_permissions" and c.values]
        others = [c for c in changes if c.table != "auth_group_permissions"]
        return others, sorted(row["permission_id"] for row in granted)

    goal = f'Create the group "{name}" with just the permissions "{rights[0]}" and "{rights[1]}".'
    numbers = sorted(database.find("auth_permission", name=right) for right in rights)
    wanted = [Change("auth_group", None, {"name": name})], numbers
    return Puzzle(f"{app.url}/signed-in/", goal, happened, wanted)


def django_mend_redirect(random: Random, stage: Stage) -> Puzzle:
    app, database, _ = _start(random, stage, 8)
    paths = [f"/{shelf}/{good}/" for shelf in ("shop", "shop/old") for good in GOODS]
    database.insert("django_redirect", [{"site_id": 1, "old_path": p, "new_path": "/shop/"} for p in paths])
    old, new = random.choice(paths), f"/catalogue/{random.randrange(100, 1000)}/"
    goal = f'Change the redirect from "{old}" so that it leads to "{new}".'
    wanted = [Change("django_redirect", database.find("django_redirect", old_path=old), {"new_path": new})]
    return Puzzle(f"{app.url}/signed-in/", goal, app.changes, wanted)


MAKERS: list[Maker] = [
    django_add_user,
    django_deactivate_user,
    django_delete_inactive,
    django_create_group,
    django_mend_redirect,
]
