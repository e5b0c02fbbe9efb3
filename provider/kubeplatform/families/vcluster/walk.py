"""Ways through a manifest that step round unknown values, so that their siblings still get checked."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from kubeplatform.model.base import Model
from kubeplatform.model.kind import Subject
from kubeplatform.model.quantity import parse_quantity
from kubeplatform.model.shapes import fields_of, models_in
from kubeplatform.model.values import UNKNOWN, Manifest, Path, known_items


def each(value: Any, pattern: str, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The known values at a dotted pattern, in which `*` is every item of a list or map."""
    if value is None or value is UNKNOWN:
        return
    if not pattern:
        yield path, value
        return
    part, _, rest = pattern.partition(".")
    if isinstance(value, dict):
        for key in value if part == "*" else (part,):
            yield from each(value.get(key), rest, (*path, key))
    elif isinstance(value, list) and part == "*":
        for index, item in enumerate(value):
            yield from each(item, rest, (*path, index))


def parts(model: type[Model], value: Any, path: Path = ()) -> Iterator[tuple[Path, type[Model], Manifest]]:
    """Every known mapping under `value` that a model describes, with that model."""
    if isinstance(value, list):
        for index, item in known_items(value):
            yield from parts(model, item, (*path, index))
    elif isinstance(value, dict):
        yield path, model, value
        for name, inner in _nested(model).items():
            if name in value:
                yield from parts(inner, value[name], (*path, name))


def parts_of(subject: Subject, wanted: type[Model]) -> Iterator[tuple[Path, Manifest]]:
    """Each place in a declaration that has this model, or one derived from it."""
    assert subject.kind and subject.kind.model
    for path, model, part in parts(subject.kind.model, subject.manifest):
        if issubclass(model, wanted):
            yield path, part


@cache
def _nested(model: type[Model]) -> Mapping[str, type[Model]]:
    return {field.json_name: inner for field in fields_of(model) for inner in models_in(field.shape)}


def is_set(value: Any) -> bool:
    """Whether the platform would keep this value: it drops whatever is zero or empty."""
    if isinstance(value, dict):
        return any(map(is_set, value.values()))
    return value is not UNKNOWN and bool(value)


def contains(whole: Any, part: Any) -> bool:
    """Whether `whole` says all that `part` does, allowing for dropped zeros and respelt quantities."""
    if isinstance(part, dict):
        fields = whole if isinstance(whole, dict) else {}
        return all(contains(fields.get(key), value) for key, value in part.items())
    if isinstance(part, list):
        items = whole if isinstance(whole, list) else []
        return len(items) == len(part) and all(map(contains, items, part))
    if whole == part or not (whole or part):
        return True
    # A server never respells a quantity with a decimal point, and version 1.10 is not version 1.1.
    amount = parse_quantity(part)
    return amount is not None and amount == parse_quantity(whole) and "." not in str(whole)


def reflects(whole: Any, old: Any, new: Any) -> bool:
    """Whether `whole` has followed an edit from `old` to `new`, including what that took away."""
    return contains(whole, new) and (contains(new, old) or not contains(whole, old))


def is_templated(text: str) -> bool:
    """Whether the platform will run this through Go templating, so that it means nothing yet."""
    return "{{" in text
