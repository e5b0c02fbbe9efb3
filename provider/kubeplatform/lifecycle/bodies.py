"""From a declaration and the live object, what to send and what to expect. No I/O but ytt's."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from kubeplatform.lifecycle.drift import Comparison, Edit
from kubeplatform.lifecycle.field_owners import Owners
from kubeplatform.lifecycle.records import Desired
from kubeplatform.model.authored import content
from kubeplatform.model.changes import field_changes
from kubeplatform.model.cluster import FIELD_MANAGER
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, Path, dig, is_under
from kubeplatform.rules import Rebased, RuleSet


@dataclass(frozen=True)
class Drift:
    observed: Manifest
    """The declaration, in its own spelling, with the edits made to it."""
    changed: Sequence[Edit]
    added: Sequence[Edit]
    excused: Sequence[Edit]


@dataclass(frozen=True)
class Target:
    """A declaration at its address, under its rules."""

    desired: Desired
    ref: Ref
    rules: RuleSet

    @cached_property
    def manifest(self) -> Manifest:
        metadata = {
            key: value for key, value in self.desired.manifest["metadata"].items() if key != "namespace"
        }
        if self.ref.namespace:
            metadata["namespace"] = self.ref.namespace
        return _with_encoded_data({**self.desired.manifest, "metadata": metadata})

    def rebased(self, live: Manifest | None) -> Rebased:
        kind, manifest = self.desired.kind, self.manifest
        if live and kind and kind.preserve:
            manifest = kind.preserve(manifest, live)
        rebased = self.rules.for_apply(manifest, live)
        return rebased if manifest == self.manifest else rebased._replace(holds_live_values=True)

    def drift(self, live: Manifest, filled: Mapping[str, str]) -> Drift:
        kind, expected = self.desired.kind, self.rebased(live).expected
        tolerated = cache(
            lambda: list(kind.tolerates(self.manifest, live)) if kind and kind.tolerates else []
        )
        comparison = Comparison(
            ignored=lambda path: (
                self.rules.ignores_drift(self.manifest, path)
                or any(is_under(path, top) for top in tolerated())
            ),
            zero_matters=self._zero_matters,
            filled=filled,
            show_added=self.desired.remove_added,
        )
        seen = _without_rebased(comparison.run(expected, live), expected, self.manifest)
        return Drift(self._as_declared(seen), comparison.changed, comparison.added, comparison.excused)

    def withdrawn(self, previous: Manifest, live: Manifest) -> list[Edit]:
        """Lists that are no longer declared, but that an apply would leave in place.

        Whoever edits one item of an atomic list comes to own all of it, our items included.
        """
        expected = self.rebased(live).expected

        def under(old: Manifest, path: Path, owners: Owners) -> Iterator[Edit]:
            for key, value in old.items():
                here, theirs = (*path, key), owners.field(key)
                if isinstance(value, dict):
                    yield from under(value, here, theirs)
                elif isinstance(value, list) and dig(expected, *here) is None and dig(live, *here):
                    shared = set(theirs.managers) - {FIELD_MANAGER} and theirs.merge_keys() is None
                    if shared and not self.rules.ignores_drift(self.manifest, here):
                        yield Edit(here, dig(live, *here))

        return list(under(content(previous), (), Owners.of(live)))

    def _zero_matters(self, path: Path) -> bool:
        significant = self.desired.kind.significant_empty if self.desired.kind else ()
        return any(len(path) == len(exact) and is_under(path, exact) for exact in significant) or any(
            len(path) > len(top) and path[: len(top)] == top for top in self._open_maps
        )

    @cached_property
    def _open_maps(self) -> list[Path]:
        """Go keeps the zero values inside a map, and inside raw JSON."""
        from kubeplatform.checks.schema import typed_fields
        from kubeplatform.model.shapes import FreeForm, MapOf, Nested

        kind = self.desired.kind
        declared = typed_fields(kind.model, content(self.manifest)) if kind and kind.model else ()
        return [("metadata", "labels"), ("metadata", "annotations")] + [
            path
            for path, _, field in declared
            if field
            and isinstance(field.shape, FreeForm | MapOf)
            and not isinstance(getattr(field.shape, "value", None), Nested)
        ]

    def _as_declared(self, seen: Manifest) -> Manifest:
        declared = self.desired.manifest
        metadata = {key: value for key, value in seen["metadata"].items() if key != "namespace"}
        if "namespace" in declared["metadata"]:
            metadata["namespace"] = declared["metadata"]["namespace"]
        return _with_decoded_data({**seen, "metadata": metadata}, declared)


def _without_rebased(seen: Manifest, expected: Manifest, declared: Manifest) -> Manifest:
    """Puts the declared value back wherever a rule has brought in the live one and nothing drifted."""
    result = {}
    for key in {**declared, **seen}:
        if key in seen and isinstance(seen[key], dict) and isinstance(dig(declared, key), dict):
            result[key] = _without_rebased(seen[key], expected.get(key) or {}, declared[key])
        elif (key in seen) == (key in expected) and not any(field_changes(expected.get(key), seen.get(key))):
            if key in declared:
                result[key] = declared[key]
        elif key in seen:
            result[key] = seen[key]
    return result


def _has_string_data(manifest: Manifest) -> bool:
    return (manifest["apiVersion"], manifest["kind"]) == ("v1", "Secret") and "stringData" in manifest


def _with_encoded_data(manifest: Manifest) -> Manifest:
    """Apply tracks `stringData`, which is never stored, so a key removed from it would stay for ever."""
    if not _has_string_data(manifest):
        return manifest
    encoded = {
        key: base64.b64encode((text or "").encode()).decode()
        for key, text in (manifest["stringData"] or {}).items()
    }
    rest = {key: value for key, value in manifest.items() if key != "stringData"}
    return {**rest, "data": {**(manifest.get("data") or {}), **encoded}}


def _with_decoded_data(seen: Manifest, declared: Manifest) -> Manifest:
    if not _has_string_data(declared):
        return seen
    data = dict(seen.get("data") or {})
    texts = {
        key: base64.b64decode(data.pop(key)).decode(errors="replace")
        for key in declared["stringData"] or ()
        if key in data
    }
    rest = {key: value for key, value in seen.items() if key != "data"}
    return {**rest, "stringData": texts, **({"data": data} if data or "data" in declared else {})}
