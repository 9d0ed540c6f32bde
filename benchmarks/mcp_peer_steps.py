"""The reference solutions of ten `apps` jobs, as calls of `@playwright/mcp`.

The jobs are the first of each application, and the second of the first three. A turn is what can be done
without a new look at the page. It starts with how many of the reference solution's steps it stands for.
"""


def role(kind, name):
    return f'role={kind}[name="{name}"]'


def text(words):
    return f'text="{words}" >> visible=true'


def click(target, **more):
    return "browser_click", {"target": target, **more}


def button(name):
    return click(role("button", name))


def write(target, words, **more):
    return "browser_type", {"target": target, "text": words, **more}


def form(*fields):
    """Each field is its name, its selector and its value."""
    listed = [{"name": name, "target": at, "type": "textbox", "value": value} for name, at, value in fields]
    return "browser_fill_form", {"fields": listed}


def field(name, value, kind="textbox"):
    return name, role(kind, name), value


def press(key):
    return "browser_press_key", {"key": key}


def wait(words):
    return "browser_wait_for", {"text": words, "time": 30}


def option(name):
    return click(role("option", name))


UPLOAD = "browser_file_upload", {"paths": ["{{PATH}}"]}
SCROLL = "e => { while (!e.scrollTop && (e = e.parentElement)) e.scrollTop = {{OTHER_ROW}} * 36 }"
EDITOR = ".cm-content >> visible=true"

