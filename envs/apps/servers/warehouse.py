"""A warehouse's back office, written with Dash's core components, AG Grid and Mantine. Run with a port."""

import base64
import csv
import sys

import dash_ag_grid as dag
import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, _dash_renderer, dcc, html, no_update
from store import as_csv, column, insert, query, update

_dash_renderer._set_react_version("19.2.4")  # which Mantine needs
app = Dash(title="Warehouse", suppress_callback_exceptions=True, prevent_initial_callbacks=True)


def labelled(label, control):
    return html.Div([html.Label(label, htmlFor=control.id), control], style={"maxWidth": 480})


def products():
    columns = [
        {"field": name, "filter": True, "floatingFilter": True} for name in ("sku", "name", "supplier")
    ]
    columns += [{"field": name, "editable": True, "cellDataType": "number"} for name in ("price", "stock")]
    options = {"pagination": True, "paginationPageSize": 20, "stopEditingWhenCellsLoseFocus": True}
    rows = query("select id, sku, name, supplier, price, stock from products")
    grid = dag.AgGrid(id="grid", rowData=rows, columnDefs=columns, dashGridOptions=options)
    return [grid, html.Div(dmc.Button("Save changes", id="save-grid")), html.Div(id="grid-news")]


@app.callback(Output("grid-news", "children"), Input("save-grid", "n_clicks"), State("grid", "rowData"))
def save_products(_, rows):
    for row in rows:
        update("products", row["id"], price=row["price"], stock=row["stock"])
    return dmc.Alert("Products saved", color="green")


def orders():
    return [
        labelled("Supplier", dcc.Dropdown(column("products", "supplier"), id="supplier")),
        labelled("Items", dcc.Dropdown([], id="items", multi=True)),
        labelled("Pallets", dcc.Slider(1, 10, 1, value=1, id="pallets")),
        dmc.DatePickerInput(id="arrival", label="Arrival", value="2025-06-02", w=240),
        dcc.RadioItems(["Road", "Rail", "Sea"], "Road", id="freight", inline=True),
        html.Div(dmc.Button("Place order", id="order")),
        html.Div(id="order-news"),
    ]


@app.callback(Output("items", "options"), Input("supplier", "value"))
def list_items(supplier):
    return sorted(row["name"] for row in query("select name from products where supplier = ?", supplier))


ORDER = ("supplier", "items", "pallets", "arrival", "freight")


@app.callback(
    Output("order-news", "children"), Input("order", "n_clicks"), [State(name, "value") for name in ORDER]
)
def place_order(_, *values):
    if not all(values):
        return dmc.Alert("No order placed: fill in every field", color="red")
    order = dict(zip(ORDER, values, strict=True))
    insert("orders", **order | {"items": ", ".join(sorted(order["items"]))})
    return dmc.Alert("Order placed", color="green")


def catalogue():
    toolbar = {"controlsGroups": [["Bold", "Italic"], ["BulletList", "OrderedList"]]}
    editor = dmc.RichTextEditor(id="description", toolbar=toolbar)
    return [
        dmc.Select(id="product", label="Product", data=column("products", "name"), searchable=True, w=320),
        html.Div(dmc.Button("Edit description", id="edit")),
        dmc.Modal([editor, dmc.Button("Save", id="save-text", mt="sm")], id="modal", title="Description"),
        html.Div(id="text-news"),
    ]


@app.callback(
    Output("modal", "opened"),
    Output("description", "html"),
    Input("edit", "n_clicks"),
    State("product", "value"),
)
def edit_description(_, name):
    found = query("select description from products where name = ?", name)
    return (True, found[0]["description"]) if found else (no_update, no_update)


@app.callback(
    Output("modal", "opened", allow_duplicate=True),
    Output("text-news", "children"),
    Input("save-text", "n_clicks"),
    State("product", "value"),
    State("description", "html"),
)
def save_description(_, name, text):
    query("update products set description = ? where name = ?", text, name)
    return False, dmc.Alert("Description saved", color="green")


def deliveries():
    style = {"border": "1px dashed", "padding": 24, "textAlign": "center"}
    return [
        dcc.Upload(["Drop a delivery note here, or ", html.A("choose a file")], id="note", style=style),
        html.Div(id="preview"),
        labelled("Dock", dcc.Dropdown([f"Dock {letter}" for letter in "ABCDE"], id="dock")),
        labelled("Received by", dcc.Input(id="receiver")),
        dcc.ConfirmDialogProvider(
            html.Button("Book delivery"), id="book", message="Add these goods to the stock?"
        ),
        html.Div(id="book-news"),
    ]


def lines_of(upload):
    return list(csv.DictReader(base64.b64decode(upload.partition(",")[2]).decode().splitlines()))


@app.callback(Output("preview", "children"), Input("note", "contents"))
def preview(upload):
    return dmc.Table(
        data={"head": ["SKU", "Count"], "body": [list(line.values()) for line in lines_of(upload)]}
    )


@app.callback(
    Output("book-news", "children"),
    Input("book", "submit_n_clicks"),
    [State("note", "contents"), State("dock", "value"), State("receiver", "value")],
)
def book(_, upload, dock, receiver):
    if not (upload and dock and receiver):
        return dmc.Alert("No delivery booked: fill in every field", color="red")
    for line in lines_of(upload):
        query("update products set stock = stock + ? where sku = ?", int(line["count"]), line["sku"])
    insert("deliveries", dock=dock, receiver=receiver)
    return dmc.Alert("Delivery booked", color="green")


def reports():
    period = dcc.DatePickerRange(start_date="2025-01-01", end_date="2025-12-31", id="period")
    return [
        labelled("Arrival between", period),
        dcc.Checklist(["Road", "Rail", "Sea"], ["Road", "Rail", "Sea"], id="freights", inline=True),
        html.Div(id="matching"),
        html.Div(dmc.Button("Export orders", id="export")),
        dcc.Download(id="download"),
    ]


FILTERS = (("period", "start_date"), ("period", "end_date"), ("freights", "value"))


def matching(start, end, freights):
    rows = query("select * from orders where arrival between ? and ?", start, end)
    return [row for row in rows if row["freight"] in freights]


@app.callback(Output("matching", "children"), [Input(*each) for each in FILTERS], prevent_initial_call=False)
def count(start, end, freights):
    return f"{len(matching(start, end, freights))} orders from {start} to {end}"


@app.callback(Output("download", "data"), Input("export", "n_clicks"), [State(*each) for each in FILTERS])
def export(_, *filters):
    return dcc.send_string(as_csv(matching(*filters), ["id", *ORDER]), "orders.csv")


PAGES = {page.__name__.capitalize(): page for page in (products, orders, catalogue, deliveries, reports)}


@app.callback(Output("page", "children"), Input("tabs", "value"), prevent_initial_call=False)
def show(name):
    return PAGES[name]()


if __name__ == "__main__":
    tabs = dcc.Tabs([dcc.Tab(label=name, value=name) for name in PAGES], id="tabs", value="Products")
    app.layout = dmc.MantineProvider(dmc.Stack([dmc.Title("Warehouse"), tabs, dmc.Stack(id="page")], p="md"))
    app.run("127.0.0.1", int(sys.argv[1]))
