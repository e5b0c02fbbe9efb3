"""Field-by-field differences between two plain values."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kubeplatform.model.values import UNKNOWN, Path, format_path

ABSENT: Any = object()
_LONGEST_VALUE = 200


@dataclass(frozen=True, slots=True)
class Change:
    """`old` or `new` is ABSENT where the field is added or removed."""

    path: Path
    old: Any
    new: Any

    def __str__(self) -> str:
        if self.old is ABSENT:
            return f"+ {format_path(self.path)}: {_show(self.new)}"
        if self.new is ABSENT:
            return f"- {format_path(self.path)}: {_show(self.old)}"
        return f"~ {format_path(self.path)}: {_show(self.old)} => {_show(self.new)}"


def field_changes(old: Any, new: Any, path: Path = ()) -> Iterator[Change]:
    """Lists are compared by position. An unknown value counts as changed."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from field_changes(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key))
    elif isinstance(old, list) and isinstance(new, list):
        for index in range(max(len(old), len(new))):
            pair = (items[index] if index < len(items) else ABSENT for items in (old, new))
            yield from field_changes(next(pair), next(pair), (*path, index))
    elif old is UNKNOWN or new is UNKNOWN or not _same_scalar(old, new):
        yield Change(path, old, new)


def _same_scalar(old: Any, new: Any) -> bool:
    return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)


def _show(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=lambda _: "<unknown>")
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
