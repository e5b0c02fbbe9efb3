"""A kind of composite, what composes it, and composites themselves."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Unpack

import pulumi
from pydantic import BaseModel

from kubeplatform.families.crossplane import kinds
from kubeplatform.families.crossplane.models.status import CompositeStatus, DefinitionStatus
from kubeplatform.model.values import dig
from pulumi_kubeplatform._runtime import Common, ManagedObject
from pulumi_kubeplatform.crossplane._preview import preview_options
from pulumi_kubeplatform.crossplane._spec import spec_input

if TYPE_CHECKING:
    from pulumi_kubeplatform.crossplane.inputs import (
        CompositeResourceDefinitionV1SpecArgs,
        CompositionSpecArgs,
    )
    from pulumi_kubeplatform.inputs import ObjectMetaInput


class CompositeResourceDefinition(
    ManagedObject[DefinitionStatus], kind=kinds.DEFINITION, status=DefinitionStatus
):
    """An XRD. Ready when its kind is served. Its name defaults to `<plural>.<group>`.

    Claims and the `LegacyCluster` scope need `api_version="apiextensions.crossplane.io/v1"`.
    """

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: pulumi.Input[CompositeResourceDefinitionV1SpecArgs],
        api_version: Literal[
            "apiextensions.crossplane.io/v2", "apiextensions.crossplane.io/v1"
        ] = "apiextensions.crossplane.io/v2",
        **common: Unpack[Common],
    ) -> None:
        if api_version not in (versions := (kinds.DEFINITION.api_version, kinds.DEFINITION_V1.api_version)):
            raise pulumi.RunError(
                f'CompositeResourceDefinition "{resource_name}": api_version must be {" or ".join(versions)}'
            )
        body = {"apiVersion": api_version, "metadata": _named(metadata, spec), "spec": spec}
        super().__init__(resource_name, body, opts, **common)


def _named(metadata: Any, spec: Any) -> Any:
    plural, group = dig(spec, "names", "plural"), dig(spec, "group")
    if isinstance(metadata, dict | None) and isinstance(plural, str) and isinstance(group, str):
        return {"name": f"{plural}.{group}", **(metadata or {})}
    return metadata


class Composition(ManagedObject[None], kind=kinds.COMPOSITION):
    """A pipeline for one kind of composite. The preview shows what a change does to those that use it.

    `functions` gives the preview the addresses of functions, by name. `protect_composed` refuses a change
    that would delete a composed resource of any composite, or that cannot be shown not to.
    """

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: pulumi.Input[CompositionSpecArgs],
        functions: Mapping[str, str] | None = None,
        protect_composed: bool = False,
        **common: Unpack[Common],
    ) -> None:
        preview = preview_options(functions, protect_composed=protect_composed)
        super().__init__(
            resource_name, {"metadata": metadata, "spec": spec}, opts, check_options=preview, **common
        )


class Composite(ManagedObject[CompositeStatus], kind=kinds.COMPOSITE, status=CompositeStatus):
    """A composite resource of any kind, or a claim. Ready when Ready and Synced hold for its current spec.

    `spec` is spelt as the XRD spells it, or is an instance of a pydantic model. `functions` gives the
    preview the addresses of functions, by name. `protect_composed` refuses an update that would delete
    a composed resource, or that cannot be shown not to.
    """

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        api_version: pulumi.Input[str],
        kind: pulumi.Input[str],
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: pulumi.Input[Mapping[str, Any]] | BaseModel | None = None,
        functions: Mapping[str, str] | None = None,
        protect_composed: bool = False,
        **common: Unpack[Common],
    ) -> None:
        body = {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec_input(spec)}
        preview = preview_options(functions, protect_composed=protect_composed)
        super().__init__(resource_name, body, opts, check_options=preview, **common)

    @cached_property
    def status_fields(self) -> pulumi.Output[dict[str, Any]]:
        """The status that the XRD defines. It is a secret, since functions may put anything there."""
        return self._secret_output("statusFields").apply(lambda fields: dict(fields or {}))
