# Generated from the models by `python -m kubeplatform.codegen`. Do not edit.
"""Typed inputs for the resources of `pulumi_kubeplatform.crossplane`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Required, TypedDict

if TYPE_CHECKING:
    from pulumi import Input, Output

    from pulumi_kubeplatform import inputs as embedded
    from pulumi_kubeplatform.inputs import Later


class CompositeResourceDefinitionV1Args(TypedDict, total=False):
    spec: Required[CompositeResourceDefinitionV1SpecArgs | Later[Any]]


class CompositeResourceDefinitionV1SpecArgs(TypedDict, total=False):
    group: Required[Input[str]]
    """Immutable."""
    names: Required[Input[KindNamesArgs]]
    """Immutable."""
    versions: Required[Sequence[DefinitionVersionArgs | Later[Any]] | Later[Sequence[Any]]]
    default_composition_ref: Input[NameRefArgs | None]
    """For composites that neither name nor select a Composition."""
    enforced_composition_ref: Input[NameRefArgs | None]
    """For every composite, whatever it names. It cannot be changed to another."""
    default_composition_revision_selector: embedded.LabelSelectorInput | Later[Any] | None
    default_composition_update_policy: Input[Literal["Automatic", "Manual"] | None] | Output[str]
    default_composite_delete_policy: Input[Literal["Background", "Foreground"] | None] | Output[str]
    conversion: ConversionArgs | Later[Any] | None
    metadata: Input[ExtraMetadataArgs | None]
    """Put on the CRD that Crossplane generates."""
    claim_names: Input[KindNamesArgs | None]
    """Only with scope `LegacyCluster`. It cannot be changed once set."""
    connection_secret_keys: Input[Sequence[Input[str]] | None]
    """Only with scope `LegacyCluster`."""
    scope: Input[Literal["LegacyCluster", "Namespaced", "Cluster"] | None] | Output[str]
    """`LegacyCluster` unless given. Immutable."""


class KindNamesArgs(TypedDict, total=False):
    kind: Required[Input[str]]
    plural: Required[Input[str]]
    singular: Input[str | None]
    list_kind: Input[str | None]
    short_names: Input[Sequence[Input[str]] | None]
    categories: Input[Sequence[Input[str]] | None]


class DefinitionVersionArgs(TypedDict, total=False):
    name: Required[Input[str]]
    served: Required[Input[bool]]
    referenceable: Required[Input[bool]]
    """True for exactly one version: the one that is stored, and that Compositions name."""
    schema: Input[VersionSchemaArgs | None]
    additional_printer_columns: Input[Sequence[Input[PrinterColumnArgs]] | None]
    subresources: SubresourcesArgs | Later[Any] | None
    deprecated: Input[bool | None]
    deprecation_warning: Input[str | None]


class VersionSchemaArgs(TypedDict, total=False):
    open_api_v3_schema: Input[Mapping[str, Any] | None]
    """The composite's own `spec` and `status`, sent exactly as written. Crossplane adds its fields."""


class PrinterColumnArgs(TypedDict, total=False):
    name: Required[Input[str]]
    type: Required[Input[str]]
    json_path: Required[Input[str]]
    description: Input[str | None]
    format: Input[str | None]
    priority: Input[int | None]


class SubresourcesArgs(TypedDict, total=False):
    scale: Input[ScaleSubresourceArgs | None]


class ScaleSubresourceArgs(TypedDict, total=False):
    spec_replicas_path: Required[Input[str]]
    status_replicas_path: Required[Input[str]]
    label_selector_path: Input[str | None]


class NameRefArgs(TypedDict, total=False):
    name: Required[Input[str]]


class ConversionArgs(TypedDict, total=False):
    strategy: Required[Input[str]]
    """`None` or `Webhook`."""
    webhook: ConversionWebhookArgs | Later[Any] | None


class ConversionWebhookArgs(TypedDict, total=False):
    conversion_review_versions: Required[Input[Sequence[Input[str]]]]
    client_config: WebhookClientArgs | Later[Any] | None


class WebhookClientArgs(TypedDict, total=False):
    url: Input[str | None]
    service: Input[WebhookServiceArgs | None]
    ca_bundle: Input[str | None]
    """PEM certificates, in base64."""


