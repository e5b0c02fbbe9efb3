"""From the Kubernetes spelling of a typed resource's fields to Python's."""

from typing import Any

from kubeplatform.model.base import Model
from kubeplatform.model.shapes import ListOf, MapOf, Nested, Shape, fields_of


class Inexact(Exception):
    """A typed resource would not declare exactly this object."""


def snake_cased(model: type[Model], value: Any) -> Any:
    return _spelt(Nested(model), value)


def _spelt(shape: Shape, value: Any) -> Any:
    match shape:
        case Nested(model) if isinstance(value, dict):
            fields = {field.json_name: field for field in fields_of(model)}
            unknown = value.keys() - fields.keys()
            # Kubernetes knows no `repo_url`, and a typed resource would read it as `repoURL`.
            if any(field.name in unknown or field.attribute in unknown for field in fields.values()):
                raise Inexact
            return dict(
                (key, item) if key in unknown else (fields[key].name, _spelt(fields[key].shape, item))
                for key, item in value.items()
                if item is not None or (key in unknown and model.open_ended)
            )
        case ListOf(inner) if isinstance(value, list):
            return [_spelt(inner, item) for item in value]
        case MapOf(inner) if isinstance(value, dict):
            return {key: _spelt(inner, item) for key, item in value.items()}
    return value
