"""Reading a spec as the controller does, through its Go types."""

from typing import Any

from kubeplatform.model.values import UNKNOWN, Manifest, Path, dig


def text_at(value: object, *path: str | int) -> str:
    """A string field, where absent is empty. It may be UNKNOWN."""
    found: str = dig(value, *path)
    return found if found is UNKNOWN or isinstance(found, str) else ""


def items_at(value: object, *path: str) -> list[Any]:
    """A list field. One that is wholly unknown stands as one unknown item."""
    found = dig(value, *path)
    return found if isinstance(found, list) else [UNKNOWN] if found is UNKNOWN else []


def effective_sources(spec: Manifest) -> list[tuple[Path, Manifest]]:
    """The sources that count, with their paths in the spec. Any of them may be UNKNOWN."""
    if spec.get("sourceHydrator"):
        return [(("sourceHydrator", "drySource"), spec["sourceHydrator"].get("drySource") or {})]
    if spec.get("sources"):
        return [(("sources", index), source) for index, source in enumerate(spec["sources"])]
    return [] if spec.get("source") is None else [(("source",), spec["source"])]


def synced_sources(spec: Manifest) -> Manifest:
    """`source` or `sources`, as a comparison or a sync records it."""
    if hydrator := spec.get("sourceHydrator"):
        source = {
            "repoURL": dig(hydrator, "syncSource", "repoURL") or dig(hydrator, "drySource", "repoURL"),
            "path": dig(hydrator, "syncSource", "path"),
            "targetRevision": dig(hydrator, "syncSource", "targetBranch"),
        }
        return {"source": source}
    return {"sources": spec["sources"]} if spec.get("sources") else {"source": spec.get("source")}


def records_sources(record: Manifest | None, spec: Manifest) -> bool:
    """Whether a part of the status, such as `comparedTo`, is about this spec's sources."""
    return all(same(dig(record, key), value) for key, value in synced_sources(spec).items())


def is_automated(spec: Manifest) -> bool:
    automated = dig(spec, "syncPolicy", "automated")
    return automated is not None and (automated.get("enabled") is None or bool(automated["enabled"]))


def same(left: Any, right: Any) -> bool:
    """Equal once both have been through Argo CD's Go types, which drop zero values."""
    return bool((without_zeros(left) or None) == (without_zeros(right) or None))


def without_zeros(value: Any) -> Any:
    if isinstance(value, list):
        return [without_zeros(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {
        key: _without_nulls(item) if key == "valuesObject" else without_zeros(item)
        for key, item in value.items()
    }
    return {key: item for key, item in kept.items() if item is not False and item not in (None, "", {}, [])}


def _without_nulls(value: Any) -> Any:
    # Helm values keep their zeros, but status is written by merge patch, which cannot hold a null.
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return value
