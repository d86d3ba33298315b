"""Each way in which a request fails, as one sentence that names the cause and the fix."""

import ipaddress
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

from banco.sessions.players.contract import Fault
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.providers.key import Key
from banco.sessions.providers.turns import output_cap
from banco.sessions.providers.wire import as_object, as_text

MAX_REPLY_BYTES = 2_000_000
MAX_WAIT_SECONDS = 3600.0

NO_QUOTA = re.compile(r"insufficient.(quota|balance|credits)|credit balance|billing_|usage limits")
TOO_LONG = re.compile(r"context.(length|window|size)|prompt is too long|maximum context|request_too_large")
NO_MODEL = re.compile(
    r"model_not_found|not a valid model|(unknown|invalid) model|not_found_error model:"
    r"|\bmodel (\S+ )?(does not exist|not exist|not found)"
)
STREAM_STATUS = {
    "authentication_error": 401,
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
}


class ServerError(Exception):
    """An error in the server's own words. One that came inside a stream has no status."""

    def __init__(self, status: int | None, body: Any, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status)  # the body may echo the key, so it stays out of the repr
        self.status, self.body, self.headers = status, body, headers or {}


def explain(spec: PlayerSpec, key: Key, error: ServerError) -> Fault:
    body = as_object(error.body).get("error") or error.body
    fields = as_object(body)
    message = key.hide(as_text(body) or as_text(fields.get("message")) or as_text(fields.get("detail")))
    kinds = [as_text(fields.get("code")), as_text(fields.get("type"))]
    clues = " ".join([*kinds, message[:2000]]).lower()
    status = error.status or _stream_status(fields.get("code"), kinds)
    page = "html" in error.headers.get("content-type", "") or message.lstrip().startswith("<")
    said = "" if page else _quote(message)
    name, passing = spec.name, status in (408, 409) or status >= 500

    if status == 402 or NO_QUOTA.search(clues):
        return Fault(f"{name} has no credit or quota left: top up the account{said}.", fatal=True)
    if status == 429:
        text = f"{name} is rate limited: wait, or lower --concurrency{said}."
        return Fault(text, retryable=True, rate_limited=True, retry_after=_wait(error.headers))
    if status == 401 and not key:
        return Fault(f"{name} needs a key: set {spec.key_variable}.", fatal=True)
    if status == 401:  # not quoted, since it often holds part of the key
        return Fault(f"{name} refused the key: check {spec.key_variable}.", fatal=True)
    if status == 413 or (not page and TOO_LONG.search(clues)):
        return context_limit(spec, said)
    if passing:
        text = f"{name} had a server error ({status}): try again later{said}."
        return Fault(text, retryable=True, retry_after=_wait(error.headers))
    if not page and (NO_MODEL.search(clues) or (status == 404 and "model" in clues)):
        fix = f"run `ollama pull {spec.model}`" if spec.provider == "ollama" else "check its name"
        return Fault(f"{spec.endpoint} has no model {spec.model!r}: {fix}{said}.", fatal=True)
    if page or status < 400 or status in (404, 405):
        what = "a web page" if page else f"status {status}"
        return Fault(f"{spec.endpoint} answered with {what}, not a model's reply: check --base-url{said}.", fatal=True)
    if status == 403:  # OpenRouter also answers so when it flags one input
        text = f"{name} denied access: check what the key in {spec.key_variable} may use{said}."
        return Fault(text, fatal="flagged" not in clues)
    return Fault(f"{name} refused the request ({status}): check the player's settings{said}.")


def unreachable(spec: PlayerSpec) -> Fault:
    if is_loopback(spec.endpoint):  # no passing network trouble can explain this
        return Fault(f"Cannot reach {spec.endpoint}: start the server, or check --base-url.", fatal=True)
    return Fault(f"Cannot reach {spec.endpoint}: check the network and --base-url.", retryable=True)


def broke_off(spec: PlayerSpec, how: str) -> Fault:
    return Fault(f"The reply of {spec.name} {how}: try again.", retryable=True)


def output_limit(spec: PlayerSpec) -> Fault:
    text = f"{spec.name} was cut off at its limit of {output_cap(spec):,} tokens: raise --max-tokens."
    return Fault(text, kind="output_limit")


def too_large(spec: PlayerSpec) -> Fault:
    text = f"The reply of {spec.name} is over {MAX_REPLY_BYTES // 1_000_000} MB: lower --max-tokens."
    return Fault(text, kind="output_limit")


def context_limit(spec: PlayerSpec, said: str = "") -> Fault:
    text = f"The session no longer fits the context of {spec.name}: use a larger context{said}."
    return Fault(text, kind="context_limit")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _stream_status(code: Any, kinds: list[str]) -> int:
    if isinstance(code, int) and 400 <= code < 600:
        return code
    return next((STREAM_STATUS[kind] for kind in kinds if kind in STREAM_STATUS), 500)


def _quote(message: str) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in message[:1000]).split()).rstrip(".")
    return f' (it said "{line[:200]}{"…" if len(line) > 200 else ""}")' if line else ""


def _wait(headers: Mapping[str, str]) -> float | None:
    seconds = -1.0
    with suppress(ValueError, OverflowError):
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif "," in (after := headers.get("retry-after", "")):
            seconds = parsedate_to_datetime(after).timestamp() - time.time()
        else:
            seconds = float(after)
    return min(seconds, MAX_WAIT_SECONDS) if seconds >= 0 else None
