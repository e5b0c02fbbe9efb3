"""A claim is previewed as the composite that Crossplane keeps in step with it."""

from kubeplatform.families.crossplane.definitions import Definition
from kubeplatform.model.values import Manifest, with_metadata
from kubeplatform.render import composed
from kubeplatform.render.objects import meta, with_field

CLAIM_SUFFIX = "q7z0x"
"""Stands in for the random part of the name of a claim's new composite."""

_CLAIM_ONLY = ("resourceRef", "compositeDeletePolicy", "writeConnectionSecretToRef")


def claimed(claim: Manifest, bound: Manifest | None, definition: Definition) -> Manifest:
    """The composite that a claim stands for. `bound` is the live one, if the claim has one."""
    composite = Definition(definition.manifest)
    shared = {key: value for key, value in claim["spec"].items() if key not in _CLAIM_ONLY}
    if bound is not None:
        kept = {key: value for key, value in bound["spec"].items() if key in composite.own_spec()}
        return {**bound, "spec": {**kept, **shared}}
    name, namespace = meta(claim, "name"), meta(claim, "namespace")
    made = {"apiVersion": claim["apiVersion"], "kind": composite.names["kind"], "spec": shared}
    reference = {
        "apiVersion": claim["apiVersion"],
        "kind": claim["kind"],
        "name": name,
        "namespace": namespace,
    }
    labels = dict(zip(composed.CLAIM_LABELS, (name, namespace), strict=True))
    made = with_metadata(made, name=f"{name}-{CLAIM_SUFFIX}", labels=labels)
    return composite.with_defaults(with_field(made, ("spec", "claimRef"), reference))
