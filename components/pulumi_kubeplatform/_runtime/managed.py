"""The base of every resource that is one Kubernetes object."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar, Unpack

import pulumi
from pydantic import ValidationError

from kubeplatform.checks.schema import respell, respell_path, respell_text
from kubeplatform.checks.secrets import secret_paths
from kubeplatform.dynamic.base import RUN
from kubeplatform.dynamic.objects import ObjectProvider
from kubeplatform.dynamic.properties import (
    OUTPUTS,
    SETTINGS,
    WHOLE,
    manifest_inputs,
    run_input,
    settings_inputs,
)
from kubeplatform.families import kind_of
from kubeplatform.lifecycle.records import Desired
from kubeplatform.model.authored import authored
from kubeplatform.model.base import Model
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Kind, Subject
from kubeplatform.model.kubernetes.meta import ObjectMeta
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, Path, dig
from pulumi_kubeplatform._runtime.resolution import output_of
from pulumi_kubeplatform._runtime.resource import Common, PlatformResource

StatusT = TypeVar("StatusT")


class ManagedObject(PlatformResource, Generic[StatusT]):
    """A subclass names its kind: `class Team(ManagedObject[Status], kind=TEAM, status=Status)`."""

    _kind: ClassVar[Kind | None] = None
    _status: ClassVar[type[Model] | None] = None

    name: pulumi.Output[str]
    """The object's name. It is known in a preview, and whatever takes it waits for this resource."""
    uid: pulumi.Output[str]

    def __init_subclass__(
        cls, kind: Kind | None = None, status: type[Model] | None = None, **rest: Any
    ) -> None:
        super().__init_subclass__(**rest)
        cls._kind, cls._status = kind or cls._kind, status or cls._status

    def __init__(
        self,
        resource_name: str,
        body: Any,
        opts: pulumi.ResourceOptions | None = None,
        *,
        options: Mapping[str, Any] | None = None,
        check_options: Mapping[str, Any] | None = None,
        **common: Unpack[Common],
    ) -> None:
        """`body` is the top-level fields, or with no kind a manifest. `check_options` are not stored."""
        kind = self._kind
        keys = dict.fromkeys(("apiVersion", "kind", "metadata", *body)) if kind else [WHOLE]
        in_use = {"options": _given(options or {}), "delete_timeout": opts and opts.custom_timeouts, **common}
        self._default_name = resource_name
        super().__init__(
            f"dynamic/{kind.name if kind else 'kubeplatform:Object'}",
            resource_name,
            ObjectProvider,
            opts,
            inputs={"body": body, "options": options or {}, "check_options": check_options or {}},
            properties=[*keys, *(name for name in SETTINGS if in_use.get(name)), RUN],
            outputs=[name for name in OUTPUTS if name != "secrets" or (kind and kind.secret_outputs)],
            common=common,
        )
        self._stored_options = frozenset(options or ())
        self.name = output_of(self, self._name_as_declared())
        self.uid = self._stored["uid"]

    @cached_property
    def namespace(self) -> pulumi.Output[str | None]:
        """None for a cluster-scoped object."""
        return output_of(self, self._find_namespace())

    @cached_property
    def status(self) -> pulumi.Output[StatusT]:
        """As of the last update or refresh. It is a secret if any part of the object is."""
        return self._known_with_uid("status").apply(self._typed_status)

    @cached_property
    def rule_touches(self) -> pulumi.Output[list[str]]:
        """Which rule touched which field, in the last write."""
        return self._known_with_uid("touches").apply(lambda touches: list(touches or ()))

    def _secret_output(self, key: str) -> pulumi.Output[Any]:
        stored = self._known_with_uid("secrets")
        return pulumi.Output.secret(stored.apply(lambda text: json.loads(text or "{}").get(key)))

    def _known_with_uid(self, key: str) -> pulumi.Output[Any]:
        """A preview takes an empty output for an unknown one. It is known whenever the UID is."""

        async def read() -> tuple[Any, bool]:
            stored = self._stored[key]
            return await stored.future() if await self.uid.is_known() else UNKNOWN, await stored.is_secret()

        return output_of(self, read())

    def _typed_status(self, text: str | None) -> Any:
        data = json.loads(text or "{}")
        if self._status is None:
            return data
        try:
            return self._status.model_validate(data)
        except ValidationError:
            # A controller newer than this release is no reason to fail the program.
            return self._status.model_construct(**data)

    async def _name_as_declared(self) -> tuple[Any, bool]:
        name, secret = await self._inputs.at("body", "metadata", "name")
        return self._default_name if name is None else name, secret

    async def _find_namespace(self) -> tuple[Any, bool]:
        if self._kind and self._kind.namespaced is False:
            return None, False
        declared, secret = await self._inputs.at("body", "metadata", "namespace")
        if declared is UNKNOWN or declared:
            return declared, secret
        if await self.uid.is_known():
            return await self._stored["namespace"].future(), False
        found = await asyncio.to_thread(self._platform.namespace_for, self._declaration.subjects()[0])
        return found or UNKNOWN, False

    def _subjects(self, inputs: Any, secret_paths: list[Path]) -> Sequence[Subject]:
        body = inputs["body"]
        if body is UNKNOWN:
            body = dict.fromkeys(("apiVersion", "kind", "metadata"), UNKNOWN)
        elif not isinstance(body, dict):
            raise PlatformError(
                "manifest must be a mapping with apiVersion and kind. For files, use kp.Bundle."
            )
        manifest = self._manifest(body)
        hidden = [self._respelt(body, path[1:]) for path in secret_paths if path[0] == "body"]
        for path in secret_paths:
            if path[0] == "options":
                raise PlatformError(
                    f"{path[-1]} cannot be a secret, since it says where or how the object is kept."
                )
        hidden = without_identity([(key,) for key in manifest] if () in hidden else hidden, manifest)
        given = _given({**inputs["check_options"], **inputs["options"]})
        kind = self._kind if self._kind and not self._kind.kind else kind_of(manifest) or self._kind
        subject = Subject(manifest, kind, given, self._settings.waive, hidden, self._label)
        return [replace(subject, secret_paths=[*hidden, *self._masked(subject)])]

    def _manifest(self, body: Manifest) -> Manifest:
        kind, metadata = self._kind, body.get("metadata")
        if kind:
            rest = {key: value for key, value in body.items() if value is not None and key != "metadata"}
            body = {
                "apiVersion": kind.api_version,
                "kind": kind.kind,
                **(respell(kind.model, rest) if kind.model else rest),
            }
            metadata = respell(ObjectMeta, metadata)
        if metadata is None or (isinstance(metadata, dict) and metadata.get("name") is None):
            metadata = {**(metadata or {}), "name": self._default_name}
        return authored({**body, "metadata": metadata})

    def _respelt(self, body: Manifest, path: Path) -> Path:
        if self._kind and path[:1] == ("metadata",):
            return ("metadata", *respell_path(ObjectMeta, body["metadata"], path[1:]))
        return respell_path(self._kind.model, body, path) if self._kind and self._kind.model else path

    def _input_path(self, path: str) -> str:
        if self._kind:
            return respell_text(self._kind.model, path) if self._kind.model else path
        if path.lstrip('["').startswith((WHOLE, "*")):
            return path
        return f"{WHOLE}{path}" if path.startswith("[") else f"{WHOLE}.{path}"

    def _masked(self, subject: Subject) -> list[Path]:
        rules = self._platform.rules_with(self._settings.rules, subject.kind)
        for warning in rules.warnings:
            self._program.reviewer.warn(warning)
        try:
            rules.require_tools(subject.manifest)
            return rules.masked_paths(subject.manifest)
        except (NotKnownYet, TypeError, AttributeError, KeyError):
            # The checks are about to refuse it, or it has nothing known to show.
            return []

    def _properties(self, subjects: Sequence[Subject], how: Mapping[str, Any]) -> Mapping[str, Any]:
        (subject,), kind = subjects, self._kind
        desired = Desired(
            manifest=subject.manifest,
            options={key: value for key, value in subject.options.items() if key in self._stored_options},
            secret_paths=secret_paths(subject),
            rules=self._settings.rules,
            described_as=kind.name if kind and not kind.kind else "",
            remove_added=self._settings.remove_added,
            delete_timeout=self._settings.delete_timeout,
        )
        manifest = manifest_inputs(desired.manifest, desired.secret_paths, whole=kind is None)
        return {**manifest, **settings_inputs(desired), RUN: run_input(desired, **how)}


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without those left at None or False, so that an option added in a later release shows no diff."""
    return {key: value for key, value in options.items() if value is not None and value is not False}


def without_identity(hidden: Sequence[Path], manifest: Manifest) -> list[Path]:
    """An object's kind, name and namespace are its ID, which Pulumi cannot hide. The rest still is."""
    for key in ("name", "namespace"):
        if ("metadata", key) in hidden:
            raise PlatformError(
                f"metadata.{key} is a secret, but Pulumi shows and stores a resource's ID in the clear. "
                "Use a plain value, or pulumi.Output.unsecret."
            )
    metadata = dig(manifest, "metadata")
    inner = (
        [key for key in metadata if key not in ("name", "namespace")] if isinstance(metadata, dict) else []
    )
    kept = [path for path in hidden if path not in (("apiVersion",), ("kind",), ("metadata",))]
    return [*kept, *(("metadata", key) for key in inner if ("metadata",) in hidden)]
