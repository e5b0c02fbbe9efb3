"""Rebase rules and field exclusions, and what they come to under server-side apply."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from kubeplatform.model.cluster import FIELD_MANAGER
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import describe
from kubeplatform.model.values import UNKNOWN, Manifest, Path, dig, format_path
from kubeplatform.rules.language import FieldRule, RebaseRule
from kubeplatform.rules.matchers import Rules, holds
from kubeplatform.rules.paths import (
    ABSENT,
    KeyPattern,
    Pattern,
    covers,
    find,
    lookup,
    steps,
    with_value,
    without,
)

Action: TypeAlias = Literal["kept", "copied", "removed", "excluded", "overlaid"]

_SERVER_METADATA = ("managedFields", "resourceVersion", "uid", "creationTimestamp", "generation")


class Touch(NamedTuple):
    """One field that a rule changed. `kept` is a copy from the live object, `copied` any other."""

    rule: str
    action: Action
    path: Path

    def __str__(self) -> str:
        return f"{format_path(self.path)}: {self.action} by {self.rule}"


class Rebased(NamedTuple):
    body: Manifest
    """What to apply."""
    touches: Sequence[Touch]
    expected: Manifest
    """`body`, and the live values that apply keeps without being sent them. Drift is judged by this."""
    holds_live_values: bool
    """If so, `body` is right only for the `resourceVersion` that it was made from."""


def rebase(
    rules: Rules[RebaseRule], exclusions: Rules[FieldRule], desired: Manifest, live: Manifest | None
) -> Rebased:
    touches: list[Touch] = []
    for exclusion in exclusions.possibly_matching(desired, unknown=False):
        for path, value in list(find(desired, exclusion.pattern)):
            if value is not UNKNOWN or len(path) == len(exclusion.pattern):
                desired = without(desired, path)
                touches.append(Touch(exclusion.name, "excluded", path))
    if live is None or not rules.candidates(desired):
        return Rebased(desired, touches, desired, False)

    existing = _without_metadata(live, ["managedFields"])
    result = desired
    for rule, verdict in rules.candidates(desired):
        if holds(verdict, result):
            result = _run(rule, {"new": desired, "existing": existing, "_current": result}, touches)
    if result.get("metadata") is not desired.get("metadata"):
        result = _without_metadata(result, _SERVER_METADATA)

    body, holds_live_values = result, any(touch.action == "overlaid" for touch in touches)
    for path in dict.fromkeys(touch.path for touch in touches if touch.action == "kept"):
        if lookup(body, path) == lookup(live, path) and _survives_unsent(live, path):
            body = _withdraw(body, path, desired)
        elif lookup(body, path) is not ABSENT:
            holds_live_values = True
    return Rebased(body, touches, result, holds_live_values)


def leaves_to_live(rules: Rules[RebaseRule], manifest: Manifest, path: Path) -> bool:
    """Whether the copy rules, taken in order, give the live object the last word at `path`."""
    live_wins = False
    for rule in rules.matching(manifest):
        for pattern in rule.patterns:
            if not covers(pattern, path):
                continue
            if rule.sources is None:
                # What is left out of an apply is still there if another manager holds it.
                live_wins = True
            declared = lookup(manifest, path[: len(pattern)]) is not ABSENT
            for source in rule.sources or ():
                if source == "existing" or declared:
                    live_wins = source == "existing" or (source == "_current" and live_wins)
                    break
    return live_wins


def _run(rule: RebaseRule, sources: dict[str, Manifest], touches: list[Touch]) -> Manifest:
    result = sources["_current"]
    if rule.function:
        result = rule.function(result, sources["existing"])
        touches += (Touch(rule.name, "kept", path) for path in _differences(sources["_current"], result))
    elif rule.overlay is not None:
        from kubeplatform.rules import ytt

        result = ytt.overlay(rule.name, rule.overlay, sources)
        touches += (Touch(rule.name, "overlaid", path) for path in _differences(sources["_current"], result))
    for pattern in rule.patterns:
        if rule.sources is None:
            for path, _ in list(find(result, pattern)):
                result = without(result, path)
                touches.append(Touch(rule.name, "removed", path))
        else:
            result = _copy(rule, pattern, {**sources, "_current": result}, touches)
    return result


def _copy(rule: RebaseRule, pattern: Pattern, sources: dict[str, Manifest], touches: list[Touch]) -> Manifest:
    result = sources["_current"]
    settled: set[Path] = set()
    for name in rule.sources or ():
        for path, value in _offers(sources[name], result, pattern):
            if path in settled:
                continue
            settled.add(path)
            if lookup(result, path) != value:
                touches.append(Touch(rule.name, "kept" if name == "existing" else "copied", path))
            try:
                result = with_value(result, path, value)
            except TypeError as error:
                raise PlatformError(
                    f"{describe(result)}: {rule.name} cannot copy {format_path(path)}, because a field on "
                    "the way is no map; correct the rule's path, or the manifest"
                ) from error
    return result


def _offers(source: Any, target: Any, pattern: Pattern, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The source's fields that have a place in the target, whose list items pair by position."""
    if not pattern:
        yield path, source
        return
    for step in steps(source, pattern[0]):
        inner = lookup(target, (step,))
        if inner is not ABSENT or isinstance(pattern[0], str | KeyPattern):
            yield from _offers(source[step], inner, pattern[1:], (*path, step))


def _differences(old: Any, new: Any, path: Path = ()) -> Iterator[Path]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _differences(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key))
    elif old != new:
        yield path


def _without_metadata(manifest: Manifest, keys: Sequence[str]) -> Manifest:
    metadata = manifest.get("metadata") or {}
    return {**manifest, "metadata": {key: value for key, value in metadata.items() if key not in keys}}


def _survives_unsent(live: Manifest, path: Path) -> bool:
    """Whether apply keeps a live field that the body lacks, so that we need not become its co-owner.

    It does not keep a field that we hold, nor one inside an atomic map or list that we send. Until
    our first write, fields may yet pass to us from the tool that we take over from.
    """
    entries = dig(live, "metadata", "managedFields") or []
    if any(isinstance(step, int) for step in path) or all(e.get("manager") != FIELD_MANAGER for e in entries):
        return False
    keys = [f"f:{step}" for step in path]
    for entry in entries:
        fields = entry.get("fieldsV1")
        if entry.get("manager") == FIELD_MANAGER and dig(fields, *keys) is not None:
            return False
        if any(dig(fields, *keys[:depth]) == {} for depth in range(1, len(keys))):
            return False
    return True


def _withdraw(body: Manifest, path: Path, desired: Manifest) -> Manifest:
    """Remove a field, and the maps that were made only to hold it."""
    body = without(body, path)
    parent = path[:-1]
    if parent and lookup(body, parent) == {} and lookup(desired, parent) is ABSENT:
        return _withdraw(body, parent, desired)
    return body
