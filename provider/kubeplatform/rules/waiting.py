"""What a wait rule makes of a live object."""

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.readiness import Readiness
from kubeplatform.model.values import Manifest, dig
from kubeplatform.rules.language import WaitRule
from kubeplatform.rules.waiters import being_deleted, conditions_of, quote, unobserved


def judge(rule: WaitRule, live: Manifest) -> Readiness:
    if held := being_deleted(live) or (unobserved(live) if rule.observes_generation else None):
        return held
    return _by_conditions(rule, live) if rule.script is None else _by_script(rule.name, rule.script, live)


def _by_conditions(rule: WaitRule, live: Manifest) -> Readiness:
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

    for matcher, condition in fresh:
        if matcher.failure:
            return Readiness.failed(quote(condition))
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
