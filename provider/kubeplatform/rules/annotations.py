"""The `kapp.k14s.io/` annotations, with which an object in a bundle asks for special treatment."""

import re
from collections.abc import Iterator, Mapping
from typing import NoReturn

from kubeplatform.model.duration import parse_duration
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import describe
from kubeplatform.model.values import Manifest
from kubeplatform.rules.language import PREFIX
from kubeplatform.rules.matchers import annotations_of
from kubeplatform.rules.waiters import MINIMUM_AVAILABLE

CHANGE_GROUP = PREFIX + "change-group"
CHANGE_RULE = PREFIX + "change-rule"
CREATE_STRATEGY = PREFIX + "create-strategy"
DELETE_STRATEGY = PREFIX + "delete-strategy"
DISABLE_WAIT = PREFIX + "disable-wait"
EXISTS = PREFIX + "exists"
EXPLICIT_REF = PREFIX + "versioned-explicit-ref"
KEEP_ORIGINAL = PREFIX + "versioned-keep-original"
LAST_RENEWED = PREFIX + "last-renewed-time"
NONCE = PREFIX + "nonce"
NOOP = PREFIX + "noop"
NUM_VERSIONS = PREFIX + "num-versions"
RENEW_DURATION = PREFIX + "renew-duration"
UPDATE_STRATEGY = PREFIX + "update-strategy"
VERSIONED = PREFIX + "versioned"

_CHOICES = {
    CREATE_STRATEGY: ("fallback-on-update", "fallback-on-update-or-noop"),
    UPDATE_STRATEGY: ("fallback-on-replace", "always-replace", "skip"),
    DELETE_STRATEGY: ("orphan",),
    NONCE: (),
}
_NUMBERED = (CHANGE_GROUP, CHANGE_RULE, EXPLICIT_REF)
_HONOURED = {
    *_CHOICES,
    *(DISABLE_WAIT, EXISTS, NOOP, MINIMUM_AVAILABLE),
    *(VERSIONED, KEEP_ORIGINAL, NUM_VERSIONS, RENEW_DURATION, LAST_RENEWED),
    PREFIX + "disable-default-change-group-and-rules",
    PREFIX + "disable-default-label-scoping-rules",
    PREFIX + "disable-default-ownership-label-rules",
    PREFIX + "disable-default-secretgen-rebase-rules",
    PREFIX + "disable-label-scoping",
    PREFIX + "disable-original",  # No copy of the manifest is ever stored on an object.
}
_LEFT_OUT = {
    "deploy-logs": "pod logs are not streamed; read them with kubectl logs",
    "deploy-logs-container-names": "pod logs are not streamed; read them with kubectl logs",
    "owned-for-deletion": "a bundle deletes only what it wrote; give the child an owner reference",
}


def family(manifest: Manifest, key: str) -> Mapping[str, str]:
    """The annotations named `key` or `key.ANYTHING`."""
    return {k: v for k, v in annotations_of(manifest).items() if k == key or k.startswith(key + ".")}


def review(manifest: Manifest) -> Iterator[str]:
    """Warnings about annotations that have no effect. A value that kapp would refuse is an error."""
    for key, value in annotations_of(manifest).items():
        if not key.startswith(PREFIX):
            continue
        if not isinstance(value, str):
            _refuse(manifest, key, 'must be plain text; put quotes round its value, or write ""')
        if key in _CHOICES and value not in ("", *_CHOICES[key]):
            _refuse(manifest, key, f"cannot be {value!r}; use " + " or ".join(_CHOICES[key] or ['""']))
        if key not in _HONOURED and not any(key == one or key.startswith(one + ".") for one in _NUMBERED):
            reason = _LEFT_OUT.get(key.removeprefix(PREFIX), "check its spelling")
            yield f"{describe(manifest)}: the annotation {key} has no effect: {reason}"
    versions_to_keep(manifest)
    renewal_seconds(manifest)


def versions_to_keep(manifest: Manifest) -> int:
    text = annotations_of(manifest).get(NUM_VERSIONS, "5")
    if not re.fullmatch(r"\+?0*[1-9][0-9]{0,8}", text):
        _refuse(manifest, NUM_VERSIONS, f"cannot be {text!r}; use a whole number, at least 1")
    return int(text)


def renewal_seconds(manifest: Manifest) -> float | None:
    text = annotations_of(manifest).get(RENEW_DURATION)
    if text is None:
        return None
    seconds = parse_duration(text)
    if seconds is None:
        _refuse(manifest, RENEW_DURATION, f"cannot be {text!r}; use a Go duration, as in 90m or 720h")
    return seconds


def _refuse(manifest: Manifest, key: str, problem: str) -> NoReturn:
    raise PlatformError(f"{describe(manifest)}: the annotation {key} {problem}")
