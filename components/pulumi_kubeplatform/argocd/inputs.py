# Generated from the models by `python -m kubeplatform.codegen`. Do not edit.
"""Typed inputs for the resources of `pulumi_kubeplatform.argocd`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Required, TypedDict

if TYPE_CHECKING:
    from pulumi import Input

    from pulumi_kubeplatform.inputs import Later


class ApplicationArgs(TypedDict, total=False):
    spec: Required[ApplicationSpecArgs | Later[Any]]
    operation: OperationArgs | Later[Any] | None
    """A request that the controller removes when done. To start a sync, pass `sync=True` instead."""


class ApplicationSpecArgs(TypedDict, total=False):
    project: Required[Input[str]]
    destination: Required[Input[ApplicationDestinationArgs]]
    source: ApplicationSourceArgs | Later[Any] | None
    sources: Sequence[ApplicationSourceArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    """Hides `source`, unless empty. Since Argo CD 2.6."""
    source_hydrator: SourceHydratorArgs | Later[Any] | None
    """Hides both `source` and `sources`. Since Argo CD 2.14."""
    sync_policy: SyncPolicyArgs | Later[Any] | None
    ignore_differences: Input[Sequence[Input[ResourceIgnoreDifferencesArgs]] | None]
    info: Input[Sequence[Input[InfoArgs]] | None]
    """Shown in Argo CD's UI."""
    revision_history_limit: Input[int | None]


class ApplicationDestinationArgs(TypedDict, total=False):
    server: Input[str | None]
    """The URL of a registered cluster."""
    name: Input[str | None]
    """The name of a registered cluster. An Application gives this or `server`, not both."""
    namespace: Input[str | None]


class ApplicationSourceArgs(TypedDict, total=False):
    repo_url: Required[Input[str]]
    path: Input[str | None]
    chart: Input[str | None]
    target_revision: Input[str | None]
    """A branch, tag or commit, or a chart's version. For Git it defaults to HEAD."""
    tag_prefix: Input[str | None]
    ref: Input[str | None]
    """In `sources`, the name by which other sources read this one's files."""
    name: Input[str | None]
    """Shown in Argo CD's UI."""
    helm: ApplicationSourceHelmArgs | Later[Any] | None
    kustomize: ApplicationSourceKustomizeArgs | Later[Any] | None
    directory: ApplicationSourceDirectoryArgs | Later[Any] | None
    plugin: ApplicationSourcePluginArgs | Later[Any] | None
    ksonnet: Any
    """Removed in Argo CD 2.4: `directory.jsonnet` or a `plugin`."""


class ApplicationSourceHelmArgs(TypedDict, total=False):
    release_name: Input[str | None]
    """Defaults to the Application's name."""
    namespace: Input[str | None]
    """The namespace to render for. Defaults to the destination's."""
    value_files: Input[Sequence[Input[str]] | None]
    """Paths in the repository. `$name/path` reads from the source whose `ref` is `name`."""
    ignore_missing_value_files: Input[bool | None]
    values: Input[str | Mapping[str, Any] | Sequence[Any] | None]
    """Values as YAML text. Unread when `valuesObject` is set. YAML text, or a mapping or a list to be
    written as such."""
    values_object: Input[Mapping[str, Any] | None]
    parameters: Input[Sequence[Input[HelmParameterArgs]] | None]
    file_parameters: Input[Sequence[Input[HelmFileParameterArgs]] | None]
    pass_credentials: Input[bool | None]
    """Send the repository's credentials to other hosts too."""
    skip_crds: Input[bool | None]
    skip_schema_validation: Input[bool | None]
    skip_tests: Input[bool | None]
    api_versions: Input[Sequence[Input[str]] | None]
    """The APIs that the chart is told of, instead of the destination's."""
    kube_version: Input[str | None]
    version: Input[str | None]
    """The version of Helm itself. The chart's version is `targetRevision`."""


class HelmParameterArgs(TypedDict, total=False):
    name: Input[str | None]
    value: Input[str | None]
    force_string: Input[bool | None]
    """Pass it as `--set-string`."""


