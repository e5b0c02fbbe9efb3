"""Versioned objects: each change makes `NAME-ver-N+1`, and references follow it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import Ref, describe
from kubeplatform.model.values import Manifest, with_metadata
from kubeplatform.rules.annotations import EXPLICIT_REF, KEEP_ORIGINAL, VERSIONED, family, versions_to_keep
from kubeplatform.rules.matchers import Rules, annotations_of
from kubeplatform.rules.paths import find, with_value
from kubeplatform.rules.ruleset import RuleSet


class Versioned(NamedTuple):
    manifests: list[Manifest]
    """What to deploy: the input, renamed and with its references rewritten, and originals that are kept."""
    sources: list[int]
    """For each of those, its place in the input."""
    retained: list[Ref]
    """Older versions to leave as they are. Any other existing version is due for deletion."""


def resolve_versions(
    rules: RuleSet,
    manifests: Sequence[Manifest],
    existing: Iterable[Ref],
    unchanged: Callable[[Manifest], bool],
) -> Versioned:
    """`unchanged` is given a manifest named as its latest existing version, and says if it is that."""
    refs = {index: Ref.of(one) for index, one in enumerate(manifests) if VERSIONED in annotations_of(one)}
    if not refs:
        return Versioned(list(manifests), list(range(len(manifests))), [])
    history = _history(existing)
    numbers = {index: max(history[ref.key], default=1) for index, ref in refs.items()}
    unsettled = {index for index, ref in refs.items() if history[ref.key]}

    # A new version changes the versioned objects that name it, so go round until none moves.
    while True:
        names = _Names(rules, manifests, {index: _version(refs[index], numbers[index]) for index in refs})
        changed = {index for index in unsettled if not unchanged(names.renamed(index))}
        if not changed:
            break
        unsettled -= changed
        numbers |= {index: numbers[index] + 1 for index in changed}

    result = Versioned([], [], [])
    for index, manifest in enumerate(manifests):
        if index not in refs or KEEP_ORIGINAL in annotations_of(manifest):
            result.manifests.append(names.rewritten(manifest))
            result.sources.append(index)
        if index in refs:
            result.manifests.append(names.renamed(index))
            result.sources.append(index)
            kept = sorted(history[refs[index].key])[-versions_to_keep(manifest) :]
            result.retained.extend(_version(refs[index], n) for n in kept if n != numbers[index])
    return result


def split_version(ref: Ref) -> tuple[Ref, int]:
    """The object under its base name, and its version, which is 0 if the name has none."""
    name = re.fullmatch(r"(.+)-ver-([1-9][0-9]*)", ref.name)
    return (replace(ref, name=name[1]), int(name[2])) if name else (ref, 0)


def _version(ref: Ref, number: int) -> Ref:
    return replace(ref, name=f"{ref.name}-ver-{number}")


def _history(existing: Iterable[Ref]) -> dict[str, list[int]]:
    history: dict[str, list[int]] = defaultdict(list)
    for ref in existing:
        base, number = split_version(ref)
        if number:
            history[base.key].append(number)
    return history


class _Names:
    """One choice of versions, indexed by the names that references use."""

    def __init__(self, rules: RuleSet, manifests: Sequence[Manifest], versions: dict[int, Ref]) -> None:
        self._manifests = manifests
        self._versions = versions
        self._plain = {Ref.of(one) for index, one in enumerate(manifests) if index not in versions}
        self._references = {id(rule): Rules(rule.references) for rule in rules.templates.all}
        # By template rule (None for explicit references) and base name, then by namespace.
        self._targets: dict[tuple[int | None, str], dict[str, list[Ref]]] = {}
        for index, ref in versions.items():
            matching = rules.templates.matching(with_metadata(manifests[index], name=ref.name))
            for rule in (None, *map(id, matching)):
                by_namespace = self._targets.setdefault((rule, manifests[index]["metadata"]["name"]), {})
                by_namespace.setdefault(ref.namespace, []).append(ref)

    def renamed(self, index: int) -> Manifest:
        return self.rewritten(with_metadata(self._manifests[index], name=self._versions[index].name))

    def rewritten(self, manifest: Manifest) -> Manifest:
        namespace = Ref.of(manifest).namespace
        for rule, references in self._references.items():
            for reference in references.matching(manifest):
                for path, holder in list(find(manifest, reference.pattern)):
                    if name := self._target(rule, holder, reference.name_key, namespace):
                        manifest = with_value(manifest, (*path, reference.name_key), name)
        for key, text in family(manifest, EXPLICIT_REF).items():
            from kubeplatform import files

            holder = _explicit_reference(manifest, key, text)
            holder["name"] = self._target(None, holder, "name", namespace) or holder["name"]
            text = files.dump_yaml(dict(sorted(holder.items())))
            manifest = with_metadata(manifest, annotations={key: text})
        return manifest

    def _target(self, rule: int | None, holder: Any, name_key: str, own_namespace: str) -> str | None:
        name = holder.get(name_key) if isinstance(holder, dict) else None
        if not isinstance(name, str) or (rule, name) not in self._targets:
            return None
        by_namespace = self._targets[rule, name]
        namespace = str(holder.get("namespace") or own_namespace)
        candidates: Iterable[Ref] = by_namespace.get(namespace, [])
        if not candidates and not holder.get("namespace"):
            # Some references reach into another namespace without naming it, as an Istio Gateway's do.
            elsewhere = (ref for refs in by_namespace.values() for ref in refs)
            candidates = (
                ref for ref in elsewhere if replace(ref, name=name, namespace=namespace) not in self._plain
            )
        for ref in candidates:
            said = (holder.get("kind") or ref.kind, holder.get("apiVersion") or ref.api_version)
            if said == (ref.kind, ref.api_version):
                return ref.name
        return None


def _explicit_reference(manifest: Manifest, key: str, text: str) -> dict[str, Any]:
    from kubeplatform import files

    place = f"{describe(manifest)}: the annotation {key}"
    match files.parse_yaml(text, place):
        case [{"name": str()} as holder]:
            return dict(holder)
    raise PlatformError(f"{place} must hold YAML with the apiVersion, kind and name of a versioned object")
