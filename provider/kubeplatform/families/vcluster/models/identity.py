"""Users, teams, their keys and their secrets."""

from typing import Annotated

from pydantic import Field

from kubeplatform.families.vcluster.models.common import Described, Named, SecretLocation
from kubeplatform.model.base import Model, Secret


class ImagePullSecret(SecretLocation):
    api_group: str | None = None
    kind: str | None = None


class Account(Described):
    username: str | None = None
    cluster_roles: list[Named] | None = None
    """Management roles, which are ClusterRoleTemplates with `management` set."""
    image_pull_secrets: list[ImagePullSecret] | None = None


class TeamSpec(Account):
    users: list[str] | None = None
    groups: list[str] | None = None
    """Whoever is in one of these groups is in the team."""


class Team(Model):
    spec: TeamSpec | None = None


class UserSpec(Account):
    email: str | None = None
    icon: str | None = None
    subject: str | None = None
    """Who the user is to the identity provider."""
    groups: list[str] | None = None
    sso_groups: list[str] | None = None
    """Kept up to date by the platform at each login."""
    extra_claims: dict[str, str] | None = None
    password_ref: SecretLocation | None = None
    codes_ref: SecretLocation | None = None
    token_generation: int | None = None
    """Raise it to end the user's sessions."""
    disabled: bool | None = None


class User(Model):
    spec: UserSpec | None = None


class ScopeRole(Model):
    role: str | None = None
    """Such as `agent`, `vcluster`, `network-peer`, `loft-cli` or `metrics-reader`."""
    projects: list[str] | None = None
    virtual_clusters: list[str] | None = None


class ScopeProject(Model):
    project: str | None = None


class ScopeSpace(ScopeProject):
    space: str | None = None


class ScopeVirtualCluster(ScopeProject):
    virtual_cluster: str | None = None


class ScopeCluster(Model):
    cluster: str | None = None


class ScopeResources(Model):
    group: str | None = None
    resources: list[str] | None = None
    resource_names: list[str] | None = None


class ScopeRuleVirtualCluster(Model):
    name: str | None = None
    namespace: str | None = None


class ScopeRule(Model):
    request_targets: list[str] | None = None
    cluster: str | None = None
    virtual_clusters: list[ScopeRuleVirtualCluster] | None = None
    verbs: list[str] | None = None
    resources: list[ScopeResources] | None = None
    namespaces: list[str] | None = None
    non_resource_urls: list[str] | None = Field(None, alias="nonResourceURLs")


class AccessKeyScope(Model):
    """Narrows a key to less than its owner may do."""

    roles: list[ScopeRole] | None = None
    projects: list[ScopeProject] | None = None
    spaces: list[ScopeSpace] | None = None
    virtual_clusters: list[ScopeVirtualCluster] | None = None
    clusters: list[ScopeCluster] | None = None
    rules: list[ScopeRule] | None = None
    allow_loft_cli: bool | None = None


class SsoIdentity(Model):
    user_id: str | None = None
    username: str | None = None
    preferred_username: str | None = None
    email: str | None = None
    email_verified: bool | None = None
    groups: list[str] | None = None
    extra_claims: dict[str, str] | None = None
    connector: str | None = None
    connector_data: str | None = None


class OidcLogin(Model):
    id_token: str | None = None
    access_token: str | None = None
    refresh_token: str | None = None
    last_refresh: str | None = None


class OidcProvider(Model):
    client_id: str | None = None
    nonce: str | None = None
    redirect_uri: str | None = None
    scopes: str | None = None


class AccessKeySpec(Model):
    display_name: str | None = None
    description: str | None = None
    type: str | None = None
    """`User` for a key that acts as a user or team, `Other` for one with a `subject`."""
    user: str | None = None
    team: str | None = None
    subject: str | None = None
    groups: list[str] | None = None
    key: Annotated[str | None, Secret()] = None
    """Leave it out of an OwnedAccessKey: the platform makes one."""
    scope: AccessKeyScope | None = None
    ttl: int | None = None
    """Seconds until the key expires."""
    ttl_after_last_activity: bool | None = None
    """Count `ttl` from the last use, not from creation."""
    disabled: bool | None = None
    parent: str | None = None
    identity: Annotated[SsoIdentity | None, Secret()] = None
    identity_refresh: str | None = None
    oidc_login: Annotated[OidcLogin | None, Secret()] = None
    oidc_provider: OidcProvider | None = None


class AccessKey(Model):
    spec: AccessKeySpec | None = None


class SecretSpec(Described):
    data: Annotated[dict[str, str] | None, Secret()] = None
    """Each value in base64."""


class PlatformSecret(Model):
    spec: SecretSpec | None = None
