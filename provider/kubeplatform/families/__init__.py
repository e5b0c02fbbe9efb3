"""Finds the description of a kind, importing only the family that owns it.

Each family has a `kinds` module whose `KINDS` lists its descriptions.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module

from kubeplatform.model.cluster import Cluster
from kubeplatform.model.errors import KindNotServed, PlatformError
from kubeplatform.model.kind import Kind
from kubeplatform.model.part import Part
from kubeplatform.model.ref import Ref, group_of
from kubeplatform.model.values import Manifest, NotKnownYet, dig

FAMILIES = ("argocd", "coco", "crossplane", "vcluster", "core")

_FAMILY_OF_GROUP = {
    "argoproj.io": "argocd",
    "confidentialcontainers.org": "coco",
    "apiextensions.crossplane.io": "crossplane",
    "ops.crossplane.io": "crossplane",
    "pkg.crossplane.io": "crossplane",
    "management.loft.sh": "vcluster",
    "storage.loft.sh": "vcluster",
}

_KIND_OF_CATEGORY = {"composite": "crossplane:Composite", "claim": "crossplane:Composite"}


def kinds_of(family: str) -> Sequence[Kind]:
    kinds: Sequence[Kind] = import_module(f"{__name__}.{family}.kinds").KINDS
    return kinds


def all_kinds() -> Iterator[Kind]:
    for family in FAMILIES:
        yield from kinds_of(family)


def kind_named(name: str) -> Kind:
    family = name.partition(":")[0]
    for kind in kinds_of(family) if family in FAMILIES else ():
        if kind.name == name:
            return kind
    raise PlatformError(f"this release does not know the kind {name}; upgrade pulumi-kubeplatform")


def part_named(name: str) -> Part:
    """A family whose resources own entries of shared objects lists them in its `parts` module."""
    parts: Sequence[Part] = import_module(f"{__name__}.{name.partition(':')[0]}.parts").PARTS
    for part in parts:
        if part.kind.name == name:
            return part
    raise PlatformError(f"this release does not know the resource {name}; upgrade pulumi-kubeplatform")


def kind_of(manifest: Manifest) -> Kind | None:
    """The description that fits a manifest, which may be malformed or partly unknown."""
    api_version, name = manifest.get("apiVersion"), manifest.get("kind")
    if not isinstance(api_version, str) or not isinstance(name, str):
        return None
    for family in _claimants(manifest, group_of(api_version)):
        for kind in _described(family, api_version, name):
            try:
                if kind.matches is None or kind.matches(manifest):
                    return kind
            except NotKnownYet:
                continue
    return None


def kind_served_as(cluster: Cluster, ref: Ref) -> Kind | None:
    """For a kind that users define, such as a composite, which only discovery tells from any other."""
    try:
        categories = cluster.resource(ref.api_version, ref.kind).categories
    except KindNotServed:
        return None
    return next((kind_named(name) for each, name in _KIND_OF_CATEGORY.items() if each in categories), None)


@cache
def honours_dry_run(group: str) -> bool:
    """Judged for the whole API group, which may have kinds that no family describes."""
    described = kinds_of(_FAMILY_OF_GROUP[group]) if group in _FAMILY_OF_GROUP else ()
    return all(kind.dry_run for kind in described if kind.group == group)


def _claimants(manifest: Manifest, group: str) -> Sequence[str]:
    if group in _FAMILY_OF_GROUP:
        return (_FAMILY_OF_GROUP[group],)
    # Argo CD keeps its clusters, repositories and settings in core kinds, and finds them by label.
    labels = dig(manifest, "metadata", "labels")
    name = dig(manifest, "metadata", "name")
    if manifest["kind"] == "ConfigMap" and isinstance(name, str) and name.startswith("argocd-"):
        return ("argocd", "core")
    if not group and isinstance(labels, dict):
        part_of = labels.get("app.kubernetes.io/part-of")
        if "argocd.argoproj.io/secret-type" in labels or (isinstance(part_of, str) and part_of == "argocd"):
            return ("argocd", "core")
    return ("core",)


@cache
def _described(family: str, api_version: str, name: str) -> Sequence[Kind]:
    return [kind for kind in kinds_of(family) if (kind.api_version, kind.kind) == (api_version, name)]
