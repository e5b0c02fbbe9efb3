"""Builds requests. What users wrote stays one path segment, or one label value."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from kubeplatform.model.errors import Invalid

_LABEL_VALUE = r"[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?"
_LABEL = re.compile(rf"(?:[-a-z0-9.]+/)?{_LABEL_VALUE}=(?:{_LABEL_VALUE})?")
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass(repr=False)
class Request:
    method: str
    path: str
    query: Mapping[str, str] = field(default_factory=dict)
    body: Any = None
    content_type: str = "application/json"
    accept: str = "application/json"
    repeatable: bool = True
    """Whether carrying it out twice does no harm."""
    maybe_done: bool = False
    """Set by the transport when an attempt may have been carried out, though it failed."""

    @property
    def target(self) -> str:
        query = urlencode({name: value for name, value in self.query.items() if value})
        return f"{self.path}?{query}" if query else self.path

    def content(self) -> bytes | None:
        if self.body is None:
            return None
        # An apply is parsed as YAML, which takes neither JSON's surrogate pairs nor these characters bare.
        try:
            text = json.dumps(self.body, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
            return _NOT_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()
        except ValueError:
            raise Invalid("a value is NaN, infinite or not valid Unicode; correct it", status=400) from None


def segment(text: str, what: str) -> str:
    # Quoting is not enough: the server splits the path after decoding it, and no name means all objects.
    if text in ("", ".", "..") or "/" in text or "%" in text:
        raise Invalid(
            f'{json.dumps(text)} is not a valid {what}: it cannot be empty, "." or "..", or hold "/" or "%"',
            status=400,
        )
    return quote(text, safe="")


def api_path(api_version: str) -> str:
    group, slash, version = api_version.rpartition("/")
    root = f"/apis/{segment(group, 'API group')}" if slash else "/api"
    return f"{root}/{segment(version, 'API version')}"


def label_selector(labels: Mapping[str, str]) -> str:
    """Selectors have no escapes, so anything that is not a label is refused."""
    terms = [f"{key}={value}" for key, value in labels.items()]
    for term in terms:
        if not _LABEL.fullmatch(term):
            raise Invalid(
                f"cannot select by {json.dumps(term)}: a label holds only letters, digits, -, _ and .",
                status=400,
            )
    return ",".join(terms)
