"""What the renderer needs to know of any object: its shape, its owner, its conditions."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import group_of
from kubeplatform.model.values import Manifest, Path, dig, format_path, with_metadata


class RenderError(PlatformError):
    """Rendering ended with no output."""


class Inconclusive(RenderError):
    """The pipeline could not be run here, which says nothing of what it would do in a cluster."""


class FunctionUnavailable(Inconclusive):
    """A function gave no answer."""


@dataclass(frozen=True, slots=True)
class Event:
    type: Literal["Normal", "Warning"]
    reason: str
    message: str


_TEXT_MAP = {"*": str}
_METADATA = {
    **dict.fromkeys(("name", "generateName", "namespace", "uid", "resourceVersion"), str),
    "deletionTimestamp": str,
    "generation": int,
    "labels": _TEXT_MAP,
    "annotations": _TEXT_MAP,
    "ownerReferences": [{"uid": str}],
}
_TYPED = {"apiVersion": str, "kind": str}
NAMED = {"name": str, "namespace": str}
REFERENCE = {**_TYPED, **NAMED}
OBJECT = {**_TYPED, "metadata": _METADATA}
CONDITIONED = {"conditions": [{"type": str}]}
PIPELINE = [
    {
        "step": str,
        "functionRef": NAMED,
        "input": {},
        "credentials": [{"name": str, "secretRef": NAMED}],
        "requirements": {
            "requiredResources": [{**REFERENCE, "requirementName": str, "matchLabels": _TEXT_MAP}],
            "requiredSchemas": [{**_TYPED, "requirementName": str}],
        },
    }
]
_NOUNS = {dict: "a mapping", list: "a list", str: "a string", int: "a whole number"}


def require_shape(value: Any, shape: Any, what: str, path: Path = ()) -> None:
    """Refuse a value whose types the renderer could not work with. Any field may be absent.

    A shape is a type, a list of one shape, or a mapping of field to shape, where `*` is any field.
    """
    wanted: Any = shape if isinstance(shape, type) else type(shape)
    if not isinstance(value, wanted):
        hint = "; put it in quotes" if wanted is str and isinstance(value, int | float) else ""
        raise RenderError(f"{what}: {format_path(path) or 'it'} must be {_NOUNS[wanted]}{hint}")
    if isinstance(shape, list):
        for index, item in enumerate(value):
            require_shape(item, shape[0], what, (*path, index))
    elif isinstance(shape, dict):
        for key, item in value.items():
            inner = shape.get(key, shape.get("*"))
            if inner is not None and item is not None:
                require_shape(item, inner, what, (*path, key))


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def meta(manifest: Manifest, field: str) -> str:
    return dig(manifest, "metadata", field) or ""


def label(manifest: Manifest, key: str) -> str:
    return dig(manifest, "metadata", "labels", key) or ""


def annotation(manifest: Manifest, key: str) -> str:
    return dig(manifest, "metadata", "annotations", key) or ""


def type_of(manifest: Manifest) -> tuple[str, str]:
    return manifest.get("apiVersion") or "", manifest.get("kind") or ""


def type_text(manifest: Manifest) -> str:
    """A type as Go prints it, which goes into generated UIDs and names."""
    api_version, kind = type_of(manifest)
    return f"{group_of(api_version)}/{api_version.rpartition('/')[2]}, Kind={kind}"


def with_field(manifest: Manifest, path: tuple[str, ...], value: Any) -> Manifest:
    """A copy of `manifest` with `value` at `path`, and any missing parents made."""
    key, rest = path[0], path[1:]
    return {**manifest, key: with_field(manifest.get(key) or {}, rest, value) if rest else value}


def controller_of(manifest: Manifest) -> Manifest | None:
    owners = dig(manifest, "metadata", "ownerReferences") or ()
    return next((owner for owner in owners if owner.get("controller") is True), None)


def is_controlled_by(manifest: Manifest, owner: Manifest) -> bool:
    controller = controller_of(manifest)
    return controller is not None and controller.get("uid") == meta(owner, "uid")


def has_other_controller(manifest: Manifest, owner: Manifest) -> bool:
    return controller_of(manifest) is not None and not is_controlled_by(manifest, owner)


def with_controller(manifest: Manifest, owner: Manifest) -> Manifest:
    reference = {
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": meta(owner, "name"),
        "uid": meta(owner, "uid"),
        "controller": True,
        "blockOwnerDeletion": True,
    }
    owners = dig(manifest, "metadata", "ownerReferences") or []
    owners = [reference if other.get("uid") == reference["uid"] else other for other in owners]
    return with_metadata(manifest, ownerReferences=owners if reference in owners else [*owners, reference])


def conditions_of(manifest: Manifest) -> list[Manifest]:
    return dig(manifest, "status", "conditions") or []


def condition_of(manifest: Manifest, type_: str) -> Manifest:
    """Empty if there is none."""
    return next((each for each in conditions_of(manifest) if each.get("type") == type_), {})


def condition(type_: str, status: str, reason: str, message: str = "") -> Manifest:
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    made = {"type": type_, "status": status, "reason": reason, "lastTransitionTime": now}
    return {**made, "message": message} if message else made


def with_conditions(manifest: Manifest, *conditions: Manifest) -> Manifest:
    """Conditions replace those of their type in place. One that says nothing new is left as it was."""
    by_type = {each.get("type"): each for each in conditions_of(manifest)}
    for new in conditions:
        if not _says_the_same(by_type.get(new.get("type"), {}), new):
            by_type[new.get("type")] = new
    return with_field(manifest, ("status", "conditions"), list(by_type.values()))


def marked(manifest: Manifest, *conditions: Manifest) -> Manifest:
    """`with_conditions`, each recording the generation that it speaks of."""
    generation = dig(manifest, "metadata", "generation")
    seen = {"observedGeneration": generation} if generation else {}
    return with_conditions(manifest, *({**each, **seen} for each in conditions))


def _says_the_same(old: Manifest, new: Manifest) -> bool:
    fields = ["type", "status", "reason", "message"]
    if old.get("observedGeneration") and new.get("observedGeneration"):
        fields.append("observedGeneration")
    return all((old.get(field) or "") == (new.get(field) or "") for field in fields)
