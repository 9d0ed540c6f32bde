"""The `read` instruction: the text of a file that was downloaded, collected or offered, and of no other."""

import csv
import io
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from rci_agent.browser.chrome.pdfs import is_pdf, pdf_pages
from rci_agent.errors import ActionError, SetupError
from rci_agent.instructions.arguments import quote
from rci_agent.storage import read_text

PART = 8_000  # characters
MOST_BYTES = 50_000_000
MOST_PARTS = 999


def read_part(files: Sequence[Path], name: str, number: int, redact: Callable[[str], str]) -> str:
    """A name that has a secret in it is given as it was shown."""
    fitting = [file for file in files if name in (str(file), redact(str(file)))]
    fitting = fitting or [file for file in files if name in (file.name, redact(file.name))]
    if len(fitting) != 1:
        known = ", ".join(quote(str(file)) for file in fitting or files) or "there is none"
        raise ActionError(f"name one file that was downloaded, collected or offered ({known})")
    parts = _parts_of(redact(_text_of(fitting[0])))  # hidden first, since half a secret is not recognised
    if not 1 <= number <= len(parts):
        raise ActionError(f"the file has only the parts 1 to {len(parts)}")
    if len(parts) == 1:
        return f"all its text is {quote(parts[0])}"
    more = f"; `read {quote(name)} {number + 1}` goes on" if number < min(len(parts), MOST_PARTS) else ""
    return f"part {number} of {len(parts)} is {quote(parts[number - 1])}{more}"


def _text_of(file: Path) -> str:
    try:
        if file.stat().st_size > MOST_BYTES:
            raise ActionError(f"{file.name} is too large: the limit is {MOST_BYTES:,} bytes")
        if is_pdf(file):
            pages = pdf_pages(file.read_bytes())
            return "\n".join(f"[page {n}]\n" * (len(pages) > 1) + text for n, text in enumerate(pages, 1))
        if file.suffix.lower() in (".xlsx", ".xlsm"):
            return _workbook_as_csv(file)
        return read_text(file, MOST_BYTES).replace("\r\n", "\n")
    except OSError as error:
        raise ActionError(f"cannot read {file.name}: {error.strerror}") from error
    except SetupError as error:
        raise ActionError(f"{file.name} is not text, CSV, a PDF or an Excel workbook") from error


def _workbook_as_csv(file: Path) -> str:
    import openpyxl  # late, because it is slow to import

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    try:
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                text.write(f"[sheet {sheet.title}]\n")
                sheet.reset_dimensions()  # which other programs often state wrongly
                for row in sheet.iter_rows(values_only=True):
                    writer.writerow(row)
                    if text.tell() > MOST_BYTES:
                        raise ValueError("it holds too much")
    except Exception as error:  # the library has no error of its own for a broken file
        raise ActionError(f"{file.name} cannot be read as a workbook: {error}") from error
    return text.getvalue()


def _parts_of(text: str) -> list[str]:
    """Each ends with a line, where lines are not too long for that."""
    parts, start = [], 0
    while len(text) - start > PART:
        end = text.rfind("\n", start + PART // 2, start + PART) + 1 or start + PART
        parts.append(text[start:end])
        start = end
    return [*parts, text[start:]]
