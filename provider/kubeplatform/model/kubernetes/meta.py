"""Object metadata, selectors and references."""

from kubeplatform.model.base import Model


class OwnerReference(Model):
    kubernetes_input = "meta.v1.OwnerReferenceArgs"

    api_version: str
    kind: str
    name: str
    uid: str
    block_owner_deletion: bool | None = None
    controller: bool | None = None


class ObjectMeta(Model):
    """The part of an object's metadata that its author writes."""

    kubernetes_input = "meta.v1.ObjectMetaArgs"

    name: str | None = None
    """For a resource, this defaults to its logical name."""
    generate_name: str | None = None
    """For templates. A resource needs a fixed name."""
    namespace: str | None = None
    labels: dict[str, str] | None = None
    annotations: dict[str, str] | None = None
    finalizers: list[str] | None = None
    owner_references: list[OwnerReference] | None = None
    creation_timestamp: str | None = None
    """Has no effect. Go programs write it as null in every template that they export."""


class LabelSelectorRequirement(Model):
    kubernetes_input = "meta.v1.LabelSelectorRequirementArgs"

    key: str
    operator: str
    """`In`, `NotIn`, `Exists` or `DoesNotExist`."""
    values: list[str] | None = None


class LabelSelector(Model):
    kubernetes_input = "meta.v1.LabelSelectorArgs"

    match_labels: dict[str, str] | None = None
    match_expressions: list[LabelSelectorRequirement] | None = None


class LocalObjectReference(Model):
    kubernetes_input = "core.v1.LocalObjectReferenceArgs"

    name: str | None = None


class SecretReference(Model):
    kubernetes_input = "core.v1.SecretReferenceArgs"

    name: str | None = None
    namespace: str | None = None


class SecretKeySelector(Model):
    kubernetes_input = "core.v1.SecretKeySelectorArgs"

    name: str | None = None
    key: str
    optional: bool | None = None
