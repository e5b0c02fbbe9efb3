"""Which edits need a new CcRuntime. The operator creates its DaemonSets once and never updates them."""

from collections.abc import Iterator
from typing import Any

from kubeplatform.families.coco.operator import CONFIG, selector_of
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import UNKNOWN, Manifest, Path, dig, has_unknown

REPLACEMENT_WARNING = (
    "The operator ignores edits, so this one uninstalls the runtime from every selected node and installs "
    "it again. That restarts containerd there, and pods that use its runtime classes cannot run meanwhile. "
    "Move them away first."
)

_SELECTOR: Path = ("spec", "ccNodeSelector")
_PULL_POLICY: Path = (*CONFIG, "imagePullPolicy")
_USED: tuple[Path, ...] = (
    _SELECTOR,
    ("spec", "ccTolerations"),
    _PULL_POLICY,
    *(
        (*CONFIG, name)
        for name in (
            "payloadImage",
            "runtimeClasses",
            "defaultRuntimeClassName",
            "debug",
            "environmentVariables",
            "installCmd",
            "uninstallCmd",
            "cleanupCmd",
            "installDoneLabel",
            "uninstallDoneLabel",
            "installerVolumes",
            "installerVolumeMounts",
        )
    ),
    *((*CONFIG, "preInstall", name) for name in ("image", "environmentVariables", "volumes", "volumeMounts")),
)


def replacements(old: Subject, new: Subject) -> Iterator[Path]:
    return unheeded_changes(old.manifest, new.manifest)


def unheeded_changes(old: Manifest, new: Manifest) -> Iterator[Path]:
    """Where the two would install different things. A value not yet known may, so it counts."""
    for path in _USED:
        before, after = _as_read(old, path), _as_read(new, path)
        if has_unknown([before, after]) or before != after:
            yield path


def _as_read(runtime: Manifest, path: Path) -> Any:
    value = dig(runtime, *path)
    if value is UNKNOWN:
        return value
    if path == _SELECTOR:
        return UNKNOWN if dig(value, "matchLabels") is UNKNOWN else selector_of(runtime)
    if path == _PULL_POLICY:
        return value or "Always"
    return _without_zeros(value) or None


def _without_zeros(value: Any) -> Any:
    """Go reads `""`, `false` and `[]` as it reads a field that is left out."""
    if isinstance(value, list):
        return [_without_zeros(item) for item in value]
    if isinstance(value, dict):
        return {
            key: _without_zeros(item)
            for key, item in value.items()
            if not isinstance(item, str | bool | list) or item
        }
    return value
