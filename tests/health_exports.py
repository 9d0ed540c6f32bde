"""Small Apple Health exports, written record by record. A time such as "1 23:30" is in March 2031."""

from xml.sax.saxutils import quoteattr

WATCH, PHONE = "Ann's Apple\xa0Watch", "Ann's iPhone"


def moment(short, offset="-0500"):
    day, clock = short.split()
    return f"2031-03-{int(day):02} {clock}:00 {offset}"


def times(start, end=None, offset="-0500"):
    return f'startDate="{moment(start, offset)}" endDate="{moment(end or start, offset)}"'


def record(type, value, unit, start, end=None, source=WATCH, model="", offset="-0500"):
    device = f'device="&lt;&lt;HKDevice: 0x{value}&gt;, model:{model}&gt;"' if model else ""
    return (
        f'<Record value="{value}" {times(start, end, offset)} sourceName={quoteattr(source)} unit={quoteattr(unit)} '
        f'{device} type="HKQuantityTypeIdentifier{type}"><MetadataEntry key="k" value="7"/></Record>\n'
    )


def steps(count, *where, **how):
    return record("StepCount", count, "count", *where, **how)


def sleep(state, start, end, source=WATCH):
    return (
        f'<Record type="HKCategoryTypeIdentifierSleepAnalysis" sourceName={quoteattr(source)} '
        f'{times(start, end)} value="HKCategoryValueSleepAnalysis{state}"/>\n'
    )


def xml(*elements, born="1990-01-01", exported="20 12:00", dtd=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE HealthData [\n<!-- <Note> -->{dtd}\n]>\n'
        f'<HealthData locale="en_US">\n<ExportDate value="{moment(exported)}"/>\n'
        f'<Me HKCharacteristicTypeIdentifierDateOfBirth="{born}"/>\n{"".join(elements)}</HealthData>\n'
    )


def export(path, *elements, **how):
    path.write_text(xml(*elements, **how), encoding="utf-8")
    return path
