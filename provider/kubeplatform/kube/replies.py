"""What a reply means: its value, its warnings, or a typed error."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from http.client import responses
from typing import Any

from kubeplatform.model.errors import ApiError, Cause, Conflict, Denied, Invalid, NotFound
from kubeplatform.model.values import dig

_ERROR_OF_STATUS = {400: Invalid, 409: Conflict, 413: Invalid, 422: Invalid}
_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')
_SCHEMA_MISMATCH = "failed to create typed patch object"

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("warning listener", default=None)


class Missing(NotFound):
    """The API server says that the object with this name does not exist."""

    name = ""


@contextmanager
def on_warning(listener: Callable[[str], None]) -> Iterator[None]:
    """Hear the server's warnings, such as deprecations, for the requests that this thread makes."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report_warnings(headers: Iterable[str]) -> None:
    if listener := _listener.get():
        for header in headers:
            # http.client reads headers as Latin-1, and the API server writes UTF-8.
            for text in _WARNING.findall(header.encode("latin-1").decode(errors="replace")):
                listener(re.sub(r"\\(.)", r"\1", text))


def parse_json(data: bytes) -> Any:
    """None for anything else, such as a proxy's error page."""
    try:
        return json.loads(data)
    except ValueError:
        return None


def is_status(body: Any) -> bool:
    return isinstance(body, dict) and body.get("kind") == "Status"


def error_of(status: int, body: Any, request: str, source: str) -> ApiError:
    """`request` is the method and URL. A body that is no Status is never quoted: it could hold anything."""
    summary = f"{status} {responses.get(status, '')}".strip()
    reason = str(body.get("reason") or "") if is_status(body) else ""
    if status == 401:
        message = (
            f"{request}: {summary}; the credentials of {source} are wrong or have expired, so renew them"
        )
        return Denied(message, status=status, reason=reason)
    if not is_status(body):
        message = (
            f"{request}: {summary}, and not as a Kubernetes API would answer; "
            "check the server's URL, and any proxy in front of it"
        )
        return (Denied if status == 403 else ApiError)(message, status=status)

    message = str(body.get("message") or summary)
    causes = [
        Cause(cause.get("reason", ""), cause.get("message", ""), cause.get("field", ""))
        for cause in dig(body, "details", "causes") or ()
    ]
    if status == 404 and reason == "NotFound" and (name := dig(body, "details", "name")):
        missing = Missing(message, status=status, reason=reason)
        missing.name = name
        return missing
    kind: type[ApiError] = Denied if status == 403 else _ERROR_OF_STATUS.get(status, ApiError)
    if status == 500 and _SCHEMA_MISMATCH in message:
        kind = Invalid
    if kind is ApiError:
        message = f"{request}: {summary}: {message}"
    return kind(message, status=status, reason=reason, causes=causes)
