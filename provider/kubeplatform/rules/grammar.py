"""The small syntax of change groups and change rules. Mistakes are `ValueError`s, for callers to place."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from kubeplatform.model.ref import group_of
from kubeplatform.model.values import Manifest, dig

_PLACEHOLDERS: dict[str, Callable[[Manifest], Any]] = {
    "api-group": lambda manifest: group_of(manifest["apiVersion"]),
    "kind": lambda manifest: manifest["kind"],
    "name": lambda manifest: dig(manifest, "metadata", "name"),
    "namespace": lambda manifest: dig(manifest, "metadata", "namespace"),
    "crd-group": lambda manifest: _of_definition(manifest, "group"),
    "crd-kind": lambda manifest: _of_definition(manifest, "names", "kind"),
}
_DNS_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_GROUP = rf"(?:{_DNS_LABEL}(?:\.{_DNS_LABEL})*/)?[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?"

SAMPLE: Manifest = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "name", "namespace": "namespace"},
    "spec": {"group": "group", "names": {"kind": "kind"}},
}
"""Has a value for every placeholder, so that a template can be checked before it meets an object."""


class ChangeRule(NamedTuple):
    """`upsert after upserting example.com/db` is ("upsert", True, "upsert", "example.com/db")."""

    operation: str
    after: bool
    target: str
    group: str


def fill(template: str, manifest: Manifest) -> str:
    def value(match: re.Match[str]) -> str:
        if match[1] not in _PLACEHOLDERS:
            known = ", ".join(f"{{{name}}}" for name in _PLACEHOLDERS)
            raise ValueError(f"{match[0]} is no placeholder; use one of {known}")
        if text := _PLACEHOLDERS[match[1]](manifest):
            return str(text)
        raise ValueError(f"{match[0]} is empty for this object; narrow the matchers, or drop the placeholder")

    return re.sub(r"\{([^{}]+)\}", value, template) if "{" in template else template


@lru_cache(maxsize=1024)
def group_name(text: str) -> str:
    if not re.fullmatch(_GROUP, text):
        raise ValueError(f"{text!r} is no group name; write it like a label key, as in example.com/db")
    return text


@lru_cache(maxsize=1024)
def change_rule(text: str) -> ChangeRule:
    words = re.fullmatch(r"(upsert|delete) (before|after) (upserting|deleting) (\S+)", text)
    if not words:
        raise ValueError(
            f"{text!r} is no change rule; write `upsert|delete before|after upserting|deleting GROUP`"
        )
    target = "upsert" if words[3] == "upserting" else "delete"
    return ChangeRule(words[1], words[2] == "after", target, group_name(words[4]))


def _of_definition(manifest: Manifest, *path: str) -> Any:
    return dig(manifest, "spec", *path) if manifest["kind"] == "CustomResourceDefinition" else None
