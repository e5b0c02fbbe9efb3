"""Kubernetes' own kinds: what is secret in them, and what cannot change in place.

A server dry run finds other immutable fields. These are listed so that a preview with read
rights alone, or with no cluster, shows the replacement too.
"""

from collections.abc import Iterator
from typing import Any

from kubeplatform.model.base import Model
from kubeplatform.model.changes import field_changes
from kubeplatform.model.kind import Kind, Link, Subject, kind_link, object_link
from kubeplatform.model.values import Manifest, Path, dig, known_items

_RBAC = "rbac.authorization.k8s.io"
_DATA = ("data", "stringData", "binaryData")


class ConfigMap(Model):
    data: dict[str, str | None] | None = None
    binary_data: dict[str, str | None] | None = None
    immutable: bool | None = None


class Secret(Model):
    data: dict[str, str | None] | None = None
    string_data: dict[str, str | None] | None = None
    type: str | None = None
    immutable: bool | None = None


def _secret_data(manifest: Manifest) -> Iterator[Path]:
    for section in ("data", "stringData"):
        entries = manifest.get(section)
        yield from ((section, key) for key in entries) if isinstance(entries, dict) else [(section,)]
    yield ("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")


def _frozen_data(old: Subject, new: Subject) -> Iterator[Path]:
    if old.manifest.get("immutable") is True:
        for key in (*_DATA, "immutable"):
            if any(field_changes(old.manifest.get(key) or {}, new.manifest.get(key, {}))):
                yield (key,)


def _secret_replacements(old: Subject, new: Subject) -> Iterator[Path]:
    yield from _frozen_data(old, new)
    if (old.manifest.get("type") or "Opaque") != (new.manifest.get("type") or "Opaque"):
        yield ("type",)


def _defined_kind(subject: Subject) -> Iterator[Link]:
    yield kind_link(dig(subject.manifest, "spec", "group"), dig(subject.manifest, "spec", "names", "kind"))


def _bound_role(subject: Subject) -> Iterator[Link]:
    kind, name = dig(subject.manifest, "roleRef", "kind"), dig(subject.manifest, "roleRef", "name")
    namespace = dig(subject.manifest, "metadata", "namespace") if kind == "Role" else None
    yield object_link(_RBAC, kind, name, namespace or "")
    for _, member in known_items(subject.manifest.get("subjects")):
        if dig(member, "kind") == "ServiceAccount":
            yield object_link("", "ServiceAccount", member.get("name"), member.get("namespace") or "")


def _built_in(api_version: str, kind: str, *immutable: Path, namespaced: bool = True, **rest: Any) -> Kind:
    return Kind(
        name=f"core:{kind}",
        api_version=api_version,
        kind=kind,
        namespaced=namespaced,
        custom=False,
        immutable=immutable,
        **rest,
    )


_SELECTOR = ("spec", "selector")

KINDS = (
    _built_in("v1", "ConfigMap", model=ConfigMap, replacements=_frozen_data),
    _built_in("v1", "Secret", model=Secret, secrets=_secret_data, replacements=_secret_replacements),
    _built_in(
        "v1",
        "Namespace",
        namespaced=False,
        replacement_warning="That deletes every object in it; only this program's are created again.",
    ),
    _built_in("apps/v1", "Deployment", _SELECTOR),
    _built_in("apps/v1", "DaemonSet", _SELECTOR),
    _built_in("apps/v1", "ReplicaSet", _SELECTOR),
    _built_in("apps/v1", "StatefulSet", _SELECTOR, ("spec", "serviceName")),
    _built_in("batch/v1", "Job", _SELECTOR, ("spec", "template", "spec", "containers")),
    _built_in(f"{_RBAC}/v1", "RoleBinding", ("roleRef", "name"), ("roleRef", "kind"), needs=_bound_role),
    _built_in(f"{_RBAC}/v1", "ClusterRoleBinding", ("roleRef", "name"), namespaced=False, needs=_bound_role),
    _built_in(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        namespaced=False,
        supplies=_defined_kind,
        replacement_warning="That deletes every object of its kind; only this program's are created again.",
    ),
)
