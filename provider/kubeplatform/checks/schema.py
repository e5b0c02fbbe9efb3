"""Fits a user's data to a kind's model: its spelling, its unknown fields and its types."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

from pydantic import ValidationError

from kubeplatform.model.base import Model, Removed
from kubeplatform.model.findings import UNKNOWN_FIELD, Problem, Rule
from kubeplatform.model.shapes import Field, ListOf, MapOf, Nested, OneOf, Scalar, Shape, fields_of
from kubeplatform.model.values import UNKNOWN, Manifest, Path, dig, has_unknown, replaced

REMOVED_FIELD = Rule("removed-field", "error", "Upstream has removed the field.")
REQUIRED_FIELD = Rule("required-field", "error", "A required field is missing.")
INVALID_VALUE = Rule("invalid-value", "error", "A value has the wrong type, or is none of those allowed.")

_EXPECTED = {
    "string_type": "a string",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a mapping",
    "model_type": "a mapping",
}
_FOUND = {bool: "a boolean", int: "a number", float: "a number", str: "a string", list: "a list"}
_STAND_IN = object()


@cache
def _by_json_name(model: type[Model]) -> Mapping[str, Field]:
    return {field.json_name: field for field in fields_of(model)}


@cache
def _by_any_name(model: type[Model]) -> Mapping[str, Field]:
    spelt = {name: field for field in fields_of(model) for name in (field.attribute, field.name)}
    return {**spelt, **_by_json_name(model)}


def _fitting(shape: Shape, value: Any) -> Shape:
    """Of a union, the option that has the form of `value`."""
    if not isinstance(shape, OneOf):
        return shape
    forms = (Nested, MapOf) if isinstance(value, dict) else ListOf if isinstance(value, list) else Scalar
    return next((option for option in shape.options if isinstance(option, forms)), shape)


def respell(model: type[Model], value: Any) -> Any:
    """`value` in the Kubernetes spelling. None means "not set" in a typed field, and null elsewhere."""
    return _respell(Nested(model), value)


def _respell(shape: Shape, value: Any) -> Any:
    match _fitting(shape, value):
        case Nested(model) if isinstance(value, dict):
            fields, result = _by_any_name(model), {}
            for key, item in value.items():
                field = fields.get(key)
                # A field given in both spellings keeps the extra one, for the check to refuse.
                if field is None or (key != field.json_name and value.get(field.json_name) is not None):
                    result[key] = item
                elif item is not None:
                    result[field.json_name] = _respell(field.shape, item)
            return result
        case ListOf(inner) if isinstance(value, list):
            return [_respell(inner, item) for item in value]
        case MapOf(inner) if isinstance(value, dict):
            return {key: _respell(inner, item) for key, item in value.items()}
        case Scalar(holds_yaml=True) if isinstance(value, dict | list):
            from kubeplatform.files import dump_yaml

            return (
                UNKNOWN if has_unknown(value) else dump_yaml(*(value if isinstance(value, list) else [value]))
            )
    return value


def respell_path(model: type[Model], value: Any, path: Path) -> Path:
    """Where the value at `path` is found after `respell`."""
    shape: Shape = Nested(model)
    result: list[str | int] = []
    for index, part in enumerate(path):
        match _fitting(shape, value):
            case Nested(inner) if part in _by_any_name(inner):
                field = _by_any_name(inner)[str(part)]
                if part != field.json_name and value.get(field.json_name) is not None:
                    return (*result, *path[index:])
                result.append(field.json_name)
                shape = field.shape
            case ListOf(shape) | MapOf(shape):
                result.append(part)
            case Scalar(holds_yaml=True):
                break
            case _:
                return (*result, *path[index:])
        value = dig(value, part)
    return tuple(result)


def respell_text(model: type[Model], path: str) -> str:
    """A path as Pulumi writes it, such as `spec.sources[*].repo_url`, in the Kubernetes spelling."""
    shape: Shape | None = Nested(model)

    def step(part: re.Match[str]) -> str:
        nonlocal shape
        name = part[0].strip('["]')
        match shape:
            case Nested(owner) if field := _by_any_name(owner).get(name):
                shape = field.shape
                return part[0].replace(name, field.json_name)
            case ListOf(inner) | MapOf(inner):
                shape = inner
            case _:
                shape = None
        return part[0]

    return re.sub(r'\["(?:[^"\\]|\\.)*"\]|\[[^]]*\]|[^.[]+', step, path)


def typed_fields(model: type[Model], value: Any) -> Iterator[tuple[Path, type[Model], Field | None]]:
    """Each key in `value` that stands for a field of some model, with that field if there is one."""
    pending: list[tuple[Shape, Any, Path]] = [(Nested(model), value, ())]
    for shape, value, path in pending:
        match _fitting(shape, value):
            case Nested(inner) if isinstance(value, dict):
                fields = _by_json_name(inner)
                for key, item in value.items():
                    field = fields.get(key)
                    yield (*path, key), inner, field
                    if field and isinstance(item, dict | list):
                        pending.append((field.shape, item, (*path, key)))
            case ListOf(shape) if isinstance(value, list):
                pending.extend((shape, item, (*path, index)) for index, item in enumerate(value))
            case MapOf(shape) if isinstance(value, dict):
                pending.extend((shape, item, (*path, key)) for key, item in value.items())


def fit(model: type[Model], body: Manifest) -> tuple[Manifest, list[Problem]]:
    """The problems of `body`, and a copy in which whatever is wrong reads as UNKNOWN.

    The kind's own checks can then trust every type, and still judge the fields that are right.
    """
    problems: list[Problem] = []
    unusable: list[Path] = []
    for path, owner, field in typed_fields(model, body):
        if field is None and not owner.open_ended:
            problem, meant = _unknown_field(owner, path, dig(body, *path[:-1]))
            problems.append(problem)
            unusable.extend(meant)
        elif field and field.markers and (removed := field.marker(Removed)):
            problems.append(
                REMOVED_FIELD.at(path, f"removed in {removed.version}. {_sentence(removed.instead)}")
            )
    for problem in _type_problems(model, body):
        if problem.path not in unusable:
            problems.append(problem)
            unusable.append(problem.path)
    for path in unusable:
        body = replaced(body, path[:-1], lambda parent, key=path[-1]: _blotted(parent, key))  # type: ignore[misc]
    return body, problems


def _blotted(parent: Any, key: str | int) -> Any:
    return (
        {**parent, key: UNKNOWN} if isinstance(parent, dict) else replaced(parent, (key,), lambda _: UNKNOWN)
    )


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."


def _unknown_field(owner: type[Model], path: Path, siblings: Manifest) -> tuple[Problem, list[Path]]:
    """Also the path of the field that was probably meant, so that its absence is not blamed too."""
    key, fields = str(path[-1]), _by_any_name(owner)
    by_letters = {name.replace("_", "").lower(): field for name, field in fields.items()}
    close = get_close_matches(key.replace("_", "").lower(), by_letters, n=1, cutoff=0.7)
    if not close:
        names = ", ".join(sorted(_by_json_name(owner))) or "none"
        return UNKNOWN_FIELD.at(path, f"there is no such field. Remove it; the fields here are: {names}."), []
    field = by_letters[close[0]]
    given = field.json_name in siblings
    if given and key in fields:
        return UNKNOWN_FIELD.at(path, f"this is {field.json_name} a second time. Keep one of the two."), []
    meant = field.name if "_" in key and key not in fields else field.json_name
    problem = UNKNOWN_FIELD.at(path, f'there is no such field; did you mean "{meant}"?')
    return problem, [] if given else [(*path[:-1], field.json_name)]


def _inert(value: Any) -> Any:
    """Without UNKNOWN, which would raise inside pydantic."""
    if isinstance(value, dict):
        return {key: _inert(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_inert(item) for item in value]
    return _STAND_IN if value is UNKNOWN else value


def _type_problems(model: type[Model], body: Manifest) -> Iterator[Problem]:
    try:
        model.model_validate(_inert(body) if has_unknown(body) else body, strict=True)
    except ValidationError as failure:
        for error in failure.errors(include_url=False):
            found = error["input"]
            if error["type"] == "missing":
                path = (*_existing(body, error["loc"][:-1]), error["loc"][-1])
                yield REQUIRED_FIELD.at(path, "this field is required. Set it.")
            elif found is not _STAND_IN:
                yield INVALID_VALUE.at(
                    _existing(body, error["loc"]), _explain(error["type"], error["msg"], found)
                )


def _existing(value: Any, location: Path) -> Path:
    """pydantic puts the names of a union's options among the keys."""
    path = []
    for part in location:
        if (isinstance(value, dict) and part in value) or (isinstance(value, list) and isinstance(part, int)):
            path.append(part)
            value = dig(value, part)
    return tuple(path)


def _explain(error_type: str, message: str, found: Any) -> str:
    """Never quotes the value, which may be a secret."""
    if error_type not in _EXPECTED:
        reason = message.removeprefix("Value error, ").replace("Input should be", "expected")
        return f"{reason[:1].lower()}{reason[1:].rstrip('.')}. Correct the value."
    advice = (
        "Put it in quotes" if error_type == "string_type" and isinstance(found, int | float) else "Correct it"
    )
    seen = "null" if found is None else _FOUND.get(type(found), "a mapping")
    return f"expected {_EXPECTED[error_type]}, found {seen}. {advice}."
