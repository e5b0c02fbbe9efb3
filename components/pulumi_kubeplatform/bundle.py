"""Many objects as one resource."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Unpack

import pulumi

from kubeplatform import files as manifest_files
from kubeplatform.checks.secrets import secret_paths
from kubeplatform.dynamic.bundle import BundleProvider
from kubeplatform.dynamic.bundle_properties import ELSEWHERE, INPUTS, OUTPUTS, run_inputs, spec_inputs
from kubeplatform.families import kind_of
from kubeplatform.lifecycle.bundle.state import APP_LABEL, Source, Spec
from kubeplatform.lifecycle.session import RuleSets
from kubeplatform.model.authored import authored
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Kind, Subject
from kubeplatform.model.ref import Ref, describe
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, Path, dig, has_unknown, with_metadata
from kubeplatform.rules import RuleSet, annotations
from kubeplatform.rules.sources import config_in, is_config, named_after
from pulumi_kubeplatform._runtime.managed import without_identity
from pulumi_kubeplatform._runtime.resource import Common, PlatformResource

_File = str | os.PathLike[str]
_MALFORMED = (NotKnownYet, TypeError, AttributeError, KeyError)
"""What a rule may raise on an object that is partly unknown, or that the checks are about to refuse."""


class Bundle(PlatformResource):
    """A set of objects of any kind, ordered, awaited, versioned and pruned as `kapp deploy` would."""

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        files: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
        objects: pulumi.Input[Sequence[pulumi.Input[Mapping[str, Any]]]] = (),
        namespace: pulumi.Input[str] | None = None,
        scope_labels: bool = True,
        allow_empty: bool = False,
        **common: Unpack[Common],
    ) -> None:
        """`files` are files, folders and globs. `namespace` is for the objects that need one and name none.

        `scope_labels=False` keeps the bundle's label out of selectors. Without `allow_empty`, a set
        with no objects, or a folder or glob with no files, is an error rather than a reason to prune.
        """
        if not isinstance(scope_labels, bool) or not isinstance(allow_empty, bool):
            raise pulumi.RunError(
                f'Bundle "{resource_name}": scope_labels and allow_empty must be True or False.'
            )
        self._bundle_name = resource_name
        self._scope_labels = scope_labels
        self._allow_empty = allow_empty
        self._nonce = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        self._configs: list[Manifest] = []
        self._as_declared: dict[Subject, Manifest] = {}
        """Every object, also those that the checks do not see, before it is given a namespace."""
        self._namespaced: dict[tuple[str, str], bool] = {}
        try:
            self._documents = _read(files, allow_empty)
        except PlatformError as error:
            raise pulumi.RunError(f'Bundle "{resource_name}": {error}') from None
        super().__init__(
            "dynamic/kubeplatform:Bundle",
            resource_name,
            BundleProvider,
            opts,
            inputs={"objects": objects, "namespace": namespace},
            properties=INPUTS,
            outputs=OUTPUTS,
            common=common,
        )

    @cached_property
    def selector(self) -> pulumi.Output[str]:
        """A label selector for the bundle's objects and their pods, as `kubectl get -l` takes it."""
        return self._stored["label"].apply(lambda value: f"{APP_LABEL}={value}")

    @cached_property
    def members(self) -> pulumi.Output[list[str]]:
        """Every object that the bundle holds, as in `ConfigMap shop/settings-ver-2`."""
        return self._stored["members"].apply(_decoded)

    @cached_property
    def rule_touches(self) -> pulumi.Output[list[str]]:
        """Which rule touched which field of which object, in its last write."""
        return self._stored["touches"].apply(_decoded)

    def _subjects(self, inputs: Any, secret_paths: list[Path]) -> Sequence[Subject]:
        namespace = inputs["namespace"]
        if ("namespace",) in secret_paths or not (namespace is UNKNOWN or isinstance(namespace, str | None)):
            raise PlatformError(
                "namespace must be a string, and no secret: it is part of each object's name."
            )
        self._namespace = namespace
        self._configs = list(self._settings.rules)
        found = []
        for manifest, origin, hidden in self._given(inputs["objects"], secret_paths):
            if (config := config_in(manifest, origin)) is not None:
                if hidden:
                    raise PlatformError(
                        f"{origin}: rules are stored in the clear, so they cannot hold a secret."
                    )
                self._configs.append(config if origin.startswith("objects[") else named_after(config, origin))
            if not is_config(manifest):
                found.append((manifest, origin, hidden))
        if not found and not self._allow_empty:
            raise PlatformError(
                "it has no objects, so all that it holds would be deleted. "
                "If you mean that, set allow_empty=True."
            )
        rules = RuleSets([*self._platform.configs, *self._configs])
        for warning in rules.of(None, ()).warnings:
            self._program.reviewer.warn(warning)
        self._as_declared = {}
        subjects = [self._subject(*one, rules) for one in found]
        return [subject for subject in subjects if not annotations.is_a_mention(subject.manifest)]

    def _given(self, objects: Any, secrets: list[Path]) -> Iterator[tuple[Manifest, str, list[Path]]]:
        """Each object, where it was given, and the paths of its Pulumi secrets."""
        for document in self._documents:
            yield document.manifest, document.origin, []
        objects = [UNKNOWN] if objects is UNKNOWN else [] if objects is None else objects
        if not isinstance(objects, list):
            raise PlatformError("objects must be a list of manifests. For YAML, use files=.")
        by_object: dict[object, list[Path]] = {}
        for path in secrets:
            by_object.setdefault(path[1] if path[1:] else None, []).append(path[2:])
        for index, manifest in enumerate(objects):
            origin, hidden = f"objects[{index}]", [*by_object.get(None, ()), *by_object.get(index, ())]
            if manifest is UNKNOWN:
                manifest = dict.fromkeys(("apiVersion", "kind", "metadata"), UNKNOWN)
            if not isinstance(manifest, dict):
                raise PlatformError(
                    f"{origin} must be a mapping with apiVersion and kind. For YAML, use files=."
                )
            for item, path in _items(manifest, ()):
                inside = [one[len(path) :] for one in hidden if one[: len(path)] == path[: len(one)]]
                yield item, origin, [(key,) for key in item] if () in inside else inside

    def _subject(self, manifest: Manifest, origin: str, hidden: list[Path], rules: RuleSets) -> Subject:
        declared = placed = authored(manifest)
        kind = kind_of(declared)
        try:
            with suppress(*_MALFORMED):
                placed = self._in_namespace(declared, kind)
                for warning in annotations.review(declared):
                    self._program.reviewer.warn(warning)
                if dig(declared, "metadata", "annotations", annotations.NONCE) is not None:
                    declared = with_metadata(declared, annotations={annotations.NONCE: self._nonce})
            hidden = without_identity([*hidden, *_masked(rules.of(kind, ()), placed)], placed)
        except PlatformError as error:
            raise PlatformError(f"{origin}: {error}") from None
        subject = Subject(placed, kind, {}, self._settings.waive, hidden, f"{origin} of {self._label}")
        self._as_declared[subject] = placed if self._namespace is UNKNOWN else declared
        return subject

    def _in_namespace(self, manifest: Manifest, kind: Kind | None) -> Manifest:
        """For checks and order alone: the provider places objects again, once sure of their scope."""
        if self._namespace is None or manifest["metadata"].get("namespace"):
            return manifest
        key = (manifest["apiVersion"], manifest["kind"])
        if key not in self._namespaced:
            self._namespaced[key] = not (kind and kind.namespaced is False)
            if not kind or kind.namespaced is None:
                with suppress(NotKnownYet, PlatformError):
                    self._namespaced[key] = self._platform.client().resource(*key).namespaced
        return with_metadata(manifest, namespace=self._namespace) if self._namespaced[key] else manifest

    def _properties(self, subjects: Sequence[Subject], how: Mapping[str, Any]) -> Mapping[str, Any]:
        sources: dict[str, Source] = {}
        namesakes: Counter[str] = Counter()
        for subject, manifest in self._as_declared.items():
            name = base = describe(manifest)
            # Kinds in two API groups can share a name, and so can objects whose names are unknown.
            namesakes[base] += 1
            if name in sources:
                name = f"{base} ({namesakes[base]})"
            sources[name] = Source(manifest, secret_paths(subject), has_unknown(manifest))
        spec = Spec(
            sources=sources,
            rules=self._configs,
            namespace=self._namespace if isinstance(self._namespace, str) else "",
            scope_labels=self._scope_labels,
            remove_added=self._settings.remove_added,
            delete_timeout=self._settings.delete_timeout,
        )
        return {
            **spec_inputs(spec),
            **run_inputs(self._bundle_name, spec, how),
            ELSEWHERE: "\n".join(self._elsewhere()),
        }

    def _elsewhere(self) -> Iterator[str]:
        for declaration in self._program.declarations:
            if (
                declaration.resource is not self
                and declaration.provider.cluster_key == self._platform.cluster_key
            ):
                for subject in declaration.subjects():
                    with suppress(*_MALFORMED):
                        yield Ref.of(subject.manifest).key


