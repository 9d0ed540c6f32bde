from . import Solution

OPEN_TICKET = Solution(
    """
    fill "Username" "agent"
    fill "Password" "{{PASSWORD}}"
    click "Log in"
    click "New ticket"
    fill "Subject" "{{SUBJECT}}"
    select "Customer" "{{CUSTOMER}}"
    click "Urgent"
    click "edit calendar"
    click "Next month"
    click "{{DAY}}"
    fill "Details" "{{LINE}}\\n{{OTHER_LINE}}"
    click "Create ticket"
    """,
    ('click "Next month"', ""),
    lambda job: {"DAY": job.values["DATE"][-2:]},
)


def _waiting(job):
    first, second = (job.app.before["tickets", change.row] for change in job.wanted)
    return {"DUE": first["due"], "OTHER_DUE": second["due"]}


CLOSE_TICKETS = Solution(
    """
    fill "Search" "{{CUSTOMER}}"
    click //tr[td="{{DUE}}" and td="Waiting"]//*[@role="checkbox"]
    click //tr[td="{{OTHER_DUE}}" and td="Waiting"]//*[@role="checkbox"]
    click "Close selected"
    select "Resolution" "{{RESOLUTION}}"
    click "Close tickets"
    """,
    ('click "Close selected"', 'click //tr[td="Open"]//*[@role="checkbox"]\nclick "Close selected"'),
    _waiting,
)
UPDATE_BOARD = Solution(
    """
    click "Board"
    drag "{{CARD}}" "Shipped"
    drag "{{OTHER_CARD}}" "Shipped"
    drag "{{STARTED}}" "Doing"
    click //*[*="{{DROPPED}}"]/button
    """,
    ('"Doing"', '"Shipped"'),
)
GRANT_RIGHTS = Solution(
    """
    click "Teams"
    click //*[*="{{TEAM}}"]/button
    click "On call"
    click //*[@role="dialog"]//*[text()="Tickets"]
    click //*[*="Merge tickets"]/*[@role="checkbox"]
    click "Customers"
    click //*[*="{{RIGHT}}"]/*[@role="checkbox"]
    click "Save"
    """,
    ('"Merge tickets"', '"Close tickets"'),
)
EDIT_RULES = Solution(
    """
    fill "Username" "agent"
    fill "Password" "{{PASSWORD}}"
    press enter
    click "Routing"
    fill //*[@role="textbox"] "{{RULES}}"
    click "Deploy"
    click "Go live"
    """,
    ("{{RULES}}", " {{RULES}}"),
    lambda job: {"RULES": "\n".join(job.wanted[0].values["rules"]) + "\n"},
)
