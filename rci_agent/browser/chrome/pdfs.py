"""A PDF's text, as a page that can be read, searched and scrolled like any other."""

import base64
import threading
from collections.abc import Callable
from contextlib import closing
from email.message import Message
from html import escape
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pypdfium2

from rci_agent.browser.chrome.devtools import DevTools, Params
from rci_agent.browser.chrome.downloads import Downloads
from rci_agent.instructions.arguments import quote

MOST_PAGES = 2000
LONGEST_OPENING = 1000
NO_TEXT = "This PDF has no text that can be read. It may be a scan."
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe for threads


def is_pdf(file: Path) -> bool:
    return file.suffix.lower() == ".pdf"


def pdf_pages(content: bytes) -> list[str]:
    """The text of each page, or one line that says why there is none."""
    try:
        with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(content)) as document:
            count = len(document)
            pages = [_text_of(document, number) for number in range(min(count, MOST_PAGES))]
    except pypdfium2.PdfiumError as error:
        return [f"This PDF cannot be read: {error}"]
    if not any(map(str.strip, pages)):
        return [NO_TEXT]
    return pages + [f"The other {count - MOST_PAGES} pages were not read."] * (count > MOST_PAGES)


def _text_of(document: pypdfium2.PdfDocument, number: int) -> str:
    with closing(document[number]) as page, closing(page.get_textpage()) as text:
        return str(text.get_text_bounded()).replace("\r\n", "\n")


def pdf_opening(file: Path, redact: Callable[[str], str]) -> str:
    """For the report of a download."""
    text = " ".join(redact(" ".join(pdf_pages(file.read_bytes()))).split())
    if len(text) <= LONGEST_OPENING:
        return f"its text is {quote(text)}"
    return f"its text begins {quote(text[:LONGEST_OPENING])}, and `goto {quote(file.name)}` shows it all"


def pdf_as_html(content: bytes, name: str) -> bytes:
    pages = pdf_pages(content)
    parts = [f"<!doctype html><meta charset=utf-8><title>The text of {escape(name)}</title>"]
    for number, text in enumerate(pages, 1):
        parts += [f"<h2>Page {number} of {len(pages)}</h2>"] * (len(pages) > 1)
        parts += [f"<div>{escape(line)}</div>" for line in text.splitlines()]
    return "".join(parts).encode(errors="replace")


class PdfPages:
    """Chrome's own viewer shows us nothing, so an opened PDF is saved, and its text takes its place."""

    def __init__(self, devtools: DevTools, downloads: Downloads) -> None:
        self._devtools, self._downloads = devtools, downloads

    def is_one(self, paused: Params) -> bool:
        """Of a response that the browser holds. One that is sent as an attachment stays a download."""
        headers = _headers(paused)
        if paused["request"]["url"].startswith("file:"):
            return (
                str(paused["request"]["url"]).lower().endswith(".pdf") and "responseErrorReason" not in paused
            )
        return (
            paused.get("responseStatusCode") == 200
            and "networkId" in paused  # which the request of a download link lacks
            and headers.get_content_type() == "application/pdf"
            and headers.get_content_disposition() != "attachment"
        )

    def show(self, paused: Params) -> bool:
        url, request = paused["request"]["url"], paused["requestId"]
        reply = self._devtools.call("Fetch.getResponseBody", requestId=request)
        if "error" in reply:
            return False
        content = base64.b64decode(reply["body"]) if reply["base64Encoded"] else reply["body"].encode()
        name = _headers(paused).get_filename() or unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])
        if not url.startswith("file:"):
            self._downloads.add(
                name if name.lower().endswith(".pdf") else f"{name or 'document'}.pdf", content
            )
        self._devtools.send(
            "Fetch.fulfillRequest",
            requestId=request,
            responseCode=200,
            responseHeaders=[{"name": "Content-Type", "value": "text/html; charset=utf-8"}],
            body=base64.b64encode(pdf_as_html(content, name)).decode(),
        )
        return True


def _headers(paused: Params) -> Message:
    headers = Message()
    for header in paused.get("responseHeaders", []):
        headers[header["name"]] = header["value"]
    return headers
