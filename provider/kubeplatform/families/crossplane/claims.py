"""A claim, and the composite that Crossplane keeps in step with it."""

from kubeplatform.families.crossplane.definitions import Definition
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig
from kubeplatform.render.composed import CLAIM_LABELS
from kubeplatform.render.objects import meta, type_of

CLAIM_SUFFIX = "q7z0x"
"""Stands in for the random part of the name of a claim's new composite."""

_CLAIM_ONLY = ("resourceRef", "compositeDeletePolicy", "writeConnectionSecretToRef")


def bound_composite(live: Manifest) -> Ref | None:
    """None for a claim that has no composite yet, and for a composite, whose XRD may use the same field."""
    is_claim = meta(live, "namespace") and dig(live, "spec", "crossplane") is None
    ref = dig(live, "spec", "resourceRef")
    if is_claim and dig(ref, "apiVersion") and dig(ref, "kind") and dig(ref, "name"):
        return Ref(*type_of(ref), ref["name"])
    return None


def claimed(
    claim: Manifest, earlier: Manifest | None, bound: Manifest | None, definition: Definition
) -> Manifest:
    """The composite that a claim stands for. `earlier` is the live claim, and `bound` its composite."""
    name, namespace = meta(claim, "name"), meta(claim, "namespace")
    if bound is None:
        reference = {"apiVersion": claim["apiVersion"], "kind": claim["kind"]}
        bound = {
            "apiVersion": claim["apiVersion"],
            "kind": definition.names["kind"],
            "metadata": {
                "name": f"{name}-{CLAIM_SUFFIX}",
                "labels": dict(zip(CLAIM_LABELS, (name, namespace), strict=True)),
            },
            "spec": {"claimRef": {**reference, "name": name, "namespace": namespace}},
        }
    spec = {key: value for key, value in bound["spec"].items() if key in definition.own_spec()}
    spec |= {key: value for key, value in claim["spec"].items() if key not in _CLAIM_ONLY}
    metadata = dict(bound["metadata"])
    for part in ("labels", "annotations"):
        before, after = _passed_on(earlier or {}, part), _passed_on(claim, part)
        theirs = {key: value for key, value in (metadata.get(part) or {}).items() if key not in before}
        metadata[part] = theirs | after
    return definition.with_defaults({**bound, "metadata": metadata, "spec": spec})


def _passed_on(claim: Manifest, part: str) -> Manifest:
    entries = (dig(claim, "metadata", part) or {}).items()
    reserved = ("kubernetes.io", "k8s.io")
    return {key: value for key, value in entries if not key.partition("/")[0].endswith(reserved)}