class HelmFileParameterArgs(TypedDict, total=False):
    name: Input[str | None]
    path: Input[str | None]


class ApplicationSourceKustomizeArgs(TypedDict, total=False):
    name_prefix: Input[str | None]
    name_suffix: Input[str | None]
    namespace: Input[str | None]
    images: Input[Sequence[Input[str]] | None]
    """Overrides, each `image:tag` or `old=new:tag`."""
    replicas: Input[Sequence[Input[KustomizeReplicaArgs]] | None]
    patches: Sequence[KustomizePatchArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    components: Input[Sequence[Input[str]] | None]
    ignore_missing_components: Input[bool | None]
    common_labels: Input[Mapping[str, Input[str]] | None]
    force_common_labels: Input[bool | None]
    label_without_selector: Input[bool | None]
    label_include_templates: Input[bool | None]
    common_annotations: Input[Mapping[str, Input[str]] | None]
    common_annotations_envsubst: Input[bool | None]
    force_common_annotations: Input[bool | None]
    api_versions: Input[Sequence[Input[str]] | None]
    kube_version: Input[str | None]
    version: Input[str | None]
    """One of the versions that `argocd.KustomizeOptions` registers."""


class KustomizeReplicaArgs(TypedDict, total=False):
    name: Required[Input[str]]
    count: Required[Input[int | str]]


class KustomizePatchArgs(TypedDict, total=False):
    patch: Input[str | None]
    path: Input[str | None]
    target: Input[KustomizeSelectorArgs | None]
    options: Input[Mapping[str, Input[bool]] | None]


class KustomizeSelectorArgs(TypedDict, total=False):
    group: Input[str | None]
    version: Input[str | None]
    kind: Input[str | None]
    name: Input[str | None]
    namespace: Input[str | None]
    label_selector: Input[str | None]
    annotation_selector: Input[str | None]


class ApplicationSourceDirectoryArgs(TypedDict, total=False):
    recurse: Input[bool | None]
    include: Input[str | None]
    """A glob: only files that match it are read."""
    exclude: Input[str | None]
    """A glob: files that match it are skipped."""
    jsonnet: ApplicationSourceJsonnetArgs | Later[Any] | None


class ApplicationSourceJsonnetArgs(TypedDict, total=False):
    ext_vars: Input[Sequence[Input[JsonnetVarArgs]] | None]
    tlas: Input[Sequence[Input[JsonnetVarArgs]] | None]
    """Top-level arguments."""
    libs: Input[Sequence[Input[str]] | None]


class JsonnetVarArgs(TypedDict, total=False):
    name: Required[Input[str]]
    value: Required[Input[str]]
    code: Input[bool | None]
    """Evaluate the value as Jsonnet instead of passing it as a string."""


class ApplicationSourcePluginArgs(TypedDict, total=False):
    name: Input[str | None]
    """Leave it out to have Argo CD discover the plugin."""
    env: Input[Sequence[Input[EnvEntryArgs]] | None]
    parameters: Input[Sequence[Input[ApplicationSourcePluginParameterArgs]] | None]


class EnvEntryArgs(TypedDict, total=False):
    name: Required[Input[str]]
    value: Required[Input[str]]


class ApplicationSourcePluginParameterArgs(TypedDict, total=False):
    name: Input[str | None]
    string: Input[str | None]
    array: Input[Sequence[Input[str]] | None]
    map: Input[Mapping[str, Input[str]] | None]


class SourceHydratorArgs(TypedDict, total=False):
    dry_source: Required[DrySourceArgs | Later[Any]]
    """What is rendered."""
    sync_source: Required[Input[SyncSourceArgs]]
    """Where the rendered manifests are committed, and synced from."""
    hydrate_to: Input[HydrateToArgs | None]
    """A staging branch to commit to instead. Something else must promote it."""


class DrySourceArgs(TypedDict, total=False):
    repo_url: Required[Input[str]]
    path: Required[Input[str]]
    target_revision: Required[Input[str]]
    helm: ApplicationSourceHelmArgs | Later[Any] | None
    kustomize: ApplicationSourceKustomizeArgs | Later[Any] | None
    directory: ApplicationSourceDirectoryArgs | Later[Any] | None
    plugin: ApplicationSourcePluginArgs | Later[Any] | None


class SyncSourceArgs(TypedDict, total=False):
    target_branch: Required[Input[str]]
    path: Required[Input[str]]
    repo_url: Input[str | None]
    """Defaults to the dry source's. Since Argo CD 3.5."""


class HydrateToArgs(TypedDict, total=False):
    target_branch: Required[Input[str]]


class SyncPolicyArgs(TypedDict, total=False):
    automated: Input[SyncPolicyAutomatedArgs | None]
    sync_options: Input[Sequence[Input[str]] | None]
    """Such as `CreateNamespace=true`."""
    retry: RetryStrategyArgs | Later[Any] | None
    managed_namespace_metadata: Input[ManagedNamespaceMetadataArgs | None]


class SyncPolicyAutomatedArgs(TypedDict, total=False):
    enabled: Input[bool | None]
    """True unless set: an empty `automated` turns automated sync on. Since Argo CD 3.1."""
    prune: Input[bool | None]
    """Delete what is no longer in the source."""
    self_heal: Input[bool | None]
    """Sync again when the live objects change."""
    allow_empty: Input[bool | None]
    """Let a sync prune everything."""


class RetryStrategyArgs(TypedDict, total=False):
    limit: Input[int | None]
    """Negative for no limit."""
    backoff: Input[BackoffArgs | None]
    refresh: Input[bool | None]
    """Retry with the latest revision instead of the one that failed."""


class BackoffArgs(TypedDict, total=False):
    duration: Input[str | None]
    """Such as `5s` or `2m`. A bare number is seconds."""
    factor: Input[int | None]
    max_duration: Input[str | None]


class ManagedNamespaceMetadataArgs(TypedDict, total=False):
    labels: Input[Mapping[str, Input[str]] | None]
    annotations: Input[Mapping[str, Input[str]] | None]


class ResourceIgnoreDifferencesArgs(TypedDict, total=False):
    kind: Required[Input[str]]
    group: Input[str | None]
    name: Input[str | None]
    namespace: Input[str | None]
    json_pointers: Input[Sequence[Input[str]] | None]
    jq_path_expressions: Input[Sequence[Input[str]] | None]
    managed_fields_managers: Input[Sequence[Input[str]] | None]


class InfoArgs(TypedDict, total=False):
    name: Required[Input[str]]
    value: Required[Input[str]]


class OperationArgs(TypedDict, total=False):
    sync: SyncOperationArgs | Later[Any] | None
    retry: RetryStrategyArgs | Later[Any] | None
    initiated_by: Input[OperationInitiatorArgs | None]
    info: Input[Sequence[Input[InfoArgs]] | None]


class SyncOperationArgs(TypedDict, total=False):
    revision: Input[str | None]
    revisions: Input[Sequence[Input[str]] | None]
    source: ApplicationSourceArgs | Later[Any] | None
    sources: Sequence[ApplicationSourceArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    resources: Input[Sequence[Input[SyncOperationResourceArgs]] | None]
    manifests: Input[Sequence[Input[str]] | None]
    prune: Input[bool | None]
    dry_run: Input[bool | None]
    sync_options: Input[Sequence[Input[str]] | None]
    sync_strategy: SyncStrategyArgs | Later[Any] | None
    auto_heal_attempts_count: Input[int | None]


class SyncOperationResourceArgs(TypedDict, total=False):
    kind: Required[Input[str]]
    name: Required[Input[str]]
    group: Input[str | None]
    namespace: Input[str | None]


class SyncStrategyArgs(TypedDict, total=False):
    apply: Input[SyncStrategyApplyArgs | None]
    hook: Input[SyncStrategyApplyArgs | None]


class SyncStrategyApplyArgs(TypedDict, total=False):
    force: Input[bool | None]


class OperationInitiatorArgs(TypedDict, total=False):
    username: Input[str | None]
    automated: Input[bool | None]


class AppProjectArgs(TypedDict, total=False):
    spec: Required[AppProjectSpecArgs | Later[Any]]


class AppProjectSpecArgs(TypedDict, total=False):
    description: Input[str | None]
    source_repos: Input[Sequence[Input[str]] | None]
    """Globs, in which `*` stops at a slash and `**` does not. A leading `!` negates."""
    destinations: Input[Sequence[Input[ApplicationDestinationArgs]] | None]
    """Each field is a glob. A leading `!` negates."""
    source_namespaces: Input[Sequence[Input[str]] | None]
    """Where its Applications may live besides Argo CD's own namespace: globs, or `/regex/`. Since Argo CD
    2.5."""
    permit_only_project_scoped_clusters: Input[bool | None]
    cluster_resource_whitelist: Input[Sequence[Input[ClusterResourceRestrictionArgs]] | None]
    """Absent or empty allows no cluster-scoped object."""
    cluster_resource_blacklist: Input[Sequence[Input[ClusterResourceRestrictionArgs]] | None]
    namespace_resource_whitelist: Input[Sequence[Input[GroupKindArgs]] | None]
    """Absent allows every namespaced kind; an empty list allows none."""
    namespace_resource_blacklist: Input[Sequence[Input[GroupKindArgs]] | None]
    destination_service_accounts: Input[Sequence[Input[DestinationServiceAccountArgs]] | None]
    roles: Sequence[ProjectRoleArgs | Later[Any]] | Later[Sequence[Any] | None] | None
    sync_windows: Input[Sequence[Input[SyncWindowArgs]] | None]
    orphaned_resources: OrphanedResourcesMonitorSettingsArgs | Later[Any] | None
    """Even when empty, turns on the watch for objects that no Application owns."""
    signature_keys: Input[Sequence[Input[SignatureKeyArgs]] | None]
    """Superseded by `sourceIntegrity`."""
    source_integrity: SourceIntegrityArgs | Later[Any] | None
    """Since Argo CD 3.5."""


class ClusterResourceRestrictionArgs(TypedDict, total=False):
    group: Required[Input[str]]
    """Empty for the core group."""
    kind: Required[Input[str]]
    name: Input[str | None]
    """Since Argo CD 3.3."""


class GroupKindArgs(TypedDict, total=False):
    group: Required[Input[str]]
    """Empty for the core group."""
    kind: Required[Input[str]]


class DestinationServiceAccountArgs(TypedDict, total=False):
    server: Required[Input[str]]
    default_service_account: Required[Input[str]]
    """The account that syncs to this destination impersonate."""
    namespace: Input[str | None]


class ProjectRoleArgs(TypedDict, total=False):
    name: Required[Input[str]]
    description: Input[str | None]
    policies: Input[Sequence[Input[str]] | None]
    """Lines such as `p, proj:PROJECT:ROLE, applications, sync, PROJECT/*, allow`."""
    groups: Input[Sequence[Input[str]] | None]
    """The single sign-on groups that hold this role."""
    jwt_tokens: Input[Sequence[Input[JwtTokenArgs]] | None]
    """Records of issued tokens. Live records are always kept, so there is no need to list them."""


class JwtTokenArgs(TypedDict, total=False):
    iat: Required[Input[int]]
    exp: Input[int | None]
    id: Input[str | None]


class SyncWindowArgs(TypedDict, total=False):
    kind: Input[str | None]
    """`allow` or `deny`."""
    schedule: Input[str | None]
    """When it opens, as five cron fields."""
    duration: Input[str | None]
    """Such as `90m` or `1h30m`. There is no unit for days."""
    time_zone: Input[str | None]
    """An IANA name. Defaults to UTC."""
    applications: Input[Sequence[Input[str]] | None]
    namespaces: Input[Sequence[Input[str]] | None]
    clusters: Input[Sequence[Input[str]] | None]
    """Matched against an Application's destination as it is written, by name or by server."""
    and_operator: Input[bool | None]
    """Apply only where every selector matches, instead of any. Since Argo CD 3.0."""
    manual_sync: Input[bool | None]
    """Let manual syncs through when this window would stop them."""
    sync_overrun: Input[bool | None]
    """Let a sync that has already begun finish. Since Argo CD 3.5."""
    description: Input[str | None]


class OrphanedResourcesMonitorSettingsArgs(TypedDict, total=False):
    warn: Input[bool | None]
    ignore: Input[Sequence[Input[OrphanedResourceKeyArgs]] | None]


class OrphanedResourceKeyArgs(TypedDict, total=False):
    group: Input[str | None]
    kind: Input[str | None]
    name: Input[str | None]


class SignatureKeyArgs(TypedDict, total=False):
    key_id: Required[Input[str]]


class SourceIntegrityArgs(TypedDict, total=False):
    git: Required[SourceIntegrityGitArgs | Later[Any]]


class SourceIntegrityGitArgs(TypedDict, total=False):
    policies: Required[Sequence[SourceIntegrityGitPolicyArgs | Later[Any]] | Later[Sequence[Any]]]


class SourceIntegrityGitPolicyArgs(TypedDict, total=False):
    repos: Required[Input[Sequence[Input[SourceIntegrityRepoArgs]]]]
    gpg: Required[Input[SourceIntegrityGpgArgs]]


class SourceIntegrityRepoArgs(TypedDict, total=False):
    url: Required[Input[str]]


class SourceIntegrityGpgArgs(TypedDict, total=False):
    mode: Required[Input[str]]
    keys: Required[Input[Sequence[Input[str]]]]


class SecretArgs(TypedDict, total=False):
    data: Input[Mapping[str, Input[str]] | None]
    string_data: Input[Mapping[str, Input[str]] | None]
    type: Input[str | None]
    immutable: Input[bool | None]


class ConfigMapArgs(TypedDict, total=False):
    data: Input[Mapping[str, Input[str]] | None]
    binary_data: Input[Mapping[str, Input[str]] | None]
    immutable: Input[bool | None]


class ClusterConfigArgs(TypedDict, total=False):
    username: Input[str | None]
    password: Input[str | None]
    """Always kept secret."""
    bearer_token: Input[str | None]
    """Always kept secret."""
    tls_client_config: Input[TlsClientConfigArgs | None]
    aws_auth_config: Input[AwsAuthConfigArgs | None]
    exec_provider_config: Input[ExecProviderConfigArgs | None]
    proxy_url: Input[str | None]
    disable_compression: Input[bool | None]


class TlsClientConfigArgs(TypedDict, total=False):
    insecure: Input[bool | None]
    """Do not verify the cluster's certificate."""
    server_name: Input[str | None]
    ca_data: Input[str | None]
    """PEM text, or its base64 as a kubeconfig holds it. So are the next two."""
    cert_data: Input[str | None]
    key_data: Input[str | None]
    """Always kept secret."""


class AwsAuthConfigArgs(TypedDict, total=False):
    cluster_name: Input[str | None]
    role_arn: Input[str | None]
    profile: Input[str | None]


class ExecProviderConfigArgs(TypedDict, total=False):
    command: Input[str | None]
    """A program in Argo CD's own image."""
    args: Input[Sequence[Input[str]] | None]
    env: Input[Mapping[str, Input[str]] | None]
    api_version: Input[str | None]
    install_hint: Input[str | None]
    provide_cluster_info: Input[bool | None]
    """Tell the program which cluster it is for, in `KUBERNETES_EXEC_INFO`."""
    config: Any
    """Passed to the program with that information. Always kept secret."""


class KnownTypeFieldArgs(TypedDict, total=False):
    field: Required[Input[str]]
    type: Required[Input[str]]
    """Such as `core/v1/PodSpec` or `core/Quantity`."""


class OverrideIgnoreDiffArgs(TypedDict, total=False):
    json_pointers: Input[Sequence[Input[str]] | None]
    jq_path_expressions: Input[Sequence[Input[str]] | None]
    managed_fields_managers: Input[Sequence[Input[str]] | None]


class ResourceActionsArgs(TypedDict, total=False):
    discovery_lua: Input[str | None]
    definitions: Input[Sequence[Input[ResourceActionDefinitionArgs]] | None]
    merge_builtin_actions: Input[bool | None]


class ResourceActionDefinitionArgs(TypedDict, total=False):
    name: Required[Input[str]]
    action_lua: Required[Input[str]]
