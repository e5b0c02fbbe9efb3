"""What the checks share."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache
from typing import Any, Literal, NamedTuple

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


class Misfit(NamedTuple):
    """Go skips an unknown or missing field, and fails on one of the wrong type."""

    sort: Literal["unknown", "missing", "wrong"]
    message: str


def read_as(shape: Any, value: Any) -> tuple[Any, list[Misfit]]:
    """For JSON or YAML inside a string: the value as Go reads it, and how that misfits its model."""
    if value is None or not _errors(shape, value):
        return value, []
    fields = _field_names(shape)
    value = _recased(value, fields)
    return value, [_misfit(error, fields) for error in _errors(shape, value)]


def _errors(shape: Any, value: object) -> Sequence[Mapping[str, Any]]:
    try:
        _adapter(shape).validate_python(value, strict=True, extra="forbid")
    except ValidationError as error:
        return error.errors()
    return ()


def _field_names(shape: Any) -> Mapping[str, str]:
    """At any depth, by their lower case."""
    schema = _adapter(shape).json_schema()
    models = (schema, *schema.get("$defs", {}).values())
    return {name.lower(): name for model in models for name in model.get("properties", ())}


def _recased(value: Any, fields: Mapping[str, str]) -> Any:
    """Go matches a key to a field whatever its case."""
    if isinstance(value, dict):
        return {fields.get(str(key).lower(), key): _recased(item, fields) for key, item in value.items()}
    return [_recased(item, fields) for item in value] if isinstance(value, list) else value


def _misfit(error: Mapping[str, Any], fields: Mapping[str, str]) -> Misfit:
    place = format_path(error["loc"]) or "the value"
    if error["type"] == "missing":
        return Misfit("missing", f"{place} is missing; set it")
    if error["type"] != "extra_forbidden":
        return Misfit("wrong", f"{place} has the wrong type")
    key = str(error["loc"][-1]).lower()
    close = get_close_matches(key, fields, n=1, cutoff=0.7)
    guess = f"did you mean {fields[close[0]]}?" if close else "remove it"
    advice = "it belongs at another level" if key in fields else guess
    return Misfit("unknown", f"{place} is not a field that Argo CD 3.5 has; {advice}")
