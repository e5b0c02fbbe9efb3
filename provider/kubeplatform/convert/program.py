"""Chooses a resource for each object, names it, and puts the program together."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from kubeplatform.checks.secrets import secret_paths
from kubeplatform.convert.cleaning import cleaned, without_tokens
from kubeplatform.convert.secrets import Hidden, hide, stray_secret_paths, telltale_paths
from kubeplatform.convert.source import Call, Names, assignment, comment, identifier
from kubeplatform.convert.spelling import Inexact, snake_cased
from kubeplatform.families import FAMILIES, kind_of
from kubeplatform.files import Document
from kubeplatform.model.authored import content
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Kind, Subject
from kubeplatform.model.kubernetes.meta import ObjectMeta
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig, format_path
from kubeplatform.rules import annotations as kapp
from kubeplatform.rules.sources import is_config

_OBJECT = "kp.Object"
_ARGO_SECRETS = ("argocd:Cluster", "argocd:Repository", "argocd:RepoCreds")
_FOUNDATIONS = ("CustomResourceDefinition", "Namespace")
_NEEDS_BUNDLE = (
    *(kapp.CHANGE_RULE, kapp.CREATE_STRATEGY, kapp.UPDATE_STRATEGY, kapp.DELETE_STRATEGY, kapp.DISABLE_WAIT),
    *(kapp.EXISTS, kapp.NOOP, kapp.NONCE, kapp.RENEW_DURATION, kapp.VERSIONED),
)


@dataclass(frozen=True)
class Program:
    text: str
    subjects: Sequence[Subject]
    """What it declares."""
    secrets: Mapping[str, Any] = field(repr=False)
    """The value that each config key must have. None of them is in the text."""
    notes: Sequence[str]
    """What the program will not do, though its manifests ask for it."""


def convert(documents: Sequence[Document], *, adopt: bool = False) -> Program:
    subjects = [_subject(document, adopt=adopt) for document in documents]
    subjects.sort(key=lambda each: each.manifest["kind"] not in _FOUNDATIONS)
    calls = [_call(subject) for subject in subjects]
    refs = [Ref.of(subject.manifest) for subject in subjects]
    writer = _Writer()
    for ref, call, name in zip(refs, calls, _resource_names(refs, calls), strict=True):
        writer.declare(ref, _named(call, name, adopt=adopt))
    return Program(writer.text(), subjects, writer.secrets, list(_kapp_notes(subjects)))


def typed_resource(kind: Kind) -> str | None:
    """The class that takes this kind's `metadata` and `spec`, as in `argocd.Application`."""
    family, _, name = kind.name.partition(":")
    return f"{family}.{name}" if family != "core" and name == kind.kind and kind.custom else None


def _subject(document: Document, *, adopt: bool) -> Subject:
    manifest = document.manifest
    if is_config(manifest):
        raise PlatformError(
            f"{document.origin}: this is a kapp Config, not an object; leave it out and pass it as rules=, "
            "or deploy these files as they are with kp.Bundle(files=...)"
        )
    if reason := document.why_no_object:
        raise PlatformError(f"{document.origin}: {reason}")
    for path in (("apiVersion",), ("kind",), ("metadata", "name")):
        if not isinstance(value := dig(manifest, *path), str) or not value:
            raise PlatformError(
                f"{document.origin}: {format_path(path)} is missing, or is not text; "
                "a resource needs an apiVersion, a kind and a fixed name"
            )
    if not isinstance(dig(manifest, "metadata", "namespace"), str | None):
        raise PlatformError(f"{document.origin}: metadata.namespace is not text; put it in quotes")
    manifest = cleaned(without_tokens(manifest) if adopt else manifest)
    kind = kind_of(manifest)
    suspect = [*telltale_paths(manifest), *stray_secret_paths(manifest, kind)]
    return Subject(manifest, kind, secret_paths=suspect, origin=document.origin)


def _kapp_notes(subjects: Sequence[Subject]) -> Iterator[str]:
    for subject in subjects:
        written = dig(subject.manifest, "metadata", "annotations")
        for key in written if isinstance(written, dict) else ():
            if key.startswith(_NEEDS_BUNDLE):
                yield f"{Ref.of(subject.manifest)} has {key}, which only a kp.Bundle honours"


