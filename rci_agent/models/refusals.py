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

Kind = Literal[
    "key", "quota", "model", "address", "overflow", "request", "rate", "server", "timeout", "unreachable"
]

_QUOTA = r"insufficient_quota|credit.balance|(spend|usage)_limit_exceeded|billing_(hard_limit|not_active)"
_KEY = r"invalid_api_key|authentication_error|(incorrect|invalid) api key|api key not valid"
_MODEL = (
    r"model_not_found|deploymentnotfound|model\b.{0,120}(not found|does not exist)|(unknown|invalid) model"
)
_OVERFLOW = (
    r"context.(length|size|window)|maximum model length|reduce the length"
    r"|(prompt|input) (is )?too long|exceeds the maximum number of tokens"
)
_RATE = r"rate.limit|slow_down|too many requests"


@dataclass(frozen=True)
class Refusal:
    kind: Kind
    message: str = ""
    parameter: str = ""
    retry_after: float | None = None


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
    kind = _kind(status, f"{error.get('type')} {error.get('code')} {message[:2000]}".lower())
    return Refusal(kind, f"HTTP {status}, {message}", str(error.get("param") or ""), _retry_after(headers))


def _error_in(body: Any) -> dict[str, Any]:
    match body:
        case {"error": dict(error)} | [{"error": dict(error)}, *_] | ({"message": str()} as error):
            return dict(error)
        case {"error": message} | {"detail": message}:
            return {"message": message}
    return {}


def _kind(status: int, words: str) -> Kind:
    if status == 402 or re.search(_QUOTA, words):
        return "quota"
    if status == 401 or re.search(_KEY, words):
        return "key"
    if status == 413 or (status != 429 and re.search(_OVERFLOW, words)):
        return "overflow"
    if status == 429 or re.search(_RATE, words):
        return "rate"
    if re.search(_MODEL, words):
        return "model"
    if status == 403:
        return "key"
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
