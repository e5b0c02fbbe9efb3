"""An AppProject: what its Applications may deploy, from where, to where, and when."""

from typing import Annotated

from pydantic import Field

from kubeplatform.families.argocd.models.application import ApplicationDestination
from kubeplatform.model.base import Model, Since


class GroupKind(Model):
    group: str
    """Empty for the core group."""
    kind: str


class ClusterResourceRestriction(Model):
    group: str
    """Empty for the core group."""
    kind: str
    name: Annotated[str | None, Since("Argo CD 3.3")] = None


class DestinationServiceAccount(Model):
    server: str
    default_service_account: str
    """The account that syncs to this destination impersonate."""
    namespace: str | None = None


class OrphanedResourceKey(Model):
    group: str | None = None
    kind: str | None = None
    name: str | None = None


class OrphanedResourcesMonitorSettings(Model):
    warn: bool | None = None
    ignore: list[OrphanedResourceKey] | None = None


class JwtToken(Model):
    iat: int
    exp: int | None = None
    id: str | None = None


class ProjectRole(Model):
    name: str
    description: str | None = None
    policies: list[str] | None = None
    """Lines such as `p, proj:PROJECT:ROLE, applications, sync, PROJECT/*, allow`."""
    groups: list[str] | None = None
    """The single sign-on groups that hold this role."""
    jwt_tokens: list[JwtToken] | None = None
    """Records of issued tokens. Live records are always kept, so there is no need to list them."""


class SignatureKey(Model):
    key_id: str = Field(alias="keyID")


class SourceIntegrityRepo(Model):
    url: str


class SourceIntegrityGpg(Model):
    mode: str
    keys: list[str]


class SourceIntegrityGitPolicy(Model):
    repos: list[SourceIntegrityRepo]
    gpg: SourceIntegrityGpg


class SourceIntegrityGit(Model):
    policies: list[SourceIntegrityGitPolicy]


class SourceIntegrity(Model):
    git: SourceIntegrityGit


class SyncWindow(Model):
    kind: str | None = None
    """`allow` or `deny`."""
    schedule: str | None = None
    """When it opens, as five cron fields."""
    duration: str | None = None
    """Such as `90m` or `1h30m`. There is no unit for days."""
    time_zone: str | None = None
    """An IANA name. Defaults to UTC."""
    applications: list[str] | None = None
    namespaces: list[str] | None = None
    clusters: list[str] | None = None
    """Matched against an Application's destination as it is written, by name or by server."""
    and_operator: Annotated[bool | None, Since("Argo CD 3.0")] = None
    """Apply only where every selector matches, instead of any."""
    manual_sync: bool | None = None
    """Let manual syncs through when this window would stop them."""
    sync_overrun: Annotated[bool | None, Since("Argo CD 3.5")] = None
    """Let a sync that has already begun finish."""
    description: str | None = None


class AppProjectSpec(Model):
    description: str | None = Field(None, max_length=255)
    source_repos: list[str] | None = None
    """Globs, in which `*` stops at a slash and `**` does not. A leading `!` negates."""
    destinations: list[ApplicationDestination] | None = None
    """Each field is a glob. A leading `!` negates."""
    source_namespaces: Annotated[list[str] | None, Since("Argo CD 2.5")] = None
    """Where its Applications may live besides Argo CD's own namespace: globs, or `/regex/`."""
    permit_only_project_scoped_clusters: bool | None = None
    cluster_resource_whitelist: list[ClusterResourceRestriction] | None = None
    """Absent or empty allows no cluster-scoped object."""
    cluster_resource_blacklist: list[ClusterResourceRestriction] | None = None
    namespace_resource_whitelist: list[GroupKind] | None = None
    """Absent allows every namespaced kind; an empty list allows none."""
    namespace_resource_blacklist: list[GroupKind] | None = None
    destination_service_accounts: list[DestinationServiceAccount] | None = None
    roles: list[ProjectRole] | None = None
    sync_windows: list[SyncWindow] | None = None
    orphaned_resources: OrphanedResourcesMonitorSettings | None = None
    """Even when empty, turns on the watch for objects that no Application owns."""
    signature_keys: list[SignatureKey] | None = None
    """Superseded by `sourceIntegrity`."""
    source_integrity: Annotated[SourceIntegrity | None, Since("Argo CD 3.5")] = None


class AppProject(Model):
    spec: AppProjectSpec
