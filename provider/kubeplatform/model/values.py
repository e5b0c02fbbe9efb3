"""Manifests as plain data: paths into them, and values that a preview cannot know yet."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NoReturn, TypeAlias, TypeVar

Manifest: TypeAlias = dict[str, Any]
Path: TypeAlias = tuple[str | int, ...]

_T = TypeVar("_T")
_PLAIN_KEY = re.compile(r"[A-Za-z_][\w-]*")


class NotKnownYet(Exception):
    """A question cannot be answered in this run. The text says why, to follow "Not checked:"."""

    def __init__(self, reason: str = "values that are not known until the update runs") -> None:
        super().__init__(reason)


class Unknown:
    """A value that another resource has yet to produce.

    Any use of it raises `NotKnownYet`, so a check that forgets about unknowns is reported as
    not run, and can never reach a wrong verdict. Test for it with `value is UNKNOWN`.
    """

    def _refuse(self, *_: object) -> NoReturn:
        raise NotKnownYet

    __bool__ = __iter__ = __len__ = __contains__ = __getitem__ = __hash__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __str__ = __format__ = __int__ = __float__ = __add__ = __radd__ = _refuse

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") else NotKnownYet()

    def __deepcopy__(self, _memo: object) -> "Unknown":
        return self

    def __repr__(self) -> str:
        return "UNKNOWN"


UNKNOWN: Any = Unknown()


def has_unknown(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(has_unknown, value.values()))
    if isinstance(value, list):
        return any(map(has_unknown, value))
    return value is UNKNOWN


def known_items(items: Iterable[_T] | None) -> Iterator[tuple[int, _T]]:
    """The items of a list that are known, with their indexes, so that siblings still get checked."""
    if items is not UNKNOWN and items is not None:
        yield from ((index, item) for index, item in enumerate(items) if item is not UNKNOWN)


def dig(value: Any, *path: str | int) -> Any:
    """The value at `path`: None if the way is missing, UNKNOWN if it leads through an unknown."""
    for part in path:
        if isinstance(value, dict):
            value = value.get(part)
        elif isinstance(value, list) and isinstance(part, int) and part < len(value):
            value = value[part]
        else:
            return UNKNOWN if value is UNKNOWN else None
    return value


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every scalar under `value`, with its path."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from leaves(item, (*path, index))
    else:
        yield path, value


def replaced(value: Any, path: Path, change: Callable[[Any], Any]) -> Any:
    """A copy of `value` with `change` applied at `path`, sharing the rest. A missing path is left."""
    if not path:
        return change(value)
    part, rest = path[0], path[1:]
    if isinstance(value, dict) and part in value:
        return {**value, part: replaced(value[part], rest, change)}
    if isinstance(value, list) and isinstance(part, int) and part < len(value):
        return [*value[:part], replaced(value[part], rest, change), *value[part + 1 :]]
    return value


def with_metadata(manifest: Manifest, **fields: Any) -> Manifest:
    """A copy of `manifest` with these metadata fields set. Maps, such as labels, are added to."""
    metadata = dict(manifest.get("metadata") or {})
    for name, value in fields.items():
        metadata[name] = {**(metadata.get(name) or {}), **value} if isinstance(value, Mapping) else value
    return {**manifest, "metadata": metadata}


def is_under(path: Path, prefix: Path) -> bool:
    """Whether `path` is `prefix` or lies inside it. A `"*"` in the prefix stands for any one part."""
    return len(path) >= len(prefix) and all(
        wanted in ("*", part) for wanted, part in zip(prefix, path, strict=False)
    )


def format_path(path: Path) -> str:
    """Spell a path as Pulumi does: `spec.sources[0].repoURL`, `metadata.labels["a.b/c"]`."""
    text = "".join(
        f".{part}" if isinstance(part, str) and _PLAIN_KEY.fullmatch(part) else f"[{json.dumps(part)}]"
        for part in path
    )
    return text.removeprefix(".")
