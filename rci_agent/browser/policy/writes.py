"""What can be told about a request from the request alone."""

import json
import re
from urllib.parse import unquote_plus, urlsplit

from rci_agent.browser.chrome.traffic import Sent

READING_METHODS = ("GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY")
_HARM = "delete|destroy|remove|purge|unsubscribe"
_HARMFUL_ADDRESS = re.compile(
    rf"/({_HARM})(\.php|/\d+)?/?(\?|$)|[?&]((action|act|do|op|cmd|task|_method)=({_HARM})(&|$)|({_HARM})=)"
)
_CHATTER = re.compile(
    r"(?<![a-z])(analytics|telemetry|metrics|beacons?|collect|track(ing)?|rum|sentry|envelope|stats|logs?"
    r"|heartbeats?|ping|keep-?alive|(long-?)?poll(ing)?|presence)(?![a-z])"
)


def address_says_harm(url: str) -> bool:
    return bool(_HARMFUL_ADDRESS.search(url))


def needs_a_look(method: str, url: str) -> bool:
    return method not in READING_METHODS or address_says_harm(url)


def may_write(sent: Sent) -> bool:
    if sent.method in READING_METHODS:
        return address_says_harm(sent.url)
    return not _is_graphql_query(sent.body)


def _is_graphql_query(body: str) -> bool:
    """GraphQL sends its reads by POST too, and says which they are."""
    try:
        operations = json.loads(body)
    except (ValueError, RecursionError):
        return False

    def reads(operation: object) -> bool:
        query = operation.get("query") if isinstance(operation, dict) else None
        if not isinstance(query, str) or re.search(r"\bmutation\b", query):
            return False
        return bool(re.match(r"\s*((query|fragment)\b[^{]*)?\{\s*[\w.]", query))

    return bool(operations) and all(map(reads, operations if isinstance(operations, list) else [operations]))


def is_named_as_chatter(sent: Sent) -> bool:
    """Whether its address suggests telemetry, a heartbeat or a poll. That alone excuses no write."""
    parts = urlsplit(sent.url)
    polls = "transport=polling" in parts.query and sent.method == "GET"
    return polls or bool(_CHATTER.search(f"{parts.hostname}{parts.path}".lower()))


def endpoint(sent: Sent) -> str:
    return f"{sent.method} {_without_counters(sent.url.partition('?')[0])}"


def shape(sent: Sent) -> int:
    """The same for a page's repeats of one request, whose counters, times and ids differ."""
    return hash(
        (sent.method, urlsplit(sent.url).netloc, _without_counters(f"{sent.url} {sent.body[:10_000]}"))
    )


def identity(sent: Sent) -> int:
    """The same only for the very same request."""
    return hash((sent.method, sent.url, re.sub(r"WebKitFormBoundary\w+", "", sent.body)))


def _without_counters(text: str) -> str:
    return re.sub(r"\w+", lambda word: word[0] if word[0].replace("_", "").isalpha() else "0", text)


def carries(sent: Sent, word: str) -> bool:
    """Whether the word is in the body or the query, as it is or encoded as a form's field."""
    text = unquote_plus(f"{urlsplit(sent.url).query} {sent.body}")
    edge = r"(?<!\d){}(?!\d)" if word.isdigit() else "{}"  # a few digits are in many a timestamp
    return bool(re.search(edge.format(re.escape(word)), text))


def carries_start_of(sent: Sent, text: str) -> bool:
    """Whether a word of the body could be the part of the text that has been typed so far."""
    return any(map(text.startswith, re.findall(r"\w+", unquote_plus(sent.body[:10_000]))))


def label(sent: Sent) -> str:
    """For a person or a model. It has no query, which may be long or hold a token."""
    return "a WebSocket message" if sent.kind == "WebSocket" else f"{sent.method} {urlsplit(sent.url).path}"
