"""Which version of an App or a template a reference means."""

import re
from typing import Any, TypeAlias

from kubeplatform.model.values import Manifest

_NUMBER = r"(0|[1-9]\d{0,19})"
_SEMVER = re.compile(
    rf"v?{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-([\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*))?(?:\+[\dA-Za-z.-]+)?", re.ASCII
)
_REFERENCE = re.compile(r"v?(\d+|[xX])\.(\d+|[xX])\.(\d+|[xX])", re.ASCII)

Precedence: TypeAlias = tuple[Any, ...]


def precedence(version: str) -> Precedence | None:
    """A key that sorts as semantic versions do, or None if `version` is not one."""
    match = _SEMVER.fullmatch(version)
    if match is None:
        return None
    *numbers, prerelease = match.groups()
    labels = prerelease.split(".") if prerelease else []
    # Numeric labels come before others, and by length first so that 9 comes before 10.
    ranks = tuple((0, len(label), label) if label.isdigit() else (1, 0, label) for label in labels)
    return (*map(int, numbers), not labels, ranks)


def is_reference(text: str) -> bool:
    return _REFERENCE.fullmatch(text) is not None


def resolve(spec: Manifest, reference: str | None) -> Manifest | None:
    """The definition that a reference selects: the highest matching version, or `spec` if it has none."""
    if not spec.get("versions"):
        return spec
    ranked = [(rank, entry) for entry in spec["versions"] if (rank := precedence(entry.get("version") or ""))]
    wanted = (reference or "x.x.x").removeprefix("v").lower().split(".")
    if not ranked and wanted == ["x", "x", "x"]:
        return spec
    matching = [
        (rank, entry)
        for rank, entry in ranked
        if len(wanted) == 3 and all(part in ("x", str(n)) for part, n in zip(wanted, rank, strict=False))
    ]
    return max(matching, key=lambda pair: pair[0])[1] if matching else None