class WebhookServiceArgs(TypedDict, total=False):
    name: Required[Input[str]]
    namespace: Required[Input[str]]
    path: Input[str | None]
    port: Input[int | None]


class ExtraMetadataArgs(TypedDict, total=False):
    labels: Input[Mapping[str, Input[str]] | None]
    annotations: Input[Mapping[str, Input[str]] | None]


class CompositeResourceDefinitionArgs(TypedDict, total=False):
    spec: Required[CompositeResourceDefinitionSpecArgs | Later[Any]]


class CompositeResourceDefinitionSpecArgs(TypedDict, total=False):
    group: Required[Input[str]]
    """Immutable."""
    names: Required[Input[KindNamesArgs]]
    """Immutable."""
    versions: Required[Sequence[DefinitionVersionArgs | Later[Any]] | Later[Sequence[Any]]]
    default_composition_ref: Input[NameRefArgs | None]
    """For composites that neither name nor select a Composition."""
    enforced_composition_ref: Input[NameRefArgs | None]
    """For every composite, whatever it names. It cannot be changed to another."""
    default_composition_revision_selector: embedded.LabelSelectorInput | Later[Any] | None
    default_composition_update_policy: Input[Literal["Automatic", "Manual"] | None] | Output[str]
    default_composite_delete_policy: Input[Literal["Background", "Foreground"] | None] | Output[str]
    conversion: ConversionArgs | Later[Any] | None
    metadata: Input[ExtraMetadataArgs | None]
    """Put on the CRD that Crossplane generates."""
    claim_names: Input[KindNamesArgs | None]
    """Only with scope `LegacyCluster`. It cannot be changed once set."""
    connection_secret_keys: Input[Sequence[Input[str]] | None]
    """Only with scope `LegacyCluster`."""
    scope: Input[Literal["Namespaced", "Cluster"] | None] | Output[str]
    """`Namespaced` unless given. Immutable."""


class CompositionArgs(TypedDict, total=False):
    spec: Required[CompositionSpecArgs | Later[Any]]


class CompositionSpecArgs(TypedDict, total=False):
    composite_type_ref: Required[Input[TypeRefArgs]]
    """The kind that this composes, at its definition's referenceable version. Immutable."""
    mode: Input[Literal["Pipeline"] | None] | Output[str]
    pipeline: Required[Sequence[PipelineStepArgs | Later[Any]] | Later[Sequence[Any]]]
    write_connection_secrets_to_namespace: Input[str | None]
    """For legacy composites that name no connection Secret of their own."""


class TypeRefArgs(TypedDict, total=False):
    api_version: Required[Input[str]]
    kind: Required[Input[str]]


