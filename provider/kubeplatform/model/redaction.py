"""Keeps secret values out of text that others wrote, such as an API error or a controller's message."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import quote

from kubeplatform.model.values import UNKNOWN, leaves

MASK = "[secret]"
_SHORTEST_PART = 8
_SHORTEST_ANYWHERE = 6


class Redactor:
    """Call it on text. It knows each secret as is, quoted, in base64, and by its lines and parts."""

    def __init__(self, secrets: Iterable[Any] = ()) -> None:
        self._secrets = list(secrets)

    @cached_property
    def _spellings(self) -> list[str]:
        texts = {text for secret in self._secrets for text in _texts(secret)}
        return sorted({form.lower() for text in texts for form in _forms(text) if form.strip()}, key=len)[
            ::-1
        ]

    def __call__(self, text: str) -> str:
        lowered = text.lower()
        present = [form for form in self._spellings if form in lowered]
        if not present:
            return text
        # A very short secret is hidden only as a word of its own, or it would shred every message.
        patterns = (
            re.escape(form) if len(form) >= _SHORTEST_ANYWHERE else rf"(?<![\w-]){re.escape(form)}(?![\w-])"
            for form in present
        )
        return re.sub("|".join(patterns), MASK, text, flags=re.IGNORECASE)


def may_be_data(key: str | int) -> bool:
    """Whether a key of a secret map is to be hidden too. Hiding a field's name would shred messages."""
    return isinstance(key, str) and len(key) >= _SHORTEST_PART and not key.isalpha()


def _texts(secret: Any) -> Iterator[str]:
    for path, value in leaves(secret):
        yield from (str(key) for key in path if may_be_data(key))
        if value is UNKNOWN or value is None or isinstance(value, bool):
            continue
        texts = [str(value)]
        with suppress(ValueError):
            decoded = base64.b64decode(texts[0], validate=True).decode()
            if len(decoded) >= _SHORTEST_ANYWHERE:
                texts.append(decoded)
        for text in texts:
            yield text
            yield from (part for part in _parts(text) if len(part) >= _SHORTEST_PART)


def _parts(text: str) -> Iterator[str]:
    """What a reader of the value might quote alone: a line, a line's value, a URL's password."""
    for line in text.splitlines():
        yield line.strip()
        if line != text:
            yield line.partition(": ")[2].strip(" \"'")
    yield from re.findall(r"://[^/:@\s]*:([^/@\s]+)@", text)
    if text.startswith("{"):
        with suppress(ValueError, RecursionError):
            yield from (value for _, value in leaves(json.loads(text)) if isinstance(value, str))


def _forms(text: str) -> Iterator[str]:
    raw = text.encode(errors="replace")
    yield from (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1], repr(text)[1:-1])
    yield from (quote(raw, safe=""), base64.b64encode(raw).decode())
