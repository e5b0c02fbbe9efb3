"""What decides which nodes a pod may run on."""

from kubeplatform.model.base import Model


class Taint(Model):
    kubernetes_input = "core.v1.TaintArgs"

    key: str
    value: str | None = None
    effect: str
    """`NoSchedule`, `PreferNoSchedule` or `NoExecute`."""
    time_added: str | None = None


class Toleration(Model):
    kubernetes_input = "core.v1.TolerationArgs"

    key: str | None = None
    """Left out, with the operator `Exists`, it stands for every taint."""
    operator: str | None = None
    """`Equal`, the default, or `Exists`."""
    value: str | None = None
    effect: str | None = None
    """Left out, it stands for every effect."""
    toleration_seconds: int | None = None


class NodeSelectorRequirement(Model):
    kubernetes_input = "core.v1.NodeSelectorRequirementArgs"

    key: str
    operator: str
    """`In`, `NotIn`, `Exists`, `DoesNotExist`, `Gt` or `Lt`."""
    values: list[str] | None = None