TURNS = {
    "apps-dash-change-price": [
        (2, write(role("textbox", "Name Filter Input"), "{{PRODUCT}}"), wait("{{SKU}}")),
        (
            5,
            click(role("gridcell", "{{OLD_PRICE}}"), doubleClick=True),
            write(".ag-cell-inline-editing input", "{{PRICE}}", submit=True),
            click(role("gridcell", "{{OLD_STOCK}}"), doubleClick=True),
            write(".ag-cell-inline-editing input", "{{STOCK}}", submit=True),
            button("Save changes"),
        ),
    ],
    "apps-dash-place-order": [
        (1, click(text("Orders"))),
        (
            5,
            click("#supplier"),
            option("{{SUPPLIER}}"),
            click("#items"),
            option("{{ITEM}}"),
            option("{{OTHER_ITEM}}"),
            press("Escape"),
            write("role=spinbutton", "{{PALLETS}}"),
            button("Arrival"),
        ),
        (1, click('button[data-direction="next"]')),
        (3, button("{{DAY}} July 2025"), click(text("{{FREIGHT}}")), button("Place order")),
    ],
    "apps-gradio-register-model": [
        (
            4,
            form(field("username", "maintainer"), field("password", "{{PASSWORD}}")),
            button("Login"),
            wait("Model name"),
        ),
        (
            8,
            form(field("Model name", "{{NAME}}"), field("YYYY-MM-DD", "{{DATE}}")),
            click(role("radio", "{{TASK}}")),
            click('input[aria-label="Licence"]'),
            option("{{LICENCE}}"),
            click('input[aria-label="Languages"]'),
            option("{{LANGUAGE}}"),
            option("{{OTHER_LANGUAGE}}"),
            press("Escape"),
            button("Click to upload or drop files"),
            UPLOAD,
            click(text("Advanced")),
        ),
        (
            3,
            write(role("spinbutton", "number input for Confidence threshold"), "{{THRESHOLD}}"),
            click(role("checkbox", "Listed publicly")),
            button("Register"),
        ),
    ],
    "apps-gradio-edit-quotas": [
        (2, wait("Model name"), click(role("tab", "Quotas"))),
        (
            3,
            click('[data-row="{{ROW}}"][data-col="3"] input'),
            ("browser_evaluate", {"target": '[data-row="{{ROW}}"][data-col="3"]', "function": SCROLL}),
        ),
        (
            5,
            click('[data-row="{{OTHER_ROW}}"][data-col="2"]', doubleClick=True),
            write("*:focus", "{{HOURS}}", submit=True),
            button("Save quotas"),
        ),
    ],
    "apps-jupyterlab-write-module": [
        (2, write("#password_input", "{{PASSWORD}}", submit=True)),
        (1, click(text("Python File"))),
        (2, write(EDITOR, "{{CODE}}"), press("Control+s")),
        (
            2,
            write(".jp-Dialog input[type=text], .jp-Dialog input:not([type])", "{{FILE}}"),
            click(text("Rename and Save")),
        ),
    ],
    "apps-jupyterlab-rerun-notebook": [
        (1, click(text("forecasts"), doubleClick=True)),
        (2, click(text("{{FILE}}"), doubleClick=True), wait("| Idle")),
        (
            2,
            write('.cm-content:has-text("tax_percent = 10")', "tax_percent = {{RATE}}"),
            click(role("menuitem", "Run")),
        ),
        (3, click(text("Run All Cells")), wait("{{TOTAL}}"), press("Control+s")),
    ],
    "apps-marimo-new-notebook": [
        (2, write("input[type=password]", "{{PASSWORD}}", submit=True)),
        (2, click(text("New notebook")), ("browser_tabs", {"action": "select", "index": 1})),
        (
            4,
            write(EDITOR, "{{CODE}}"),
            write("input[role=combobox]", "{{FILE}}", submit=True),
            button("Python"),
        ),
        (2, write(f"{EDITOR} >> nth=1", "{{OTHER_CODE}}"), press("Control+s")),
    ],
    "apps-nicegui-open-ticket": [
        (3, form(field("Username", "agent"), field("Password", "{{PASSWORD}}")), button("Log in")),
        (1, click(text("New ticket"))),
        (
            4,
            write(role("textbox", "Subject"), "{{SUBJECT}}"),
            write(role("combobox", "Customer"), "{{CUSTOMER}}"),
            option("{{CUSTOMER}}"),
            click(text("Urgent")),
            click(text("edit_calendar")),
        ),
        (1, button("Next month")),
        (
            3,
            button("{{DAY}} July 2025"),
            write("[contenteditable=true]", "{{LINE}}\n{{OTHER_LINE}}"),
            button("Create ticket"),
        ),
    ],
    "apps-streamlit-file-claim": [
        (1, click(text("New claim"))),
        (
            9,
            write('input[aria-label*="Employee"]', "{{EMPLOYEE}}", submit=True),
            write('input[aria-label*="Project"]', "{{PROJECT}}", submit=True),
            write(role("spinbutton", "month, Date of expense"), "{{MONTH}}", slowly=True),
            write(role("spinbutton", "day, Date of expense"), "{{DAY}}", slowly=True),
            write(role("spinbutton", "Amount (EUR)"), "{{AMOUNT}}"),
            click('input[aria-label*="Categories"]'),
            option("{{CATEGORY}}"),
            option("{{OTHER_CATEGORY}}"),
            press("Escape"),
            click("[data-testid=stFileUploaderDropzone] button"),
            UPLOAD,
            button("Submit claim"),
        ),
    ],
    "apps-wagtail-publish-article": [
        (3, form(field("Username*", "editor"), field("Password*", "{{PASSWORD}}")), button("Sign in")),
        (1, button("Pages")),
        (1, click(".c-page-explorer a:has-text('Gazette') >> nth=0")),
        (1, button("More options for '{{SECTION}}'")),
        (1, click('a:has-text("Add child page") >> visible=true')),
        (1, click(role("link", "Article"))),
        (
            4,
            form(("Title", "#id_title", "{{TITLE}}"), ("Post date", "#id_date", "{{DATE}}")),
            press("Tab"),
            button("Choose author"),
        ),
        (1, click(role("link", "Next"))),
        (
            3,
            click(role("link", "{{AUTHOR}}")),
            write("[contenteditable=true]", "{{LINE}}\n{{OTHER_LINE}}", slowly=True),
            button("More actions"),
        ),
        (1, button("Publish")),
    ],
}
