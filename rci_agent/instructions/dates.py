"""A date in another form than it was given in, as in `{{DATE:DD/MM/YYYY}}` or `{{DATE:MMMM}}`."""

import re
from datetime import date

_PART = "YYYY|YY|MMMM|MMM|MM|M|DD|D"
DATE_FORM = rf"(?:{_PART})(?:[ ,./-]*(?:{_PART}))*"
_MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
    "November", "December",
)  # fmt: skip
WHOLE_FORMS = (
    *(mark.join(parts) for mark in "/.-" for parts in (("DD", "MM", "YYYY"), ("MM", "DD", "YYYY"))),
    *("D/M/YYYY", "M/D/YYYY", "D.M.YYYY", "YYYY/MM/DD", "YYYYMMDD", "DDMMYYYY", "MMDDYYYY"),
    *(
        "D MMMM YYYY",
        "DD MMMM YYYY",
        "MMMM D, YYYY",
        "MMMM D YYYY",
        "D MMM YYYY",
        "MMM D, YYYY",
        "MMM DD YYYY",
    ),
)
PART_FORMS = ("YYYY", "MMMM", "MMM", "M", "MM", "D", "DD", "MMMM YYYY", "MMM YYYY", "YYYY-MM")


def date_in(value: str) -> date | None:
    """Only the ISO form, since 03/04/2031 means two different days."""
    try:
        return date.fromisoformat(value) if re.fullmatch(r"\d{4}-\d\d-\d\d", value) else None
    except ValueError:
        return None


def written_as(day: date, form: str) -> str:
    month = _MONTHS[day.month - 1]
    parts = {"YYYY": day.year, "YY": f"{day:%y}", "MMMM": month, "MMM": month[:3], "MM": f"{day:%m}"}
    parts |= {"M": day.month, "DD": f"{day:%d}", "D": day.day}
    return re.sub(_PART, lambda found: str(parts[found[0]]), form)


def left_out_by(forms: list[str]) -> str:
    """The form of what none of these forms gives, or "" if they make up the whole date."""
    return "-".join(part for part in ("YYYY", "MM", "DD") if not any(part[0] in form for form in forms))
