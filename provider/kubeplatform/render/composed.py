"""How a composite and the resources that it composes point at each other."""

import hashlib
import re
import uuid
from collections.abc import Iterable, Iterator

from kubeplatform.model.ref import Ref, group_of
from kubeplatform.model.values import Manifest, dig, with_metadata
from kubeplatform.render.objects import (
    RenderError,
    controller_of,
    has_other_controller,
    label,
    meta,
    quoted,
    type_of,
    type_text,
    with_controller,
)

KEY_ANNOTATION = "crossplane.io/composition-resource-name"
PAUSED_ANNOTATION = "crossplane.io/paused"
COMPOSITE_LABEL = "crossplane.io/composite"
CLAIM_LABELS = ("crossplane.io/claim-name", "crossplane.io/claim-namespace")

_LONGEST_GENERATED_NAME = 63
_SUFFIX_LENGTH = 12
_DNS_LABEL = re.compile(r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?")
_RBAC_KINDS = ("Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding")


def is_legacy(definition: Manifest) -> bool:
    """Whether an XRD's composites keep Crossplane's own fields directly in their spec."""
    default = "LegacyCluster" if definition.get("apiVersion") == "apiextensions.crossplane.io/v1" else ""
    return (dig(definition, "spec", "scope") or default) == "LegacyCluster"


def machinery(legacy: bool) -> tuple[str, ...]:
    """Where a composite keeps Crossplane's own fields."""
    return ("spec",) if legacy else ("spec", "crossplane")


def placeholder_uid(composite: Manifest) -> str:
    """What stands in for the UID of a composite that no cluster has seen."""
    identity = (type_text(composite), meta(composite, "namespace"), meta(composite, "name"))
    return str(uuid.uuid5(uuid.UUID(int=0), "\0".join(identity)))


def name_suffix(composite_uid: str, key: str) -> str:
    return hashlib.sha256((composite_uid + key).encode()).hexdigest()[:_SUFFIX_LENGTH]


def generated_name(prefix: str, composite_uid: str, key: str) -> str:
    room = _LONGEST_GENERATED_NAME - _SUFFIX_LENGTH
    stem = prefix.removesuffix("-")[: room - 1]
    return f"{stem}-{name_suffix(composite_uid, key)}"


def field_manager(composite: Manifest) -> str:
    """Who Crossplane applies a composite's resources as."""
    api_version, kind = type_of(composite)
    identity = f"{meta(composite, 'name')}{kind}.{group_of(api_version)}"
    return f"apiextensions.crossplane.io/composed/{hashlib.sha256(identity.encode()).hexdigest()}"


def composed_refs(composite: Manifest, legacy: bool) -> Iterator[Ref]:
    for ref in dig(composite, *machinery(legacy), "resourceRefs") or ():
        if ref.get("name"):
            yield Ref(*type_of(ref), ref["name"], meta(composite, "namespace") or ref.get("namespace") or "")


def resource_refs(composite: Manifest, resources: Iterable[Manifest]) -> list[Manifest]:
    refs = []
    for resource in resources:
        api_version, kind = type_of(resource)
        namespace = "" if meta(composite, "namespace") else meta(resource, "namespace")
        ref = {
            "apiVersion": api_version,
            "kind": kind,
            "name": meta(resource, "name"),
            "namespace": namespace,
        }
        refs.append({field: value for field, value in ref.items() if value})
    return refs


def with_identity_of(resource: Manifest, observed: Manifest) -> Manifest:
    """An observed resource keeps its address, whatever the function chose."""
    fields = ("name", "namespace", "generateName")
    metadata = {key: value for key, value in (resource.get("metadata") or {}).items() if key not in fields}
    kept = {field: meta(observed, field) for field in fields if meta(observed, field)}
    return {**resource, "metadata": {**metadata, **kept}}


def compose(resource: Manifest, key: str, composite: Manifest) -> Manifest:
    """A function's desired resource, with the name and metadata that Crossplane gives it."""
    root = label(composite, COMPOSITE_LABEL)
    claim = {name: label(composite, name) for name in CLAIM_LABELS}
    resource = with_metadata(
        resource,
        labels={COMPOSITE_LABEL: root, **(claim if all(claim.values()) else {})},
        annotations={KEY_ANNOTATION: key},
    )
    if namespace := meta(composite, "namespace"):
        resource = with_metadata(resource, namespace=namespace)
    if has_other_controller(resource, composite):
        other = controller_of(resource) or {}
        raise RenderError(
            f"cannot render metadata for composed resource {quoted(key)}: cannot set controller reference: "
            f"{meta(resource, 'name')} is already controlled by {other.get('kind')} {other.get('name')} "
            f"(UID {other.get('uid')})"
        )
    if not meta(resource, "name"):
        prefix = meta(resource, "generateName") or f"{root}-"
        name = generated_name(prefix, meta(composite, "uid"), key)
        resource = with_metadata(resource, generateName=prefix, name=name)
    if not _has_valid_name(resource):
        raise RenderError(
            f"cannot apply composed resource {quoted(key)} because it has an invalid name "
            f"{quoted(meta(resource, 'name'))}. Must be a valid RFC 1123 subdomain name."
        )
    return with_controller(resource, composite)


def released(resource: Manifest) -> Manifest:
    """A resource as Crossplane leaves it just before deleting it."""
    labels = dig(resource, "metadata", "labels")
    if labels is None:
        return resource
    kept = {key: value for key, value in labels.items() if key not in (COMPOSITE_LABEL, *CLAIM_LABELS)}
    return {**resource, "metadata": {**resource["metadata"], "labels": kept}}


def _has_valid_name(resource: Manifest) -> bool:
    (api_version, kind), name = type_of(resource), meta(resource, "name")
    if group_of(api_version) == "rbac.authorization.k8s.io" and kind in _RBAC_KINDS:
        name = name.replace(":", "")
    return len(name) <= 253 and all(_DNS_LABEL.fullmatch(part) for part in name.split("."))
