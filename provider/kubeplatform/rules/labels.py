"""Ownership labels and label scoping."""

from collections.abc import Iterable, Mapping

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import describe, group_of
from kubeplatform.model.values import Manifest, Path, dig, format_path
from kubeplatform.rules.language import PREFIX
from kubeplatform.rules.paths import EACH, Pattern, find, places, with_value
from kubeplatform.rules.ruleset import RuleSet

_KAPP_LABELS = (PREFIX + "app", PREFIX + "association")
_SELECTOR = ("spec", "selector", "matchLabels")
_POD_LABELS = ("spec", "template", "metadata", "labels")

_IMMUTABLE: dict[tuple[str, str], list[Pattern]] = {
    ("apps", "Deployment"): [_SELECTOR],
    ("apps", "ReplicaSet"): [_SELECTOR],
    ("apps", "DaemonSet"): [_SELECTOR],
    ("apps", "StatefulSet"): [_SELECTOR, ("spec", "volumeClaimTemplates", EACH, "metadata", "labels")],
    ("batch", "Job"): [_SELECTOR, _POD_LABELS],
}


def labelled(
    rules: RuleSet,
    manifest: Manifest,
    app_label: Mapping[str, str],
    *,
    default_scoping: bool = True,
    live: Manifest | None = None,
    former_keys: Iterable[str] = (),
) -> Manifest:
    """The manifest with the app's label on the object, on its templates and in its selectors.

    Given `live`, no selector in use is narrowed, and immutable fields keep the labels that they have,
    also those with `former_keys`, which the rules no longer add.
    """
    labels = {**rules.additional_labels, **app_label}
    result = manifest
    for rule in rules.ownership.matching(manifest):
        for path in list(places(result, rule.pattern)):
            result = _with_labels(result, path, labels)
    for rule in rules.scoping.matching(manifest):
        for path, selector in list(find(result, rule.pattern)):
            in_use = dig(live, *path)
            narrows = isinstance(in_use, dict) and not app_label.items() <= in_use.items()
            if selector is not None and not narrows and (default_scoping or not rule.is_default):
                result = _with_labels(result, path, app_label)
    return _as_live(result, manifest, live, [*labels, *former_keys, *_KAPP_LABELS]) if live else result


def _as_live(result: Manifest, declared: Manifest, live: Manifest, keys: Iterable[str]) -> Manifest:
    for pattern in _IMMUTABLE.get((group_of(declared["apiVersion"]), declared["kind"]), ()):
        for path, _ in list(find(result, pattern)):
            existing = dig(live, *path) or {}
            kept = {key: existing[key] for key in keys if key in existing}
            result = with_value(result, path, {**kept, **(dig(declared, *path) or {})})
            if path == _SELECTOR and kept:
                # The API server insists that a selector match its own template.
                result = _with_labels(result, _POD_LABELS, kept)
    return result


def _with_labels(manifest: Manifest, path: Path, labels: Mapping[str, str]) -> Manifest:
    present = dig(manifest, *path)
    try:
        result: Manifest = with_value(manifest, path, {**({} if present is None else present), **labels})
    except TypeError as error:
        raise PlatformError(
            f"{describe(manifest)}: {format_path(path)} is to hold labels, but is no map; "
            "correct the manifest, or the label rule's path"
        ) from error
    return result
