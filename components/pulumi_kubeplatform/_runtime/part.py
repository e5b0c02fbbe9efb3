"""The base of every resource that owns entries of a shared object."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Unpack

import pulumi

from kubeplatform.checks.runner import DUPLICATE_OBJECT
from kubeplatform.checks.schema import respell, respell_path
from kubeplatform.dynamic.base import RUN
from kubeplatform.dynamic.parts import INPUTS, OUTPUTS, PartProvider, part_inputs
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.findings import Problem
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Kind, Subject
from kubeplatform.model.part import Part
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, Path, has_unknown, replaced
from pulumi_kubeplatform._runtime.resolution import output_of
from pulumi_kubeplatform._runtime.resource import Common, PlatformResource


class ManagedPart(PlatformResource):
    """A subclass names its description: `class GpgKey(ManagedPart, part=GPG_KEY)`."""

    _part: ClassVar[Part]
    _kind: ClassVar[Kind]

    def __init_subclass__(cls, part: Part | None = None, **rest: Any) -> None:
        super().__init_subclass__(**rest)
        if part:
            cls._part = part
            cls._kind = replace(part.kind, checks=[*part.kind.checks, partial(_check_declared_once, part)])

    def __init__(
        self,
        resource_name: str,
        namespace: pulumi.Input[str],
        spec: Mapping[str, Any],
        opts: pulumi.ResourceOptions | None = None,
        **common: Unpack[Common],
    ) -> None:
        metadata = {"name": re.sub(r"[/%]", "-", resource_name), "namespace": namespace}
        super().__init__(
            f"dynamic/{self._kind.name}",
            resource_name,
            PartProvider,
            opts,
            inputs={"body": {"metadata": metadata, "spec": spec}},
            properties=[*INPUTS, RUN],
            outputs=OUTPUTS,
            common=common,
        )

    def _secret_output(self, key: str) -> pulumi.Output[Any]:
        return pulumi.Output.secret(
            self._stored["secrets"].apply(lambda text: json.loads(text or "{}").get(key))
        )

    def _first_key(self) -> pulumi.Output[str]:
        """The key of the entry, for a part that has just one."""

        async def key() -> tuple[Any, bool]:
            await self._prepared
            (subject,) = self._declaration.subjects()
            known = not has_unknown(subject.manifest["spec"])
            return min(self._part.entries(subject.manifest)) if known else UNKNOWN, bool(subject.secret_paths)

        return output_of(self, key())

    def _subjects(self, inputs: Any, secret_paths: list[Path]) -> Sequence[Subject]:
        kind, body = self._kind, inputs["body"]
        assert kind.model
        if body["metadata"]["namespace"] is not UNKNOWN and not body["metadata"]["namespace"]:
            raise PlatformError("namespace is empty. Name the one that holds the shared object.")
        manifest = {"apiVersion": kind.api_version, "kind": kind.kind, **respell(kind.model, body)}
        hidden = [respell_path(kind.model, body, path[1:]) for path in secret_paths]
        return [Subject(manifest, kind, {}, self._settings.waive, hidden, self._label)]

    def _properties(self, subjects: Sequence[Subject], how: Mapping[str, Any]) -> Mapping[str, Any]:
        (subject,), part = subjects, self._part
        host, public = _host(part, subject.manifest), subject.manifest
        for path in subject.secret_paths:
            public = replaced(public, path, lambda _: UNKNOWN)
        if host is not UNKNOWN and _host(part, public) is UNKNOWN:
            raise PlatformError(
                "an argument that names the shared object is a secret, but Pulumi stores a resource's ID "
                "in the clear. Use a plain value, or pulumi.Output.unsecret."
            )
        try:
            entries = UNKNOWN if has_unknown(subject.manifest["spec"]) else part.entries(subject.manifest)
        except ValueError as error:
            raise PlatformError(f"{error}. No waiver can make it usable.") from None
        secret = bool(subject.secret_paths)
        facts = {
            **how,
            "part": part.kind.name,
            "name": subject.manifest["metadata"]["name"],
            "secret": secret,
        }
        run = {name: value for name, value in facts.items() if value}
        return {**part_inputs(host, entries, secret=secret), RUN: json.dumps(run)}


def _host(part: Part, declaration: Manifest) -> Ref:
    """UNKNOWN if anything that names it is."""
    unknown: Ref = UNKNOWN
    with suppress(NotKnownYet):
        host = part.host(declaration)
        return unknown if has_unknown([host.name, host.namespace]) else host
    return unknown


def _check_declared_once(part: Part, subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    def owned(declaration: Manifest) -> list[tuple[Ref, str]]:
        with suppress(ValueError):
            if not has_unknown(declaration):
                return [(part.host(declaration), key) for key in part.entries(declaration)]
        return []

    def index() -> Mapping[tuple[Ref, str], Subject]:
        declared = inventory.declared(part.kind.api_version, part.kind.kind)
        return {entry: other for other in reversed(declared) for entry in owned(other.manifest)}

    first = inventory.memo(part, index)
    for host, key in owned(subject.manifest):
        if (other := first[host, key]) is not subject:
            message = f'{other.origin} declares "{key}" of {host} too. Declare each entry once.'
            yield DUPLICATE_OBJECT.at(("spec",), message)
