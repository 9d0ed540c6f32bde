from . import Solution

# Keys that run cells are lost until the kernel has connected, which is when the memory gauge appears.


def _menu(variable):
    """The actions button of the cell that sets this variable."""
    return f'//*[@data-cell-id][contains(., "{variable} =")]//*[@data-testid="cell-actions-button"]'


NEW_NOTEBOOK = Solution(
    """
    fill //input[@type="password"] "{{PASSWORD}}"
    press enter
    click "New notebook"
    wait "Markdown"
    fill //*[@role="textbox"] "{{CODE}}"
    click //input[@role="combobox"]
    type "{{FILE}}\\n"
    click "Python"
    fill (//*[@role="textbox"])[2] "{{OTHER_CODE}}"
    press ctrl+s
    """,
    ("{{OTHER_CODE}}", "{{CODE}}"),
)
FIX_ERROR = Solution(
    """
    click "{{FILE}}"
    wait "gross"
    fill (//*[@role="textbox"])[3] "gross = sum(sales)\\ntotal = gross - refunds"
    wait
    hover "memory stick"
    press ctrl+shift+r
    wait "{{NET}}"
    press ctrl+s
    """,
    ("press ctrl+s\n", "wait\n"),
    lambda job: {"NET": job.expect},
)
TIDY_CELLS = Solution(
    f"""
    click "{{{{FILE}}}}"
    wait "{{{{MOVED}}}}"
    click {_menu("{{DISABLED}}")}
    click "Disable execution"
    click {_menu("{{DELETED}}")}
    click //*[@role="option"][normalize-space()="Delete"]
    click {_menu("{{MOVED}}")}
    click //*[@role="option"][contains(., "Send to top")]
    press ctrl+s
    """,
    ("Send to top", "Send to bottom"),
)
MANAGE_FILES = Solution(
    """
    click "scratch.py"
    wait "Markdown"
    click "folder tree"
    upload //*[@data-testid="file-explorer-upload-button"] "{{UPLOAD}}"
    click "data"
    hover "{{FILE}}"
    click "More options"
    click "Rename"
    press ctrl+a
    type "{{NEW_NAME}}\\n"
    hover "{{OLD_FILE}}"
    click "More options"
    click "Delete"
    click "Delete"
    """,
    ("{{NEW_NAME}}", "old-{{NEW_NAME}}"),
)
# Without a data frame the table has no filter, so the rows are ticked. Once sorted, they are on one page.
EXPORT_ROWS = Solution(
    """
    click "orders.py"
    wait "Markdown"
    wait
    hover "memory stick"
    press ctrl+shift+r
    wait "A101"
    fill "Search..." "{{CITY}}"
    wait "12 rows"
    hover "total"
    click "Column options"
    click "Desc"
    click "{{EACH}}"; press shift+tab; press space
    click "Export"
    click "Download CSV"
    """,
    ('click "Export"', 'press space\nclick "Export"'),  # it unticks one order again
    lambda job: {"EACH": " ".join(job.wanted[1])},
)
SHIP_ORDERS = Solution(
    """
    click "orders.py"
    wait "Markdown"
    wait
    hover "memory stick"
    press ctrl+shift+r
    wait "A101"
    select "Carrier" "{{CARRIER}}"
    fill "Pick-up day" "{{DATE}}"
    click "Insured"
    click "Next page"
    click "{{ORDER}}"
    press shift+tab
    press space
    click "Next page"
    click "{{OTHER_ORDER}}"
    press shift+tab
    press space
    click "Ship the selected orders"
    """,
    ('click "Insured"', ""),
    lambda job: dict(zip(("ORDER", "OTHER_ORDER"), job.wanted[0].values["lines"][0].split(), strict=False)),
)
