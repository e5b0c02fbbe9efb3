"""What every object must get right, whatever its kind."""

import re
from collections.abc import Iterator

from kubeplatform.checks.schema import INVALID_VALUE, REQUIRED_FIELD
from kubeplatform.model.base import Model
from kubeplatform.model.findings import Problem, Rule
from kubeplatform.model.kind import Kind
from kubeplatform.model.kubernetes.meta import ObjectMeta
from kubeplatform.model.values import Manifest, dig

NAMESPACE_IGNORED = Rule("namespace-ignored", "warning", "A cluster-scoped object has a namespace.")
INVALID_NAME = Rule(
    "invalid-name", "error", "A name, a label or an annotation key breaks Kubernetes' syntax."
)

_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_NAMESPACE = re.compile(rf"(?=.{{1,63}}$){_LABEL}")
_SUBDOMAIN = re.compile(rf"(?=.{{1,253}}$){_LABEL}(\.{_LABEL})*")
_WORD = re.compile(r"(?=.{1,63}$)[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?", re.ASCII)
_WORD_RULE = "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at both ends"


class Envelope(Model):
    api_version: str
    kind: str
    metadata: ObjectMeta


def check_metadata(manifest: Manifest, kind: Kind | None) -> Iterator[Problem]:
    """For a manifest already fitted to `Envelope`, so that a wrong value reads as UNKNOWN."""
    for key in ("apiVersion", "kind"):
        if isinstance(manifest.get(key), str) and not manifest[key]:
            yield INVALID_VALUE.at((key,), "it is empty. Set it.")
    name, namespace = dig(manifest, "metadata", "name"), dig(manifest, "metadata", "namespace")
    if name is None:
        yield REQUIRED_FIELD.at(("metadata", "name"), "an object needs a fixed name. Set one.")
    elif isinstance(name, str):
        yield from _check_name(name, kind)
    if isinstance(namespace, str) and namespace:
        if kind and kind.namespaced is False:
            yield NAMESPACE_IGNORED.at(("metadata", "namespace"), "this kind has no namespace. Remove it.")
        elif not _NAMESPACE.fullmatch(namespace):
            message = "a namespace is at most 63 lower-case letters, digits and '-'. Correct it."
            yield INVALID_NAME.at(("metadata", "namespace"), message)
    for section in ("labels", "annotations"):
        entries = dig(manifest, "metadata", section)
        for key, value in entries.items() if isinstance(entries, dict) else ():
            path = ("metadata", section, key)
            if not _is_qualified(key.lower() if section == "annotations" else key):
                yield INVALID_NAME.at(
                    path, f"after an optional DNS prefix and '/', a key is {_WORD_RULE}. Rename it."
                )
            if section == "labels" and isinstance(value, str) and value and not _WORD.fullmatch(value):
                yield INVALID_NAME.at(
                    path, f"a label's value is {_WORD_RULE}. Change it, or use an annotation."
                )


def _check_name(name: str, kind: Kind | None) -> Iterator[Problem]:
    # Some built-in kinds, such as roles, allow any path segment.
    if kind and (kind.custom or not kind.group):
        if not _SUBDOMAIN.fullmatch(name):
            message = (
                "a name is at most 253 lower-case letters, digits, '-' and '.', with a letter or digit "
                "at both ends. Set metadata.name to such a name."
            )
            yield INVALID_NAME.at(("metadata", "name"), message)
    elif name in ("", ".", "..") or "/" in name or "%" in name:
        yield INVALID_NAME.at(("metadata", "name"), "a name cannot be empty or hold '/' or '%'. Change it.")


def _is_qualified(key: str) -> bool:
    prefix, slash, name = key.rpartition("/")
    return bool(_WORD.fullmatch(name) and (not slash or _SUBDOMAIN.fullmatch(prefix)))
