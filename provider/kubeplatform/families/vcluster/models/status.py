"""The `status` outputs. They hold nothing that could repeat a secret or change from minute to minute."""

from kubeplatform.model.base import Model


class NoStatus(Model):
    """For the kinds that are ready once they exist."""


class PhaseStatus(Model):
    phase: str | None = None
    reason: str | None = None


class NodeTypeStatus(PhaseStatus):
    cost: int | None = None


class NodeClaimStatus(PhaseStatus):
    node_type: str | None = None
    """The type that the claim is bound to, if the platform says."""


class OnlineStatus(PhaseStatus):
    online: bool | None = None


class InstanceStatus(PhaseStatus):
    cluster: str | None = None
    namespace: str | None = None
    """Where on `cluster` it runs."""
