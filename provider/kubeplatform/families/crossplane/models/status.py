"""The `status` outputs."""

from kubeplatform.model.base import Model


class DefinitionStatus(Model):
    established: bool | None = None
    offered: bool | None = None
    """Whether its claim is served."""


class PackageStatus(Model):
    installed: bool | None = None
    healthy: bool | None = None
    current_revision: str | None = None


class OperationStatus(Model):
    succeeded: bool | None = None
    failures: int | None = None


class StarterStatus(Model):
    active: bool | None = None
    """Whether it is scheduling or watching."""


class CompositeStatus(Model):
    ready: bool | None = None
    synced: bool | None = None
    composition: str | None = None
    """The name of the Composition that Crossplane selected."""
