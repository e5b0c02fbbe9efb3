"""What a wait rule makes of a live object."""

import time
from collections.abc import Callable, Iterable

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.readiness import Readiness
from kubeplatform.model.values import Manifest, dig
from kubeplatform.rules.language import ConditionMatcher, WaitRule
from kubeplatform.rules.waiters import being_deleted, conditions_of, quote, unobserved


class Stopwatch:
    """One wait's memory of how long each condition has held without a break."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._since: dict[ConditionMatcher, float] = {}

    def lap(self, holding: Iterable[ConditionMatcher]) -> dict[ConditionMatcher, float]:
        """The seconds for each of those that hold now. Any other starts again from zero."""
        now = self._clock()
        self._since = {matcher: self._since.get(matcher, now) for matcher in holding}
        return {matcher: now - since for matcher, since in self._since.items()}


def judge(rule: WaitRule, live: Manifest, stopwatch: Stopwatch) -> Readiness:
    if held := being_deleted(live) or (unobserved(live) if rule.observes_generation else None):
        stopwatch.lap(())
        return held
    if rule.script is not None:
        return _by_script(rule.name, rule.script, live)
    return _by_conditions(rule, live, stopwatch)


def _by_conditions(rule: WaitRule, live: Manifest, stopwatch: Stopwatch) -> Readiness:
    generation = dig(live, "metadata", "generation") or 0
    conditions = conditions_of(live)
    fresh, stale = [], []
    for matcher in rule.conditions:
        for condition in conditions:
            if (condition.get("type"), condition.get("status")) != (matcher.type, matcher.status):
                continue
            if matcher.observes_generation and (condition.get("observedGeneration") or 0) != generation:
                stale.append(condition)
            else:
                fresh.append((matcher, condition))

    held_for = stopwatch.lap(matcher for matcher, _ in fresh)
    for matcher, condition in fresh:
        if matcher.timeout is None and matcher.failure:
            return Readiness.failed(quote(condition))
        if matcher.timeout is not None and held_for[matcher] >= matcher.timeout:
            return Readiness.failed(f"{quote(condition)} has held for {matcher.timeout:g}s")
    for matcher, condition in fresh:
        if matcher.timeout is not None:
            return Readiness.waiting(f"{quote(condition)}, which may hold for up to {matcher.timeout:g}s")
    if any(matcher.success for matcher, _ in fresh):
        return Readiness.ready()
    if stale:
        return Readiness.waiting(f"{quote(stale[0])} is not about generation {generation} yet")
    wanted = " or ".join(f"{one.type}={one.status}" for one in rule.conditions if one.success)
    watched = [one.type for one in rule.conditions]
    seen = ", ".join(quote(condition) for condition in conditions if condition.get("type") in watched)
    message = f"waiting for {wanted or 'a success condition'}" + (f", and it has {seen}" if seen else "")
    return Readiness("unblocked" if any(matcher.unblocks for matcher, _ in fresh) else "waiting", message)


def _by_script(name: str, script: str, live: Manifest) -> Readiness:
    from kubeplatform.rules import ytt

    try:
        answer = ytt.is_done(name, script, live)
    except PlatformError as error:
        return Readiness.failed(str(error))
    fields = {key.lower(): value for key, value in answer.items()} if isinstance(answer, dict) else {}
    flags = [fields.get(key) for key in ("done", "successful", "unblockchanges")]
    if not isinstance(answer, dict | None) or not all(isinstance(flag, bool | None) for flag in flags):
        return Readiness.failed(
            f"{name}: is_done must return a dict with True or False at done and successful"
        )
    done, successful, unblocks = flags
    message = str(fields.get("message") or "")
    if done:
        return Readiness.ready() if successful else Readiness.failed(message or f"{name} reports a failure")
    return Readiness("unblocked" if unblocks else "waiting", message or f"waiting for {name}")
