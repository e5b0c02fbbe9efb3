"""Fields that only some versions of the platform have. An old one may drop them without a word."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from kubeplatform.families.vcluster.models.projects import ProjectSpec
from kubeplatform.families.vcluster.walk import is_set, parts
from kubeplatform.model.base import Model, Since
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.shapes import fields_of
from kubeplatform.model.values import Manifest, Path, dig, format_path

EMPTY_MEANS_NONE: tuple[Path, ...] = (("spec", "allowedNodeTypes"), ("spec", "allowedNodeProfiles"))
"""Left out, these allow everything, so an empty list must never be lost."""

_GONE: Mapping[type[Model], Mapping[str, str]] = {ProjectSpec: {"rancher": "4.9"}}


def versioned_fields(model: type[Model], manifest: Manifest) -> Iterator[tuple[Path, str]]:
    """Each such field that is given, with what to say if the platform lacks it."""
    for path, inner, part in parts(model, manifest):
        for name, complaint in _complaints(inner).items():
            if part.get(name) is not None:
                yield (*path, name), complaint


@cache
def _complaints(model: type[Model]) -> Mapping[str, str]:
    added = {
        field.json_name: f"the platform is too old for this field, which came with v{marker.version}; "
        "upgrade the platform, or leave the field out"
        for field in fields_of(model)
        if (marker := field.marker(Since))
    }
    return added | {
        name: f"the platform no longer has this field, which went with v{version}; leave it out"
        for name, version in _GONE.get(model, {}).items()
    }


def require_kept(model: type[Model], desired: Manifest, reply: Manifest) -> None:
    """Raise if the reply to a write lacks a versioned field that was sent."""
    dropped = [
        f"{format_path(path)}: {complaint}"
        for path, complaint in versioned_fields(model, desired)
        if dig(reply, *path) is None and (path in EMPTY_MEANS_NONE or is_set(dig(desired, *path)))
    ]
    if dropped:
        raise PlatformError("the platform dropped " + "; it also dropped ".join(dropped))


def schema_lacks(schemas: Manifest, root: Manifest, path: Path) -> bool:
    """Whether an OpenAPI v3 schema says for certain that there is no such field."""
    schema: Any = root
    for part in path:
        while reference := dig(schema, "$ref") or dig(schema, "allOf", 0, "$ref"):
            schema = schemas.get(reference.rpartition("/")[2])
        if isinstance(part, int):
            schema = dig(schema, "items")
        elif not dig(schema, "properties") or schema.get("x-kubernetes-preserve-unknown-fields"):
            return False
        elif (schema := schema["properties"].get(part)) is None:
            return True
    return False
