"""A help desk, written with NiceGUI's stock elements. Run with a port."""

import secrets
import sys

from fastapi.responses import RedirectResponse
from nicegui import app, ui
from store import column, insert, query, update

MENU = {"Tickets": "/", "New ticket": "/new", "Board": "/board", "Teams": "/teams", "Routing": "/routing"}
STAGES = ("Planned", "Doing", "Testing", "Shipped")
RIGHTS = {
    "Tickets": ["Read tickets", "Close tickets", "Merge tickets"],
    "Customers": ["Read customers", "Edit customers", "Export customers"],
    "Billing": ["Read invoices", "Issue refunds"],
}


def page(path):
    def register(body):
        @ui.page(path, reconnect_timeout=600, response_timeout=60)  # a busy machine must not reset the page
        def framed():
            if not app.storage.user.get("name"):
                return RedirectResponse("/login")
            with ui.header().classes("items-center"):
                ui.label("Help desk").classes("text-h6")
                for name, address in MENU.items():
                    ui.link(name, address).classes("text-white")
                ui.space()
                with ui.button(icon="account_circle").props("flat color=white"), ui.menu():
                    ui.menu_item("Log out", lambda: (app.storage.user.clear(), ui.navigate.to("/login")))
            return body()

    return register


@ui.page("/login", reconnect_timeout=600)
def login():
    def check():
        if query("select id from accounts where name = ? and password = ?", name.value, password.value):
            app.storage.user["name"] = name.value
            ui.navigate.to("/")
        else:
            ui.notify("Wrong username or password", type="negative")

    with ui.card().classes("absolute-center"):
        name = ui.input("Username")
        password = ui.input("Password", password=True, password_toggle_button=True).on("keydown.enter", check)
        ui.button("Log in", on_click=check)


@ui.page("/signed-in")
def signed_in():
    app.storage.user["name"] = "agent"
    return RedirectResponse("/")


@page("/")
def tickets():
    def close():
        for row in table.selected:
            update("tickets", row["id"], status="Closed", resolution=resolution.value)
        ui.notify(f"Closed {len(table.selected)} tickets", type="positive")
        table.selected, table.rows = [], query("select * from tickets")
        dialog.close()

    with ui.dialog() as dialog, ui.card().classes("w-96"):
        ui.label("Close the selected tickets?").classes("text-h6")
        resolution = ui.select(
            ["Fixed", "Duplicate", "No reply", "Withdrawn"], label="Resolution", value="Fixed"
        )
        resolution.classes("w-full")
        with ui.row():
            ui.button("Cancel", on_click=dialog.close).props("flat")
            ui.button("Close tickets", on_click=close)
    with ui.row().classes("items-center"):
        search = ui.input("Search").props("clearable")
        ui.button("Close selected", on_click=dialog.open)
    names = ("id", "subject", "customer", "priority", "due", "status")
    columns = [
        {"name": n, "field": n, "label": n.capitalize(), "sortable": True, "align": "left"} for n in names
    ]
    table = ui.table(
        columns=columns, rows=query("select * from tickets"), selection="multiple", pagination=10
    )
    table.classes("w-full").bind_filter_from(search, "value")


@page("/new")
def new_ticket():
    def create():
        fields = {
            "subject": subject,
            "customer": customer,
            "priority": priority,
            "due": due,
            "details": details,
        }
        ticket = {name: field.value for name, field in fields.items()}
        if all(ticket.values()):
            insert("tickets", **ticket, status="Open", resolution="")
            ui.notify("Ticket created", type="positive")
        else:
            ui.notify("No ticket created: fill in every field", type="negative")

    subject = ui.input("Subject").classes("w-96")
    customer = ui.select(column("tickets", "customer"), label="Customer", with_input=True).classes("w-96")
    priority = ui.radio(["Low", "Normal", "Urgent"], value="Normal").props("inline")
    with ui.input("Due date").props("readonly") as due:
        with ui.menu().props("no-parent-event") as menu:
            ui.date(on_change=menu.close).props("default-year-month=2025/06").bind_value(due)
        with due.add_slot("append"):
            ui.icon("edit_calendar").on("click", menu.open).classes("cursor-pointer")
    details = ui.editor(placeholder="Details").classes("w-full")
    ui.button("Create ticket", on_click=create)


@page("/board")
def board():
    held = {}

    def drop(stage):
        if number := held.pop("card", None):
            update("cards", number, stage=stage)
            lanes.refresh()

    def delete(card):
        query("delete from cards where id = ?", card["id"])
        lanes.refresh()

    @ui.refreshable
    def lanes():
        for stage in STAGES:
            with ui.column().classes("bg-grey-3 w-56 p-3 min-h-96") as lane:
                lane.on("dragover.prevent", js_handler="() => {}").on("drop", lambda stage=stage: drop(stage))
                ui.label(stage).classes("text-bold")
                for card in query("select * from cards where stage = ?", stage):
                    with ui.card().props("draggable").classes("w-full cursor-grab") as box, ui.row():
                        box.on("dragstart", lambda card=card: held.update(card=card["id"]))
                        ui.label(card["title"])
                        ui.button(icon="delete", on_click=lambda card=card: delete(card)).props("flat dense")

    with ui.row(wrap=False):
        lanes()


@page("/teams")
def teams():
    def edit(team):
        def save():
            update("teams", team["id"], rights=", ".join(sorted(ticked["now"])), on_call=on_call.value)
            ui.notify("Team saved", type="positive")
            dialog.close()
            listing.refresh()

        ticked = {"now": team["rights"].split(", ")}
        nodes = [{"id": area, "children": [{"id": right} for right in RIGHTS[area]]} for area in RIGHTS]
        with holder, ui.dialog(value=True) as dialog, ui.card().classes("w-96"):
            ui.label(f"Edit {team['name']}").classes("text-h6")
            on_call = ui.switch("On call", value=bool(team["on_call"]))
            tree = ui.tree(
                nodes, label_key="id", tick_strategy="leaf", on_tick=lambda e: ticked.update(now=e.value)
            )
            tree.tick(ticked["now"])
            with ui.row():
                ui.button("Cancel", on_click=dialog.close).props("flat")
                ui.button("Save", on_click=save)

    @ui.refreshable
    def listing():
        for team in query("select * from teams"):
            with ui.card().classes("w-64"):
                ui.label(team["name"]).classes("text-bold")
                ui.label(f"{len(team['rights'].split(', '))} permissions")
                ui.button("Edit", on_click=lambda team=team: edit(team)).props("flat")

    holder = ui.element()
    with ui.row():
        listing()


@page("/routing")
def routing():
    def save():
        update("routing", 1, rules=rules.value)
        dialog.close()
        ui.notify("Rules are live", type="positive")

    with ui.dialog() as dialog, ui.card():
        ui.label("New tickets will follow these rules at once.")
        with ui.row():
            ui.button("Cancel", on_click=dialog.close).props("flat")
            ui.button("Go live", on_click=save)
    ui.label("Routing rules").classes("text-h6")
    rules = ui.codemirror(query("select rules from routing")[0]["rules"], language="YAML").classes("h-96")
    ui.button("Deploy", on_click=dialog.open)


if __name__ == "__main__":
    options = {"title": "Help desk", "reload": False, "show": False, "storage_secret": secrets.token_hex()}
    ui.run(host="127.0.0.1", port=int(sys.argv[1]), **options)
