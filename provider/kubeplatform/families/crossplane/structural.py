"""Defaulting and validation by a structural schema, as the API server does them.

CEL rules and string formats are left to the server's dry run. Schemas are users' free-form
input, so a keyword of the wrong type is passed over. No message quotes a value: it may be secret.
"""

import json
import operator
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, Path, has_unknown

Fault = tuple[Path, str]

_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "object": ((dict,), "a mapping"),
    "array": ((list,), "a list"),
    "string": ((str,), "a string"),
    "boolean": ((bool,), "true or false"),
    "integer": ((int,), "a whole number"),
    "number": ((int, float), "a number"),
}
_SIZES: dict[type, tuple[str, str]] = {
    str: ("Length", "characters"),
    list: ("Items", "items"),
    dict: ("Properties", "entries"),
}


def keyword(schema: Any, name: str, expected: Any) -> Any:
    """A schema's keyword, or None unless it has the expected type."""
    value = schema.get(name) if isinstance(schema, dict) else None
    if schema is UNKNOWN or value is UNKNOWN:
        raise NotKnownYet
    return value if isinstance(value, expected) else None


def _schema_of(schema: Any, key: str) -> Manifest | None:
    declared = keyword(keyword(schema, "properties", dict), key, dict)
    found: Manifest | None = keyword(schema, "additionalProperties", dict) if declared is None else declared
    return found


def defaulted(value: Any, schema: Any) -> Any:
    """`value` with defaults filled in from the top down, and the nulls that a server drops gone."""
    if isinstance(value, list):
        return [defaulted(item, keyword(schema, "items", dict)) for item in value]
    if not isinstance(value, dict):
        return value
    result = {}
    for key in {**value, **(keyword(schema, "properties", dict) or {})}:
        inner, item = _schema_of(schema, key), value.get(key)
        stays_null = key in value and (inner is None or keyword(inner, "nullable", bool))
        if item is None and not stays_null:
            item = keyword(inner, "default", object)
        if item is not None or stays_null:
            result[key] = defaulted(item, inner)
    return result


def schema_faults(schema: Any, path: Path) -> Iterator[Fault]:
    """The commonest reasons for which an API server refuses the schema of a field."""
    if schema is UNKNOWN:
        return
    if not isinstance(schema, dict):
        yield path, "is no schema; write a mapping, such as {type: string}"
        return
    untyped = any(
        keyword(schema, f"x-kubernetes-{name}", bool) for name in ("int-or-string", "preserve-unknown-fields")
    )
    type_, items = keyword(schema, "type", str), schema.get("items")
    properties, others = keyword(schema, "properties", dict), keyword(schema, "additionalProperties", object)
    if "$ref" in schema:
        yield (*path, "$ref"), "a CRD cannot hold references; write the schema in place"
    elif type_ not in _TYPES and (type_ or not untyped):
        yield (*path, "type"), f"must be one of {', '.join(_TYPES)}"
    elif type_ == "array" and items is None:
        yield (*path, "items"), "an array needs a schema for its items; add one"
    elif properties and others is not None and others is not True:
        yield (*path, "additionalProperties"), "cannot stand beside properties; keep one"
    elif keyword(schema, "uniqueItems", bool):
        yield (*path, "uniqueItems"), "a CRD cannot have this; write x-kubernetes-list-type: set"
    elif keyword(schema, "required", bool) is not None:
        yield (*path, "required"), "must list the names of required fields; name this one in its parent's"
    elif (default := schema.get("default")) is not None:
        # The server judges a default as written, before the defaults of its own fields are filled in.
        for inner, fault in violations(default, schema):
            yield (*path, "default", *inner), f"the schema says that it {fault}"
        for inner, advice in unknown_fields(default, schema):
            yield (*path, "default", *inner), f"the schema has no such field; {advice}"
    for name, field in (properties or {}).items():
        yield from schema_faults(field, (*path, "properties", name))
    if items is not None:
        yield from schema_faults(items, (*path, "items"))
    if isinstance(others, dict):
        yield from schema_faults(others, (*path, "additionalProperties"))