class PipelineStepArgs(TypedDict, total=False):
    step: Required[Input[str]]
    """A name that is unique in the pipeline."""
    function_ref: Required[Input[NameRefArgs]]
    input: Input[Mapping[str, Any] | None]
    """An object of the function's own kind, sent exactly as written."""
    credentials: Sequence[StepCredentialsArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    requirements: StepRequirementsArgs | Later[Any] | None


class StepCredentialsArgs(TypedDict, total=False):
    name: Required[Input[str]]
    """The key under which the function finds them."""
    source: Required[Input[Literal["None", "Secret"]] | Output[str]]
    secret_ref: Input[SecretRefArgs | None]


class SecretRefArgs(TypedDict, total=False):
    name: Required[Input[str]]
    namespace: Required[Input[str]]


class StepRequirementsArgs(TypedDict, total=False):
    """What a function gets on its first call, without asking."""

    required_resources: Input[Sequence[Input[RequiredResourceArgs]] | None]
    required_schemas: Input[Sequence[Input[RequiredSchemaArgs]] | None]


class RequiredResourceArgs(TypedDict, total=False):
    """Objects to hand to a function: one by name, some by label, or all of the kind."""

    requirement_name: Required[Input[str]]
    api_version: Required[Input[str]]
    kind: Required[Input[str]]
    name: Input[str | None]
    match_labels: Input[Mapping[str, Input[str]] | None]
    namespace: Input[str | None]
    """It does not default to the composite's."""


class RequiredSchemaArgs(TypedDict, total=False):
    requirement_name: Required[Input[str]]
    api_version: Required[Input[str]]
    kind: Required[Input[str]]


class FunctionArgs(TypedDict, total=False):
    spec: Required[RuntimePackageSpecArgs | Later[Any]]


class RuntimePackageSpecArgs(TypedDict, total=False):
    """A package that runs as a Deployment."""

    package: Required[Input[str]]
    """An OCI reference, with its registry's host and a tag or digest."""
    package_pull_policy: Input[str | None]
    """`IfNotPresent` unless given; or `Always`, or `Never`."""
    package_pull_secrets: Input[Sequence[Input[PullSecretArgs]] | None]
    """Secrets in Crossplane's own namespace."""
    revision_activation_policy: Input[str | None]
    """`Automatic` unless given; or `Manual`."""
    revision_history_limit: Input[int | None]
    ignore_crossplane_constraints: Input[bool | None]
    skip_dependency_resolution: Input[bool | None]
    common_labels: Input[Mapping[str, Input[str]] | None]
    common_annotations: Input[Mapping[str, Input[str]] | None]
    runtime_config_ref: Input[RuntimeConfigRefArgs | None]


class PullSecretArgs(TypedDict, total=False):
    name: Input[str | None]


class RuntimeConfigRefArgs(TypedDict, total=False):
    name: Required[Input[str]]
    api_version: Input[str | None]
    kind: Input[str | None]


class ProviderArgs(TypedDict, total=False):
    spec: Required[RuntimePackageSpecArgs | Later[Any]]


class ConfigurationArgs(TypedDict, total=False):
    spec: Required[PackageSpecArgs | Later[Any]]


class PackageSpecArgs(TypedDict, total=False):
    package: Required[Input[str]]
    """An OCI reference, with its registry's host and a tag or digest."""
    package_pull_policy: Input[str | None]
    """`IfNotPresent` unless given; or `Always`, or `Never`."""
    package_pull_secrets: Input[Sequence[Input[PullSecretArgs]] | None]
    """Secrets in Crossplane's own namespace."""
    revision_activation_policy: Input[str | None]
    """`Automatic` unless given; or `Manual`."""
    revision_history_limit: Input[int | None]
    ignore_crossplane_constraints: Input[bool | None]
    skip_dependency_resolution: Input[bool | None]
    common_labels: Input[Mapping[str, Input[str]] | None]
    common_annotations: Input[Mapping[str, Input[str]] | None]


class OperationArgs(TypedDict, total=False):
    spec: Required[OperationSpecArgs | Later[Any]]


class OperationSpecArgs(TypedDict, total=False):
    mode: Input[Literal["Pipeline"] | None] | Output[str]
    pipeline: Required[Sequence[PipelineStepArgs | Later[Any]] | Later[Sequence[Any]]]
    retry_limit: Input[int | None]
    """How many failures end it: 5 unless given."""


class CronOperationArgs(TypedDict, total=False):
    spec: Required[CronOperationSpecArgs | Later[Any]]


class CronOperationSpecArgs(TypedDict, total=False):
    operation_template: Required[OperationTemplateArgs | Later[Any]]
    concurrency_policy: Input[Literal["Allow", "Forbid", "Replace"] | None] | Output[str]
    successful_history_limit: Input[int | None]
    failed_history_limit: Input[int | None]
    schedule: Required[Input[str]]
    """Five cron fields, or a shorthand such as `@daily`."""
    starting_deadline_seconds: Input[int | None]


class OperationTemplateArgs(TypedDict, total=False):
    metadata: Input[Mapping[str, Any] | None]
    spec: Required[OperationSpecArgs | Later[Any]]


class WatchOperationArgs(TypedDict, total=False):
    spec: Required[WatchOperationSpecArgs | Later[Any]]


class WatchOperationSpecArgs(TypedDict, total=False):
    operation_template: Required[OperationTemplateArgs | Later[Any]]
    concurrency_policy: Input[Literal["Allow", "Forbid", "Replace"] | None] | Output[str]
    successful_history_limit: Input[int | None]
    failed_history_limit: Input[int | None]
    watch: Required[Input[WatchArgs]]


class WatchArgs(TypedDict, total=False):
    api_version: Required[Input[str]]
    """Immutable."""
    kind: Required[Input[str]]
    """Immutable."""
    namespace: Input[str | None]
    match_labels: Input[Mapping[str, Input[str]] | None]
