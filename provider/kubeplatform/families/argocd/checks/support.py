"""What the checks share."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from kubeplatform.model.inventory import Inventory
from kubeplatform.model.values import UNKNOWN, NotKnownYet, format_path, known_items

_MOST_LISTED = 10


@contextmanager
def where_known(inventory: Inventory) -> Iterator[None]:
    """Gives up on one item that turns out to be unknown, so that its siblings still get checked."""
    try:
        yield
    except NotKnownYet as unanswered:
        inventory.skip(unanswered)


def repeats(items: Iterable[Any] | None, key: Callable[[Any], Hashable] = str) -> Iterator[tuple[int, int]]:
    """The index of each item that repeats an earlier one, with the index of that one."""
    first: dict[Hashable, int] = {}
    for index, item in known_items(items):
        try:
            earlier = first.setdefault(key(item), index)
        except NotKnownYet:
            continue
        if earlier != index:
            yield index, earlier


def listing(items: Iterable[str]) -> str:
    known = [item for item in items if item is not UNKNOWN]
    more = f" and {len(known) - _MOST_LISTED} more" if len(known) > _MOST_LISTED else ""
    return (", ".join(known[:_MOST_LISTED]) or "none") + more


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def shape_faults(shape: Any, value: object) -> Iterator[tuple[bool, str]]:
    """How a value inside a string misfits its model, and whether Go would fail on it or skip it."""
    try:
        _adapter(shape).validate_python(value, strict=True, extra="forbid")
    except ValidationError as error:
        for detail in error.errors() if value is not None else ():
            place = format_path(detail["loc"]) or "the value"
            if detail["type"] == "extra_forbidden":
                yield False, f"{place} is not a field that Argo CD 3.5 has; check its spelling"
            elif detail["type"] == "missing":
                yield False, f"{place} is missing; set it"
            else:
                yield True, f"{place} has the wrong type"
