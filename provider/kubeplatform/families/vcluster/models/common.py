"""What many of the platform's kinds have in common."""

from kubeplatform.model.base import Model


class UserOrTeam(Model):
    """Give one of the two."""

    user: str | None = None
    team: str | None = None


class AccessRule(Model):
    """Who may do what to this object through the platform's API."""

    name: str | None = None
    verbs: list[str]
    subresources: list[str] | None = None
    users: list[str] | None = None
    """`*` is everyone."""
    teams: list[str] | None = None


class Owned(Model):
    display_name: str | None = None
    owner: UserOrTeam | None = None
    access: list[AccessRule] | None = None
    """The platform adds rules of its own, whose names begin with `loft-`."""


class Described(Owned):
    description: str | None = None


class Named(Model):
    name: str | None = None


class Switch(Model):
    enabled: bool | None = None


class SecretLocation(Model):
    """One key of a Secret on the platform's own cluster."""

    secret_name: str | None = None
    secret_namespace: str | None = None
    key: str | None = None


class TemplateMetadata(Model):
    labels: dict[str, str] | None = None
    annotations: dict[str, str] | None = None


class MetadataTemplate(Model):
    metadata: TemplateMetadata | None = None


class ClusterNamespace(Model):
    """A namespace on a connected cluster."""

    cluster: str | None = None
    namespace: str | None = None
