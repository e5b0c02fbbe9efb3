"""The constructors that the platform's resources share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, TypeVar, Unpack

import pulumi

from kubeplatform.families.vcluster.credentials import REFUSAL
from kubeplatform.model.base import Model
from pulumi_kubeplatform._runtime import Common, ManagedObject

if TYPE_CHECKING:
    from pulumi_kubeplatform.inputs import ObjectMetaInput

Spec = TypeVar("Spec")
Status = TypeVar("Status", bound=Model)


class PlatformObject(ManagedObject[Status], Generic[Spec, Status]):
    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: pulumi.Input[Spec] | None = None,
        **common: Unpack[Common],
    ) -> None:
        super().__init__(resource_name, {"metadata": metadata, "spec": spec}, opts, **common)


class ProjectObject(ManagedObject[Status], Generic[Spec, Status]):
    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        project: pulumi.Input[str] | None = None,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: pulumi.Input[Spec] | None = None,
        **common: Unpack[Common],
    ) -> None:
        body = {"metadata": metadata, "spec": spec}
        super().__init__(resource_name, body, opts, options={"project": project}, **common)


def credential(resource: ManagedObject[Any], key: str, complaint: str) -> pulumi.Output[Any]:
    """Fails the run rather than pass on None, which a Provider would take for "the default cluster"."""

    def require(found: list[Any]) -> Any:
        value, refusal = found
        if value is None:
            raise pulumi.RunError(complaint + (f". The platform last answered: {refusal}" if refusal else ""))
        return value

    return pulumi.Output.all(*map(resource._secret_output, (key, REFUSAL))).apply(require)
