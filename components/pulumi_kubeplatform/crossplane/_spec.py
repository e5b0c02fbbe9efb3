"""A composite's spec, from an instance of a user's pydantic model."""

from collections.abc import Iterable
from typing import Any

import pulumi
from pydantic import BaseModel, RootModel, Secret, SecretBytes, SecretStr
from pydantic_core import to_jsonable_python

_SECRET = (Secret, SecretStr, SecretBytes)


def spec_input(spec: Any) -> Any:
    """Of a model, all but the defaults that an XRD made from it supplies."""
    if isinstance(spec, BaseModel):
        return _plain(spec.model_dump(by_alias=True, exclude=_unsent(spec), exclude_none=True))
    return {} if spec is None else spec


def _unsent(value: Any) -> dict[Any, Any]:
    """In the form of pydantic's `exclude`. An unset field may still hold a factory's value, or an edit."""
    if isinstance(value, RootModel):
        return _unsent(value.root)
    whole: list[str] = []
    inner: Iterable[tuple[Any, Any]] = ()
    if isinstance(value, BaseModel):
        model, inner = type(value), value
        whole += model.model_computed_fields
        for name, field in model.model_fields.items():
            is_default = name not in value.model_fields_set and getattr(value, name, None) == field.default
            if is_default and not isinstance(field.default, _SECRET):
                whole.append(name)
    elif isinstance(value, dict | list | tuple):
        inner = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: parts for key, item in inner if (parts := _unsent(item))} | dict.fromkeys(whole, True)


def _plain(value: Any) -> Any:
    if isinstance(value, _SECRET):
        return pulumi.Output.secret(_plain(value.get_secret_value()))
    if isinstance(value, dict):
        return {str(to_jsonable_python(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, set | frozenset):
        # A set's order differs from run to run, which would show as a change.
        return sorted(map(_plain, value), key=repr)
    return to_jsonable_python(value)