def _call(subject: Subject) -> Call:
    hidden = secret_paths(subject)
    manifest = hide(subject.manifest, hidden)
    try:
        if subject.kind and subject.kind.name in _ARGO_SECRETS:
            from kubeplatform.convert.argocd import secret_arguments

            metadata, arguments = secret_arguments(
                {**subject.manifest, "metadata": manifest["metadata"]}, hidden
            )
            function = subject.kind.name.replace(":", ".")
        else:
            metadata, (function, arguments) = manifest["metadata"], _spec_arguments(subject.kind, manifest)
        return Call(function, keywords={"metadata": snake_cased(ObjectMeta, metadata), **arguments})
    except Inexact:
        return Call(_OBJECT, keywords={"manifest": manifest})


def _spec_arguments(kind: Kind | None, manifest: Manifest) -> tuple[str, dict[str, Any]]:
    body = {key: value for key, value in content(manifest).items() if value is not None}
    if not (kind and kind.model and (function := typed_resource(kind)) and list(body) == ["spec"]):
        raise Inexact
    return function, snake_cased(kind.model, body)


def _resource_names(refs: Sequence[Ref], calls: Sequence[Call]) -> list[str]:
    """The object's own name where that is enough. Only resources of one class can clash."""

    def spellings(ref: Ref, call: Call) -> list[str]:
        unclear = call.function == _OBJECT and not ref.name.endswith(ref.kind.lower())
        kind = [ref.kind.lower()] if unclear else []
        short, long = [ref.name, *kind], [ref.namespace, ref.name, *kind]
        # `::` separates the parts of a URN.
        return ["-".join(filter(None, words)).replace(":", "-") for words in (short, long)]

    options = [(call.function, *spellings(ref, call)) for ref, call in zip(refs, calls, strict=True)]
    uses = Counter((function, short) for function, short, _ in options)
    names = {function: Names("-") for function, _, _ in options}
    return [
        names[function].take(short if uses[function, short] == 1 else long)
        for function, short, long in options
    ]


def _named(call: Call, name: str, *, adopt: bool) -> Call:
    keywords = dict(call.keywords)
    if dig(keywords, "metadata", "name") == name:
        keywords["metadata"] = {key: value for key, value in keywords["metadata"].items() if key != "name"}
    keywords = {key: value for key, value in keywords.items() if (key, value) != ("metadata", {})}
    return Call(call.function, [name], keywords | ({"adopt": True} if adopt else {}))


class _Writer:
    def __init__(self) -> None:
        self.secrets: dict[str, Any] = {}
        self._variables = Names("_", reserved=("pulumi", "kp", "config", *FAMILIES))
        self._keys = Names("_")
        self._modules: set[str] = set()
        self._statements: list[str] = []
        self._instructions: list[str] = []

    def declare(self, ref: Ref, call: Call) -> None:
        module, _, resource = call.function.partition(".")
        stem = identifier(call.arguments[0])
        suffix = "" if call.function == _OBJECT else f"_{identifier(resource)}"
        variable = self._variables.take(stem.removesuffix(suffix) + suffix)
        keywords = self._with_lookups(dict(call.keywords), ref, variable)
        self._modules.add(module)
        self._statements.append(assignment(variable, replace(call, keywords=keywords)))

    def _with_lookups(self, value: Any, ref: Ref, variable: str) -> Any:
        if isinstance(value, dict):
            return {key: self._with_lookups(item, ref, variable) for key, item in value.items()}
        if isinstance(value, list):
            return [self._with_lookups(item, ref, variable) for item in value]
        if not isinstance(value, Hidden):
            return value
        key = self._keys.take(identifier(f"{variable} {value.name}"))
        self.secrets[key] = value.value
        is_text = isinstance(value.value, str)
        self._instructions.append(comment(f"  {key}: {value.place} of {ref}{'' if is_text else ', as JSON'}"))
        return Call("config.require_secret" if is_text else "config.require_secret_object", [key])

    def text(self) -> str:
        families = ", ".join(sorted(self._modules - {"kp"}))
        imports = [
            *(["import pulumi"] if self.secrets else []),
            *(["import pulumi_kubeplatform as kp"] if "kp" in self._modules else []),
            *([f"from pulumi_kubeplatform import {families}"] if families else []),
        ]
        heading = comment("Set each of these with `pulumi config set --secret KEY`:")
        config = [heading, *self._instructions, "config = pulumi.Config()"] if self.secrets else []
        return "\n\n".join(filter(None, ["\n".join(imports), "\n".join(config), *self._statements])) + "\n"