def unknown_fields(value: Any, schema: Any, path: Path = ()) -> Iterator[Fault]:
    if isinstance(value, list) and (items := keyword(schema, "items", dict)):
        for index, item in enumerate(value):
            yield from unknown_fields(item, items, (*path, index))
    if not isinstance(value, dict) or keyword(schema, "type", str) != "object":
        return
    is_open = any(
        keyword(schema, name, bool)
        for name in ("x-kubernetes-preserve-unknown-fields", "additionalProperties")
    )
    implicit = (
        ("apiVersion", "kind", "metadata") if keyword(schema, "x-kubernetes-embedded-resource", bool) else ()
    )
    for key, item in value.items():
        if key in implicit:
            continue
        if (inner := _schema_of(schema, key)) is not None:
            yield from unknown_fields(item, inner, (*path, key))
        elif not is_open:
            close = get_close_matches(key, keyword(schema, "properties", dict) or (), n=1)
            yield (*path, key), f"did you mean {close[0]}?" if close else "remove it, or add it to the schema"


def violations(value: Any, schema: Any, path: Path = ()) -> Iterator[Fault]:
    """Where a defaulted value breaks the schema, each with the rest of a sentence that starts "it"."""
    if value is UNKNOWN or (value is None and (not schema or keyword(schema, "nullable", bool))):
        return
    types, noun = _TYPES.get(keyword(schema, "type", str), ((), ""))
    if keyword(schema, "x-kubernetes-int-or-string", bool):
        types, noun = (int, str), "a whole number or a string"
    if types and type(int(value) if isinstance(value, float) and value.is_integer() else value) not in types:
        yield path, f"must be {noun}"
        return
    yield from ((path, message) for message in _bounds(value, schema))
    if isinstance(value, dict):
        for name in keyword(schema, "required", list) or ():
            if isinstance(name, str) and name not in value:
                yield (*path, name), "is required"
        for key, item in value.items():
            yield from violations(item, _schema_of(schema, key), (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from violations(item, keyword(schema, "items", dict), (*path, index))
    for part in keyword(schema, "allOf", list) or ():
        yield from violations(value, part, path)
    if not has_unknown(value):
        yield from ((path, message) for message in _choices(value, schema))


def _bounds(value: Any, schema: Any) -> Iterator[str]:
    if type(value) in _SIZES:
        suffix, unit = _SIZES[type(value)]
        least, most = (keyword(schema, bound + suffix, int) for bound in ("min", "max"))
        if least is not None and len(value) < least:
            yield f"must have at least {least} {unit}"
        if most is not None and len(value) > most:
            yield f"must have at most {most} {unit}"
    if type(value) in (int, float):
        for name, beyond, inclusive, exclusive in (
            ("minimum", operator.lt, "at least", "more than"),
            ("maximum", operator.gt, "at most", "less than"),
        ):
            limit, strict = (
                keyword(schema, name, int | float),
                keyword(schema, f"exclusive{name.title()}", bool),
            )
            if limit is not None and (beyond(value, limit) or (strict and value == limit)):
                yield f"must be {exclusive if strict else inclusive} {limit}"
        if isinstance(value, int) and (step := keyword(schema, "multipleOf", int)) and value % step:
            yield f"must be a multiple of {step}"
    if isinstance(value, str) and (pattern := keyword(schema, "pattern", str)) and _misses(pattern, value):
        yield f"must match {pattern}"


def _choices(value: Any, schema: Any) -> Iterator[str]:
    def fits(part: Any) -> bool:
        return next(violations(value, part), None) is None

    if (allowed := keyword(schema, "enum", list)) and value not in allowed and not has_unknown(allowed):
        yield f"must be one of {', '.join(map(json.dumps, allowed))}"
    if (parts := keyword(schema, "anyOf", list)) and not any(map(fits, parts)):
        yield "must fit at least one of the schema's anyOf choices"
    if (parts := keyword(schema, "oneOf", list)) and sum(map(fits, parts)) != 1:
        yield "must fit exactly one of the schema's oneOf choices"
    # What this module cannot judge counts as fitting, so a `not` over a format would always fail.
    if (part := keyword(schema, "not", dict)) and "format" not in part and fits(part):
        yield "must not fit the schema's `not`"


def _misses(pattern: str, text: str) -> bool:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.search(pattern, text, options) is None
    except re2.error:
        return False
