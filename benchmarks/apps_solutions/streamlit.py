from . import Solution


def _segments(job):
    _, month, day = job.values["DATE"].split("-")
    return {"MONTH": int(month), "DAY": int(day)}


FILE_CLAIM = Solution(
    """
    click "New claim"
    select "Employee" "{{EMPLOYEE}}"
    select "Project" "{{PROJECT}}"
    fill "month, Date of expense" "{{MONTH}}"
    fill "day, Date of expense" "{{DAY}}"
    fill "Amount (EUR)" "{{AMOUNT}}"
    select "Categories" "{{CATEGORY}}"
    select "Categories" "{{OTHER_CATEGORY}}"
    upload "Receipt" "{{FILE}}"
    click "Submit claim"
    """,
    ("{{AMOUNT}}", "1{{AMOUNT}}"),
    _segments,
)
REJECT_CLAIM = Solution(
    """
    click "Review"
    click "Next"
    click "Next"
    click //*[*[1]="{{EMPLOYEE}}" and *[2]="{{PROJECT}}"]//button
    click "Reject"
    fill "Remark" "{{REMARK}}"
    click "Save decision"
    """,
    ('click "Reject"', ""),
)
EDIT_BUDGET = Solution(
    """
    click "Budgets"
    click //*[contains(@class, "dvn-scroller")] at 700,50
    press arrowdown {{ROWS}}
    press enter
    fill //*[@id="portal"]//input "{{AMOUNT}}"
    press enter
    click "Save budgets"
    """,
    ("{{AMOUNT}}", "{{AMOUNT}}0"),
    lambda job: {"ROWS": job.wanted[0].row - 1},
)
# The date counts only once the focus has left it, hence the click on the heading.
DOWNLOAD_REPORT = Solution(
    """
    click "Reports"
    select "Projects" "{{PROJECT}}"
    select "Projects" "{{OTHER_PROJECT}}"
    click "{{STATUS}}"
    click "More filters"
    fill "month, Spent on or after" "{{MONTH}}"
    fill "day, Spent on or after" "{{DAY}}"
    click //h1
    click "Download CSV"
    """,
    ('click "{{STATUS}}"', ""),
    _segments,
)
CHANGE_POLICY = Solution(
    """
    click "Settings"
    fill "Approve automatically up to (EUR)" "{{LIMIT}}"
    click "Send reminders"
    click "Save limits"
    click "Notice"
    fill //*[@contenteditable="true"] "{{LINE}}\\n{{OTHER_LINE}}"
    click "Publish notice"
    """,
    ("\\n", " "),
)
