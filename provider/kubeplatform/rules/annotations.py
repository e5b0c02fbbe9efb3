"""The `kapp.k14s.io/` annotations, with which an object in a bundle asks for special treatment."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NoReturn

from kubeplatform.model.duration import parse_duration
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import Ref, describe
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet
from kubeplatform.rules.language import PREFIX
from kubeplatform.rules.matchers import annotations_of
from kubeplatform.rules.paths import EACH, find
from kubeplatform.rules.reader import did_you_mean
from kubeplatform.rules.waiters import MINIMUM_AVAILABLE, MINIMUM_AVAILABLE_FORM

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
_NUMBERED = [key.removeprefix(PREFIX) for key in (CHANGE_GROUP, CHANGE_RULE, EXPLICIT_REF)]
_HONOURED = {
    *_CHOICES,
    *(DISABLE_WAIT, EXISTS, NOOP, MINIMUM_AVAILABLE),
    *(VERSIONED, KEEP_ORIGINAL, NUM_VERSIONS, RENEW_DURATION, LAST_RENEWED),
    PREFIX + "disable-associated-resources-wait",  # An object's children are never waited for.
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
_KAPPS_OWN = ("identity", "original", "original-diff", "original-diff-full", "original-diff-md5")
_LEFT_OUT |= dict.fromkeys(_KAPPS_OWN, "kapp wrote it for its own use; remove it")
_TEMPLATES = (
    ("spec", "template"),
    ("spec", "jobTemplate", "spec", "template"),
    ("spec", "volumeClaimTemplates", EACH),
)
"""kapp reads what we leave out from pods and claims, so manifests have it in their templates."""


def family(manifest: Manifest, key: str) -> Mapping[str, str]:
    """The annotations named `key` or `key.ANYTHING`."""
    return {k: v for k, v in annotations_of(manifest).items() if k == key or k.startswith(key + ".")}


def is_a_mention(manifest: Manifest) -> bool:
    """An object that is never written needs only its name, and another resource may well declare it.

    One that is malformed or partly unknown is no mention, so that the checks get to see it.
    """
    with suppress(NotKnownYet, TypeError, AttributeError, KeyError):
        ref = Ref.of(manifest)
        named = all(isinstance(part, str) and part for part in (ref.api_version, ref.kind, ref.name))
        never_written = not annotations_of(manifest).keys().isdisjoint((EXISTS, NOOP))
        return named and isinstance(ref.namespace, str) and never_written
    return False


def review(manifest: Manifest) -> Iterator[str]:
    """Warnings about annotations that have no effect. A value that kapp would refuse is an error."""
    for key, value in annotations_of(manifest).items():
        if not key.startswith(PREFIX) or value is UNKNOWN:
            continue
        if not isinstance(value, str):
            _refuse(manifest, key, 'must be plain text; put quotes round its value, or write ""')
        if key in _CHOICES and value not in ("", *_CHOICES[key]):
            _refuse(manifest, key, f"cannot be {value!r}; use " + " or ".join(_CHOICES[key] or ['""']))
        if key == NUM_VERSIONS:
            versions_to_keep(manifest)
        if key == RENEW_DURATION:
            renewal_seconds(manifest)
        if key == MINIMUM_AVAILABLE and not re.fullmatch(MINIMUM_AVAILABLE_FORM, value):
            _refuse(manifest, key, f"cannot be {value!r}; use a count or a percentage, as in 2 or 50%")
        if key not in _HONOURED and key.removeprefix(PREFIX).partition(".")[0] not in _NUMBERED:
            yield _no_effect(manifest, key)
    for template in _TEMPLATES:
        for _, notes in find(manifest, (*template, "metadata", "annotations")):
            if isinstance(notes, dict):
                yield from (_no_effect(manifest, PREFIX + key) for key in _LEFT_OUT if PREFIX + key in notes)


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


def _no_effect(manifest: Manifest, key: str) -> str:
    word, known = key.removeprefix(PREFIX), [*_NUMBERED, *(one.removeprefix(PREFIX) for one in _HONOURED)]
    reason = _LEFT_OUT.get(word) or did_you_mean(word, known) or "check its spelling"
    return f"{describe(manifest)}: the annotation {key} has no effect: {reason}"


def _refuse(manifest: Manifest, key: str, problem: str) -> NoReturn:
    raise PlatformError(f"{describe(manifest)}: the annotation {key} {problem}")
