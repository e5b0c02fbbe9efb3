"""CompositeResourceDefinitions, which add a kind of composite to the cluster."""

from typing import Annotated, Any, Literal

from pydantic import Field

from kubeplatform.families.crossplane.models.pipeline import NameRef
from kubeplatform.model.base import Model
from kubeplatform.model.kubernetes.meta import LabelSelector


class KindNames(Model):
    kind: str
    plural: str
    singular: str | None = None
    list_kind: str | None = None
    short_names: list[str] | None = None
    categories: list[str] | None = None


class WebhookService(Model):
    name: str
    namespace: str
    path: str | None = None
    port: int | None = None


class WebhookClient(Model):
    url: str | None = None
    service: WebhookService | None = None
    ca_bundle: str | None = None
    """PEM certificates, in base64."""


class ConversionWebhook(Model):
    conversion_review_versions: list[str]
    client_config: WebhookClient | None = None


class Conversion(Model):
    strategy: str
    """`None` or `Webhook`."""
    webhook: ConversionWebhook | None = None


class PrinterColumn(Model):
    name: str
    type: str
    json_path: str
    description: str | None = None
    format: str | None = None
    priority: int | None = None


class VersionSchema(Model):
    open_api_v3_schema: dict[str, Any] | None = Field(None, alias="openAPIV3Schema")
    """The composite's own `spec` and `status`, sent exactly as written. Crossplane adds its fields."""


class ScaleSubresource(Model):
    spec_replicas_path: str
    status_replicas_path: str
    label_selector_path: str | None = None


class Subresources(Model):
    scale: ScaleSubresource | None = None


class DefinitionVersion(Model):
    name: str
    served: bool
    referenceable: bool
    """True for exactly one version: the one that is stored, and that Compositions name."""
    schema_: VersionSchema | None = None
    additional_printer_columns: list[PrinterColumn] | None = None
    subresources: Subresources | None = None
    deprecated: bool | None = None
    deprecation_warning: Annotated[str, Field(max_length=256)] | None = None


class ExtraMetadata(Model):
    labels: dict[str, str] | None = None
    annotations: dict[str, str] | None = None


class _DefinitionSpec(Model):
    group: str
    """Immutable."""
    names: KindNames
    """Immutable."""
    versions: list[DefinitionVersion]
    default_composition_ref: NameRef | None = None
    """For composites that neither name nor select a Composition."""
    enforced_composition_ref: NameRef | None = None
    """For every composite, whatever it names. It cannot be changed to another."""
    default_composition_revision_selector: LabelSelector | None = None
    default_composition_update_policy: Literal["Automatic", "Manual"] | None = None
    default_composite_delete_policy: Literal["Background", "Foreground"] | None = None
    conversion: Conversion | None = None
    metadata: ExtraMetadata | None = None
    """Put on the CRD that Crossplane generates."""
    claim_names: KindNames | None = None
    """Only with scope `LegacyCluster`. It cannot be changed once set."""
    connection_secret_keys: list[str] | None = None
    """Only with scope `LegacyCluster`."""


class CompositeResourceDefinitionSpec(_DefinitionSpec):
    scope: Literal["Namespaced", "Cluster"] | None = None
    """`Namespaced` unless given. Immutable."""


class CompositeResourceDefinition(Model):
    spec: CompositeResourceDefinitionSpec


class CompositeResourceDefinitionV1Spec(_DefinitionSpec):
    scope: Literal["LegacyCluster", "Namespaced", "Cluster"] | None = None
    """`LegacyCluster` unless given. Immutable."""


class CompositeResourceDefinitionV1(Model):
    spec: CompositeResourceDefinitionV1Spec