def _decoded(text: str | None) -> list[str]:
    """Under Pulumi's mocks there is no text."""
    return list(json.loads(text or "[]"))


def _read(files: _File | Sequence[_File], allow_empty: bool) -> Sequence[manifest_files.Document]:
    paths = [files] if isinstance(files, str | os.PathLike) else files
    if not isinstance(paths, Sequence) or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise PlatformError(
            "files must be a list of paths, and cannot hold an Output. For those, use objects=."
        )
    try:
        return manifest_files.read_documents([os.fspath(path) for path in paths], allow_empty=allow_empty)
    except manifest_files.NoFiles as error:
        raise PlatformError(
            f"{str(error).rstrip('.')}. If it is meant to be empty, set allow_empty=True."
        ) from None


def _masked(rules: RuleSet, manifest: Manifest) -> list[Path]:
    with suppress(*_MALFORMED):
        rules.require_tools(manifest)
    with suppress(*_MALFORMED):
        # A namespace that is not settled yet may be the one that a mask is for.
        settled = "namespace" in manifest["metadata"]
        return rules.masked_paths(manifest if settled else with_metadata(manifest, namespace=UNKNOWN))
    return []


def _items(manifest: Manifest, path: Path) -> Iterator[tuple[Manifest, Path]]:
    """The manifest, or the objects inside it if it is a List, a PodList or the like."""
    kind, items = manifest.get("kind"), manifest.get("items")
    is_list = isinstance(kind, str) and kind.endswith("List")
    if is_list and isinstance(items, list) and all(isinstance(one, dict) for one in items):
        for index, item in enumerate(items):
            yield from _items(item, (*path, "items", index))
    else:
        yield manifest, path
