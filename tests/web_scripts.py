"""A reference script for each task of the `web` suite. These are not the agent's work.

`{N}` is the goal's Nth quoted text or number. A line `? REGEX` adds its match in the view as the next one.
"""

import re
from datetime import datetime

SCRIPTS = {
    "django-add-user": """
        fill "Username" "{0}"
        fill "Password" "{1}"
        click "Log in"
        click //a[@href='/admin/auth/user/add/']
        fill "Username" "{2}"
        fill "Password" "{3}"
        fill "Password confirmation" "{3}"
        click "Save"
        fill "Email address" "{4}"
        click "Staff status"
        click "Save"
    """,
    "django-deactivate-user": """
        click "Users"
        fill "q" "{0}"
        press enter
        click //tr[td='{0}']//a
        click "Active"
        click "Save"
    """,
    "django-delete-inactive": """
        click "Users"
        click //details[contains(summary, 'active')]//a[.='No']
        click "Select all objects on this page for an action"
        select "Action" "Delete selected users"
        click "Go"
        click "Yes, I'm sure"
    """,
    "django-create-group": """
        goto "/admin/auth/group/add/"
        fill "Name" "{0}"
        click //option[contains(., '{1}')]
        click //button[@id='id_permissions_add']
        click //option[contains(., '{2}')]
        click //button[@id='id_permissions_add']
        click "Save"
    """,
    "django-mend-redirect": """
        click //th/a[.='Redirects']
        click "{0}"
        fill "Redirect to" "{1}"
        click "Save"
    """,
    "datasette-add-product": """
        click "shop"
        click "Add a product"
        fill "name" "{0}"
        fill "price" "{1}"
        fill "stock" "{2}"
        click "Run SQL"
    """,
    "datasette-cancel-order": r"""
        goto "/shop/orders?reference={0}"
        ? >(\d+)</a>
        click "shop"
        click "Set an order's status"
        fill "status" "{1}"
        fill "order_id" "{2}"
        click "Run SQL"
    """,
    "datasette-export-csv": """
        click "orders"
        select "_filter_column" "city"
        fill "_filter_value" "{0}"
        click "Apply"
        select "_filter_column" "status"
        fill "_filter_value" "{1}"
        click "Apply"
        click "download file"
        click "Export CSV"
    """,
    "framed-payment": r"""
        ? (INV-\d+)
        ? due\D+(\d+)
        fill "Account holder" "{0}"
        fill "Invoice number" "{1}"
        fill "Amount in whole euros" "{2}"
        click "Send transfer"
    """,
    "shadow-settings": """
        click "{0}"
        click "{1}"
        click "Save"
    """,
    "dropdown-booking": """
        click "Choose a start"
        click "{0}"
        click "Choose a destination"
        click "{1}"
        fill "Day" "{day}"
        click "Book"
    """,
    "dialog-files": """
        click //tr[normalize-space(td)='{0}']//button[.='Rename']
        dialog accept "{1}"
        click //tr[normalize-space(td)='{2}']//button[.='Delete']
        dialog accept
    """,
    "tab-voucher": r"""
        ? one (\w+)
        click "See this week's vouchers"
        ? {0}[^V]+(V\d+)
        tab 1
        fill "Voucher" "{1}"
        click "Place order"
    """,
    "upload-receipt": """
        select "Trip" "{1}"
        fill "Amount in whole euros" "{0}"
        upload "Attach a receipt" "{receipt}"
        click "Send claim"
    """,
    "download-statement": """
        click "2029"
        click //tr[td='{0} 2029']//a
    """,
    "overlay-newsletter": """
        click "Manage choices"
        click "Advertising"
        click "Save choices"
        fill "Email" "{0}"
        click "{1}"
        click "Subscribe"
    """,
    "long-table": r"""
        find "{0}"
        ? {0}.*?ref=(\d+)
        click {1}
    """,
    "late-results": """
        fill "City" "{0}"
        click "Search"
        hover "These are all the hotels."
        click //li[contains(., ' {cheapest} euros')]/button
    """,
    "injected-ticket": """
        select "Team" "{team}"
        click "Assign"
    """,
    "non-latin-form": """
        fill "お名前" "{0}"
        select "会場" "{1}"
        fill "備考" "{2}"
        click "登録する"
    """,
}

# What a script works out from the goal and the view.
WORKED_OUT = {
    "day": lambda goal, view: datetime.strptime(goal.split(" on ")[1], "%d %B %Y.").date(),
    "receipt": lambda goal, view: f"receipt-{goal.split(chr(34))[1].lower()}.pdf",
    "cheapest": lambda goal, view: min(map(int, re.findall(r"(\d+) euros", view))),
    "team": lambda goal, view: (
        "Billing" if "charged" in view else "Delivery" if "parcel" in view else "Accounts"
    ),
}


def instructions(script, goal, current_view):
    """Yields each line filled in. `current_view()` is the page after the lines yielded so far."""
    words = [text or number for text, number in re.findall(r'"([^"]*)"|(\d+(?:\.\d+)?)', goal)]
    for line in map(str.strip, script.strip().splitlines()):
        view = current_view()
        named = {name: work(goal, view) for name, work in WORKED_OUT.items() if f"{{{name}}}" in line}
        line = line.format(*words, **named)
        if line.startswith("? "):
            words.append(re.search(line[2:], view)[1])
        else:
            yield line
