"""What went wrong with a request, from the many ways in which providers say it."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

import httpx2

Kind = Literal[
    "key",
    "forbidden",  # for some other reason than the key
    "quota",
    "daily",  # a rate limit that lasts until tomorrow
    "model",
    "other_api",  # the model is not served through the API that was used
    "address",
    "overflow",
    "too_large",  # for a whole minute's rate limit, so waiting cannot help
    "cut_off",  # the reply ran out of room
    "request",
    "rate",
    "server",
    "timeout",
    "unreachable",
]

_QUOTA = r"insufficient_quota|credit.balance|(spend|usage)_limit_exceeded|billing_(hard_limit|not_active)"
_KEY = r"invalid_api_key|authentication_error|(incorrect|invalid) api key|api key not valid"
_MODEL = (
    r"model_(not_found|decommissioned)|deploymentnotfound|model\b.{0,120}(not found|(does )?not exist)"
    r"|(unknown|invalid) model|not a valid model|not_found_error \w+ model:"
)
_OTHER_API = (
    r"\b(only|use|instead|supported).{0,60}(/responses|responses (api|endpoint))|responses api only"
    r"|not a chat model|unsupported_api_for_model|operation (does not work with|is unsupported)"
)
_OVERFLOW = (
    r"context.(length|size|window)|maximum model length|reduce the length"
    r"|(prompt|input) (is )?too long|exceeds the maximum number of tokens"
    r"|context limit|range of input length|inputs.{0,20}max_new_tokens|max_tokens must be at least 1"
)
_RATE = r"rate.limit|slow_down|too many requests"
_TOO_LARGE = r"request too large.{0,300}(per min|tpm)"
_CUT_OFF = r"output limit was reached|could not finish the message"


@dataclass(frozen=True)
class Refusal:
    kind: Kind
    message: str = ""
    parameter: str = ""
    retry_after: float | None = None
    status: int = 0


def read_refusal(status: int, headers: Mapping[str, str], text: str) -> Refusal:
    """For any answer that is no completion, whatever its status."""
    try:
        error = _error_in(json.loads(text))
    except ValueError:
        is_page = text.lstrip().startswith("<")
        if status < 300:
            return Refusal("address", "a web page") if is_page else Refusal("server", "broken JSON")
        error = {"message": "a web page" if is_page else text}
    if status < 300 and re.fullmatch(r"[45]\d\d", str(error.get("code"))):
        status = int(error["code"])
    message = str(error.get("message") or "no completion")
    match error:
        case {"metadata": {"raw": str(upstream)}}:  # OpenRouter's own message says only that there is one
            message += f": {upstream}"
    kind = _kind(status, f"{error.get('type')} {error.get('code')} {message[:2000]}".lower())
    wait = _retry_after(headers)
    # Gemini names the limit only in the error's details.
    if kind == "rate" and wait is None and re.search(r"per.?day(?!.*try again in)", text, re.IGNORECASE):
        kind = "daily"
    return Refusal(kind, f"HTTP {status}, {message}", str(error.get("param") or ""), wait, status)


def network_refusal(error: BaseException | None) -> Refusal:
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return Refusal("unreachable", str(error))
    if isinstance(error, httpx2.TimeoutException):
        return Refusal("timeout")
    return Refusal("address" if isinstance(error, httpx2.TooManyRedirects) else "server", str(error))


def _error_in(body: Any) -> dict[str, Any]:
    match body:
        case {"error": dict(error)} | [{"error": dict(error)}, *_] | ({"message": _} as error):
            return dict(error)
        case {"error": message} | {"detail": message}:
            return {"message": message}
    return {}


def _kind(status: int, words: str) -> Kind:
    if status == 402 or re.search(_QUOTA, words):
        return "quota"
    if status == 401 or re.search(_KEY, words):
        return "key"
    if re.search(_CUT_OFF, words):
        return "cut_off"
    if re.search(_TOO_LARGE, words):
        return "too_large"
    if status == 413 or (status != 429 and re.search(_OVERFLOW, words)):
        return "overflow"
    if status == 429 or re.search(_RATE, words):
        return "rate"
    if re.search(_OTHER_API, words):
        return "other_api"
    if re.search(_MODEL, words):
        return "model"
    if status == 403:
        return "key" if re.search(r"api.?key|not authenticated|credentials", words) else "forbidden"
    if status in (404, 405, 501) or 300 <= status < 400:
        return "address"
    if (400 <= status < 500 and status not in (408, 409)) or "unsupported_" in words:
        return "request"
    return "server"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, read in (
        ("retry-after-ms", lambda value: float(value) / 1000),
        ("retry-after", float),
        ("retry-after", lambda value: parsedate_to_datetime(value).timestamp() - time.time()),
    ):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := read(headers[name])):
                return max(seconds, 0.0)
    return None
