"""Crossplane's packages."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeVar, Unpack

import pulumi

from kubeplatform.families.crossplane import kinds
from kubeplatform.families.crossplane.models.status import PackageStatus
from pulumi_kubeplatform._runtime import Common, ManagedObject

if TYPE_CHECKING:
    from pulumi_kubeplatform.crossplane import inputs
    from pulumi_kubeplatform.inputs import ObjectMetaInput

Spec = TypeVar("Spec")
Status = TypeVar("Status")


class _Package(ManagedObject[Status], Generic[Spec, Status]):
    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: pulumi.Input[Spec],
        **common: Unpack[Common],
    ) -> None:
        super().__init__(resource_name, {"metadata": metadata, "spec": spec}, opts, **common)


class Function(ManagedObject[PackageStatus], kind=kinds.FUNCTION, status=PackageStatus):
    """A composition function. Ready when it is installed and healthy.

    `address` is where a copy of it listens in plaintext, for the preview to call. It is not stored.
    """

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: pulumi.Input[inputs.RuntimePackageSpecArgs],
        address: str | None = None,
        **common: Unpack[Common],
    ) -> None:
        if not isinstance(address, str | None):
            raise pulumi.RunError(
                f'Function "{resource_name}": address must be plain text, such as "127.0.0.1:9443"'
            )
        body = {"metadata": metadata, "spec": spec}
        super().__init__(resource_name, body, opts, check_options={"address": address}, **common)


class Provider(
    _Package["inputs.RuntimePackageSpecArgs", PackageStatus], kind=kinds.PROVIDER, status=PackageStatus
):
    """A Crossplane provider package. Ready when it is installed and healthy."""


class Configuration(
    _Package["inputs.PackageSpecArgs", PackageStatus], kind=kinds.CONFIGURATION, status=PackageStatus
):
    """A package of XRDs and Compositions. Ready when it is installed and healthy."""
