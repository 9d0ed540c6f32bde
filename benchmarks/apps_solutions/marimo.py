import csv
import shutil

from . import Solution

# Keys that run cells are lost until the kernel has connected, which is when the memory gauge appears.


def _menu(variable):
    """The actions button of the cell that sets this variable."""
    return f'//*[@data-cell-id][contains(., "{variable} =")]//*[@data-testid="cell-actions-button"]'


def _manage_files(job, slip):
    """The slip deletes one file too many."""
    work = job.app.folder / "work"
    shutil.copy(job.offer[0], work)
    (work / "data" / job.values["FILE"]).rename(work / "data" / job.values["NEW_NAME"])
    (work / "data" / job.values["OLD_FILE"]).unlink()
    if slip:
        (work / "scratch.py").unlink()


def _export_rows(job, slip):
    """The slip leaves out the order whose total is exactly the least."""
    header, *rows = csv.reader((job.app.folder / "work" / "orders.csv").read_text().splitlines())
    least = int(job.values["LEAST"]) + slip
    kept = [row for row in rows if row[2] == job.values["CITY"] and int(row[3]) >= least]
    (downloads := job.app.folder / "downloads").mkdir(exist_ok=True)
    (downloads / "orders.csv").write_text("\n".join(map(",".join, [header, *kept])))


NEW_NOTEBOOK = Solution(
    """
    fill //input[@type="password"] "{{PASSWORD}}"
    press enter
    click "New notebook"
    wait "Markdown"
    fill //*[@role="textbox"] "{{CODE}}"
    click "Python"
    fill (//*[@role="textbox"])[2] "{{OTHER_CODE}}"
    click //input[@role="combobox"]
    type "{{FILE}}\\n"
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
    click //*[@role="treeitem"][contains(., "{{FILE}}")]//button
    click "Rename"
    press ctrl+a
    type "{{NEW_NAME}}\\n"
    hover "{{OLD_FILE}}"
    click //*[@role="treeitem"][contains(., "{{OLD_FILE}}")]//button
    click "Delete"
    click "Delete"
    """,
    ("{{NEW_NAME}}", "old-{{NEW_NAME}}"),
    by_hand=_manage_files,
)
EXPORT_ROWS = Solution(
    """
    click "orders.py"
    wait "Markdown"
    wait
    hover "memory stick"
    press ctrl+shift+r
    wait "A101"
    fill "Search..." "{{CITY}}"
    click "total"
    click "Filter"
    """,
    ("{{CITY}}", "A1"),
    by_hand=_export_rows,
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
