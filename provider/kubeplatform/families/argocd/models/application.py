"""An Application, and the part of its status that a program gets back."""

from typing import Annotated

from kubeplatform.families.argocd.models.source import ApplicationSource, SourceHydrator
from kubeplatform.model.base import Model, Since


class ApplicationDestination(Model):
    server: str | None = None
    """The URL of a registered cluster."""
    name: str | None = None
    """The name of a registered cluster. An Application gives this or `server`, not both."""
    namespace: str | None = None


class Backoff(Model):
    duration: str | None = None
    """Such as `5s` or `2m`. A bare number is seconds."""
    factor: int | None = None
    max_duration: str | None = None


class RetryStrategy(Model):
    limit: int | None = None
    """Negative for no limit."""
    backoff: Backoff | None = None
    refresh: bool | None = None
    """Retry with the latest revision instead of the one that failed."""


class SyncPolicyAutomated(Model):
    enabled: Annotated[bool | None, Since("Argo CD 3.1")] = None
    """True unless set: an empty `automated` turns automated sync on."""
    prune: bool | None = None
    """Delete what is no longer in the source."""
    self_heal: bool | None = None
    """Sync again when the live objects change."""
    allow_empty: bool | None = None
    """Let a sync prune everything."""


class ManagedNamespaceMetadata(Model):
    labels: dict[str, str] | None = None
    annotations: dict[str, str] | None = None


class SyncPolicy(Model):
    automated: SyncPolicyAutomated | None = None
    sync_options: list[str] | None = None
    """Such as `CreateNamespace=true`."""
    retry: RetryStrategy | None = None
    managed_namespace_metadata: ManagedNamespaceMetadata | None = None


class ResourceIgnoreDifferences(Model):
    kind: str
    group: str | None = None
    name: str | None = None
    namespace: str | None = None
    json_pointers: list[str] | None = None
    jq_path_expressions: list[str] | None = None
    managed_fields_managers: list[str] | None = None


class Info(Model):
    name: str
    value: str


class ApplicationSpec(Model):
    project: str
    destination: ApplicationDestination
    source: ApplicationSource | None = None
    sources: Annotated[list[ApplicationSource] | None, Since("Argo CD 2.6")] = None
    """Hides `source`, unless empty."""
    source_hydrator: Annotated[SourceHydrator | None, Since("Argo CD 2.14")] = None
    """Hides both `source` and `sources`."""
    sync_policy: SyncPolicy | None = None
    ignore_differences: list[ResourceIgnoreDifferences] | None = None
    info: list[Info] | None = None
    """Shown in Argo CD's UI."""
    revision_history_limit: int | None = None


class SyncOperationResource(Model):
    kind: str
    name: str
    group: str | None = None
    namespace: str | None = None


class SyncStrategyApply(Model):
    force: bool | None = None


class SyncStrategy(Model):
    apply: SyncStrategyApply | None = None
    hook: SyncStrategyApply | None = None


class SyncOperation(Model):
    revision: str | None = None
    revisions: list[str] | None = None
    source: ApplicationSource | None = None
    sources: list[ApplicationSource] | None = None
    resources: list[SyncOperationResource] | None = None
    manifests: list[str] | None = None
    prune: bool | None = None
    dry_run: bool | None = None
    sync_options: list[str] | None = None
    sync_strategy: SyncStrategy | None = None
    auto_heal_attempts_count: int | None = None


class OperationInitiator(Model):
    username: str | None = None
    automated: bool | None = None


class Operation(Model):
    sync: SyncOperation | None = None
    retry: RetryStrategy | None = None
    initiated_by: OperationInitiator | None = None
    info: list[Info] | None = None


class Application(Model):
    spec: ApplicationSpec
    operation: Operation | None = None
    """A request that the controller removes when done. To start a sync, pass `sync=True` instead."""


class ApplicationCondition(Model):
    type: str
    message: str


class ApplicationStatus(Model):
    sync: str | None = None
    """`Synced`, `OutOfSync` or `Unknown`."""
    health: str | None = None
    """`Healthy`, `Suspended`, `Progressing`, `Missing`, `Degraded` or `Unknown`."""
    revision: str | None = None
    """The commit or chart version last compared. With several sources, that of the first."""
    revisions: list[str] | None = None
    """One for each source."""
    images: list[str] | None = None
    urls: list[str] | None = None
    """Where its Ingresses and load balancers can be reached."""
    conditions: list[ApplicationCondition] | None = None
