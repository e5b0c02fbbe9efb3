"""An API for a platform's users: an XRD with its Compositions and Functions."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

import pulumi
from pydantic import BaseModel

from kubeplatform.families.crossplane.openapi import schema_of
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.values import dig
from kubeplatform.render.objects import with_field
from pulumi_kubeplatform._component import Component
from pulumi_kubeplatform._runtime import Common
from pulumi_kubeplatform.crossplane._spec import spec_input
from pulumi_kubeplatform.crossplane.composites import Composite, CompositeResourceDefinition, Composition
from pulumi_kubeplatform.crossplane.packages import Function

if TYPE_CHECKING:
    from pulumi_kubeplatform.crossplane.inputs import PipelineStepArgs
    from pulumi_kubeplatform.inputs import ObjectMetaInput


class PlatformApi(Component):
    """A new kind of composite, with the Compositions that implement it and the Functions that they call.

    `schema` and `status` describe the composite's spec and status: each a pydantic model, or an
    OpenAPI schema. `compositions` maps a name to a pipeline; the first is the default. `packages` maps
    the name of each Function to install to its package, and `functions` to its address for the preview.
    A Function is cluster-wide: if several APIs call one, declare it once, on its own.
    """

    api_version: str
    kind: str
    definition: CompositeResourceDefinition
    compositions: Mapping[str, Composition]
    """By the names given. Each object is named `<resource name>-<name>`."""
    functions: Mapping[str, Function]

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        group: str,
        kind: str,
        schema: type[BaseModel] | Mapping[str, Any],
        compositions: Mapping[str, pulumi.Input[Sequence[pulumi.Input[PipelineStepArgs]]]],
        status: type[BaseModel] | Mapping[str, Any] | None = None,
        version: str = "v1alpha1",
        plural: str | None = None,
        scope: Literal["Namespaced", "Cluster"] = "Namespaced",
        packages: Mapping[str, pulumi.Input[str]] | None = None,
        functions: Mapping[str, str] | None = None,
        protect_composed: bool = False,
        **common: Unpack[Common],
    ) -> None:
        super().__init__("kubeplatform:crossplane:PlatformApi", resource_name, opts)
        self._require_plain(str, {"group": group, "kind": kind, "version": version})
        plural = _plural(kind) if plural is None else plural
        self._require_plain(str, {"plural": plural})
        self._require_plain(
            dict, {"compositions": compositions, "packages": {} if packages is None else packages}
        )
        if not compositions:
            self._refuse("compositions must map at least one name to a pipeline")
        sections = {"spec": self._schema(schema), **({"status": self._schema(status)} if status else {})}
        child = self._child()
        self.api_version, self.kind = f"{group}/{version}", kind
        self._addresses, self._common = functions, common
        self._composition_names = {name: f"{resource_name}-{name}" for name in compositions}

        self.definition = CompositeResourceDefinition(
            resource_name,
            child,
            spec={
                "group": group,
                "names": {"kind": kind, "plural": plural},
                "scope": scope,
                "default_composition_ref": {"name": next(iter(self._composition_names.values()))},
                "versions": [
                    {
                        "name": version,
                        "served": True,
                        "referenceable": True,
                        "schema": {"open_api_v3_schema": {"type": "object", "properties": sections}},
                    }
                ],
            },
            **common,
        )
        self.functions = {
            name: Function(
                f"{resource_name}-{name}",
                child,
                metadata={"name": name},
                spec={"package": package},
                address=dig(functions, name),
                **common,
            )
            for name, package in (packages or {}).items()
        }
        self.compositions = {
            name: Composition(
                self._composition_names[name],
                child,
                spec={
                    "composite_type_ref": {"api_version": self.api_version, "kind": kind},
                    "pipeline": pipeline,
                },
                functions=functions,
                protect_composed=protect_composed,
                **common,
            )
            for name, pipeline in compositions.items()
        }
        self._protect_composed = protect_composed
        self.register_outputs({"api_version": self.api_version, "kind": kind})

    def composite(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        metadata: pulumi.Input[ObjectMetaInput] | None = None,
        spec: Mapping[str, Any] | BaseModel | None = None,
        composition: str | None = None,
        protect_composed: bool | None = None,
        **common: Unpack[Common],
    ) -> Composite:
        """A composite of this kind. It is a child, sharing the Provider, unless `opts` names a parent."""
        spec = spec_input(spec)
        if composition is not None:
            if composition not in self._composition_names:
                known = ", ".join(self._composition_names)
                self._refuse(f'it has no composition "{composition}"; it has {known}')
            self._require_plain(dict, {"spec": spec})
            self._require_plain(dict, {"spec.crossplane": spec.get("crossplane", {})})
            reference = {"name": self._composition_names[composition]}
            spec = with_field(dict(spec), ("crossplane", "compositionRef"), reference)
        settings: Common = {**self._common, **common}
        return Composite(
            resource_name,
            pulumi.ResourceOptions.merge(self._child(), opts),
            api_version=self.api_version,
            kind=self.kind,
            metadata=metadata,
            spec=spec,
            functions=self._addresses,
            protect_composed=self._protect_composed if protect_composed is None else protect_composed,
            **settings,
        )

    def _schema(self, given: type[BaseModel] | Mapping[str, Any]) -> Mapping[str, Any]:
        if isinstance(given, Mapping):
            return given
        if not (isinstance(given, type) and issubclass(given, BaseModel)):
            self._refuse("a schema must be a pydantic model class, or a mapping")
        try:
            return schema_of(given)
        except PlatformError as error:
            self._refuse(str(error))


def _plural(kind: str) -> str:
    """It is part of the XRD's name, so these rules can never change."""
    singular = kind.lower()
    if re.search(r"[^aeiou]y$", singular):
        return f"{singular[:-1]}ies"
    return singular + ("es" if singular.endswith(("s", "x", "z", "ch", "sh")) else "s")
