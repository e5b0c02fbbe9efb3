"""CustomResourceDefinitions made from the models, for a cluster that lacks the real operators."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from kubeplatform.model.base import Model
from kubeplatform.model.kind import Kind
from kubeplatform.model.shapes import FreeForm, ListOf, MapOf, Nested, OneOf, Scalar, Shape, fields_of
from kubeplatform.model.values import Manifest

_TYPE_NAMES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_KEEP_UNKNOWN = {"x-kubernetes-preserve-unknown-fields": True}


def crd_for(kinds: Iterable[Kind]) -> list[Manifest]:
    """One CRD for each custom kind, serving all its versions. The first one listed is stored."""
    versions: dict[tuple[str, str], dict[str, Kind]] = defaultdict(dict)
    for kind in kinds:
        if kind.custom and kind.group:
            versions[kind.group, kind.kind].setdefault(kind.api_version, kind)
    return [_crd(list(by_version.values())) for by_version in versions.values()]


def schema_of(model: type[Model], enclosing: frozenset[type[Model]] = frozenset()) -> dict[str, Any]:
    """The model as a structural OpenAPI schema."""
    if model in enclosing:  # A structural schema has no references, so it cannot recurse.
        return {"type": "object", **_KEEP_UNKNOWN}
    fields = fields_of(model)
    schema: dict[str, Any] = {
        "type": "object",
        "properties": {field.json_name: _schema(field.shape, enclosing | {model}) for field in fields},
    }
    if required := [field.json_name for field in fields if field.required]:
        schema["required"] = required
    return schema | _KEEP_UNKNOWN if model.open_ended else schema


def _schema(shape: Shape, enclosing: frozenset[type[Model]]) -> dict[str, Any]:
    match shape:
        case Scalar(scalar, choices):
            return {"type": _TYPE_NAMES[scalar]} | ({"enum": list(choices)} if choices else {})
        case Nested(model):
            return schema_of(model, enclosing)
        case ListOf(item):
            return {"type": "array", "items": _schema(item, enclosing)}
        case MapOf(FreeForm()):
            return {"type": "object", **_KEEP_UNKNOWN}
        case MapOf(value):
            return {"type": "object", "additionalProperties": _schema(value, enclosing)}
        case OneOf(options) if set(options) == {Scalar(int), Scalar(str)}:
            return {"x-kubernetes-int-or-string": True}
        case _:
            return {"nullable": True, **_KEEP_UNKNOWN}


def _crd(versions: list[Kind]) -> Manifest:
    first = versions[0]
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{first.plural}.{first.group}"},
        "spec": {
            "group": first.group,
            "names": {"kind": first.kind, "plural": first.plural, "singular": first.kind.lower()},
            "scope": "Cluster" if first.namespaced is False else "Namespaced",
            "versions": [_version(kind, stored=kind is first) for kind in versions],
        },
    }


def _version(kind: Kind, *, stored: bool) -> Manifest:
    schema: dict[str, Any] = schema_of(kind.model) if kind.model else {"type": "object", **_KEEP_UNKNOWN}
    schema["properties"] = schema.get("properties", {}) | {
        "apiVersion": {"type": "string"},
        "kind": {"type": "string"},
        "metadata": {"type": "object"},
        "status": {"type": "object", **_KEEP_UNKNOWN},
    }
    return {
        "name": kind.api_version.rpartition("/")[2],
        "served": True,
        "storage": stored,
        "schema": {"openAPIV3Schema": schema},
        "subresources": {"status": {}} if kind.status_subresource else {},
    }
