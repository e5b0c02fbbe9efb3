"""Paths in rules, which may stand for many fields, and edits that leave their input untouched."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from kubeplatform.model.values import UNKNOWN, Manifest, Path, replaced
from kubeplatform.rules.reader import Node

ABSENT: Any = object()
"""What `lookup` gives for a missing field, since null is a value."""


class AllIndexes:
    """Every item of a list."""


class KeyPattern:
    """Every key of a map in which a Go regular expression is found."""

    def __init__(self, node: Node) -> None:
        import re2

        options = re2.Options()
        options.log_errors = False
        try:
            self.search: Callable[[str], object] = re2.compile(node.text(), options).search
        except re2.error:
            node.refuse(f"{node.text()!r} is no regular expression in Go's syntax (RE2); correct it")


EACH = AllIndexes()

Part: TypeAlias = str | int | AllIndexes | KeyPattern
Pattern: TypeAlias = tuple[Part, ...]


def read_pattern(node: Node) -> Pattern:
    if isinstance(node.value, str):
        node.refuse("expected a list of keys, as in [spec, replicas]")
    return tuple(item.value if isinstance(item.value, str) else _read_part(item) for item in node.items())


def read_field_pattern(node: Node) -> Pattern:
    """A pattern for fields that get set or removed, which list items cannot be."""
    pattern = read_pattern(node)
    if not pattern or not isinstance(pattern[-1], str | KeyPattern):
        node.refuse("must end with a key or a regex, as in [spec, replicas]")
    return pattern


def _read_part(node: Node) -> Part:
    expected = "expected a key, {index: N}, {allIndexes: true} or {regex: R}"
    if not isinstance(node.value, dict):
        node.refuse(f"{expected}; put quotes round a key that looks like a number or a boolean")
    index, every, regex = node.fields("index", "allIndexes", "regex")
    if every.given:
        return EACH
    if index.given:
        if type(index.value) not in (int, float) or index.value < 0 or index.value % 1:
            index.refuse("expected a whole number, from 0")
        return int(index.value)
    return KeyPattern(regex) if regex.given else node.refuse(expected)


def admits(part: Part, step: str | int) -> bool:
    if isinstance(part, KeyPattern):
        return isinstance(step, str) and bool(part.search(step))
    return isinstance(step, int) if part is EACH else part == step


def covers(pattern: Pattern, path: Path) -> bool:
    """Whether `path` is one of the pattern's fields, or lies inside one."""
    return len(path) >= len(pattern) and all(map(admits, pattern, path))


def steps(value: Any, part: Part) -> list[Any]:
    """The keys or indexes of `value` that one part selects."""
    if isinstance(value, dict):
        if isinstance(part, str):
            return [part] if part in value else []
        return [key for key in value if admits(part, key)]
    if isinstance(value, list):
        return [index for index in range(len(value)) if admits(part, index)]
    return []


def find(value: Any, pattern: Pattern, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The fields that exist. An unknown on the way is given in place of all that it may hold."""
    if not pattern or value is UNKNOWN:
        yield path, value
    else:
        for step in steps(value, pattern[0]):
            yield from find(value[step], pattern[1:], (*path, step))


def places(value: Any, pattern: Pattern, path: Path = ()) -> Iterator[Path]:
    """The fields that exist or can be made. Maps are made as needed; lists and their items never are."""
    if not pattern:
        yield path
    elif isinstance(pattern[0], str):
        inner = value.get(pattern[0]) if isinstance(value, dict) else None
        yield from places(inner, pattern[1:], (*path, pattern[0]))
    else:
        for step in steps(value, pattern[0]):
            yield from places(value[step], pattern[1:], (*path, step))


def lookup(value: Any, path: Path) -> Any:
    for step in path:
        if not steps(value, step):
            return ABSENT
        value = value[step]
    return value


def with_value(value: Any, path: Path, new: Any) -> Any:
    """A copy with `new` at `path`. Raises `TypeError` where the way leads through a scalar."""
    if not path:
        return new
    step, rest = path[0], path[1:]
    if isinstance(step, int):
        return [*value[:step], with_value(value[step], rest, new), *value[step + 1 :]]
    if value is not None and not isinstance(value, dict):
        raise TypeError(f"no map to hold {step}")
    return {**(value or {}), step: with_value((value or {}).get(step), rest, new)}


def without(manifest: Manifest, path: Path) -> Manifest:
    """A copy that lacks the map key at `path`."""
    result: Manifest = replaced(manifest, path[:-1], lambda map_: {k: map_[k] for k in map_ if k != path[-1]})
    return result
