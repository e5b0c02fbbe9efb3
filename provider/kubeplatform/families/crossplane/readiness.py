"""What ready means for each of Crossplane's kinds, and the little status that each reports."""

from collections.abc import Iterator, Sequence

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Observation
from kubeplatform.model.readiness import Readiness
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig
from kubeplatform.render.composed import KEY_ANNOTATION, PAUSED_ANNOTATION, composed_refs, machinery
from kubeplatform.render.objects import annotation, condition_of, conditions_of, is_controlled_by

_MOST_NAMED = 5
_LOOK_CLOSER_AFTER_SECONDS = 1.0


def _text(condition: Manifest) -> str:
    detail = ": ".join(filter(None, (condition.get("reason"), condition.get("message"))))
    return f"{condition.get('type')}={condition.get('status')}" + (f" ({detail})" if detail else "")


def _is_current(condition: Manifest, seen: Observation) -> bool:
    """Whether a condition speaks of the spec as it now is."""
    generation = dig(seen.live, "metadata", "generation")
    if condition.get("observedGeneration"):
        return bool(condition["observedGeneration"] == generation)
    # A condition from before Crossplane recorded generations keeps lacking one until it changes.
    if recorded := [
        each["observedGeneration"] for each in conditions_of(seen.live) if each.get("observedGeneration")
    ]:
        return generation in recorded
    if seen.before is None or dig(seen.before, "metadata", "generation") == generation:
        return True
    return seen.before.get("status") != seen.live.get("status")


def _current(seen: Observation, type_: str) -> Manifest:
    condition = condition_of(seen.live, type_)
    return condition if _is_current(condition, seen) else {}


def _all_true(seen: Observation, *types: str) -> Readiness:
    if (
        annotation(seen.live, PAUSED_ANNOTATION) == "true"
        and seen.live["kind"] != "CompositeResourceDefinition"
    ):
        if annotation(seen.desired, PAUSED_ANNOTATION) == "true":
            return Readiness.ready("paused, so Crossplane is not acting on it")
        return Readiness.failed(f"paused outside this program; remove its {PAUSED_ANNOTATION} annotation")
    conditions = [_current(seen, type_) for type_ in types]
    if unmet := [_text(each) for each in conditions if each and each.get("status") != "True"]:
        return Readiness.waiting("; ".join(unmet))
    if unreported := [type_ for type_, each in zip(types, conditions, strict=True) if not each]:
        generation = dig(seen.live, "metadata", "generation")
        return Readiness.waiting(
            f"Crossplane has yet to report {' and '.join(unreported)} for generation {generation}"
        )
    return Readiness.ready()


def definition(seen: Observation) -> Readiness:
    offered = ["Offered"] if dig(seen.live, "spec", "claimNames") else []
    verdict = _all_true(seen, "Established", *offered)
    if verdict.state == "waiting":
        return Readiness.waiting(f"{verdict.message}; it reports a refused schema only in the XRD's events")
    return verdict


def package(seen: Observation) -> Readiness:
    """False is normal while a package starts, and a failed pull is retried, so nothing is final."""
    verdict = _all_true(seen, "Installed", "Healthy")
    if dig(seen.live, "spec", "revisionActivationPolicy") == "Manual":
        inactive = _current(seen, "Installed").get("reason") == "InactivePackageRevision"
        return Readiness.ready("not active until its revision is activated by hand") if inactive else verdict
    wanted, current = dig(seen.live, "spec", "package"), dig(seen.live, "status", "currentIdentifier")
    if verdict == Readiness.ready() and current not in (None, wanted):
        return Readiness.waiting(f"still runs {current}")
    return verdict


def operation(seen: Observation) -> Readiness:
    """An Operation runs once, so its verdict stands whatever its generation."""
    succeeded, synced = (condition_of(seen.live, type_) for type_ in ("Succeeded", "Synced"))
    if succeeded.get("status") == "True":
        return Readiness.ready()
    if succeeded.get("status") == "False":
        return Readiness.failed(
            f"{_text(succeeded)}; its events give the cause. Change its spec to run it again"
        )
    if synced.get("status") == "False":
        return Readiness.waiting(
            f"attempt {dig(seen.live, 'status', 'failures') or 1} failed: {_text(synced)}"
        )
    return Readiness.waiting("running" if succeeded else "not started; Crossplane needs --enable-operations")


def cron_operation(seen: Observation) -> Readiness:
    scheduling = _current(seen, "Scheduling")
    if scheduling.get("reason") == "ScheduleInvalid":
        return Readiness.failed(_text(scheduling))
    return _all_true(seen, "Scheduling")


def watch_operation(seen: Observation) -> Readiness:
    """A failed watch is retried, and heals once its kind is served."""
    return _all_true(seen, "Watching", "Synced")


def composite(seen: Observation) -> Readiness:
    """Crossplane retries a composite without end, so no failure is final."""
    verdict = _all_true(seen, "Synced", "Ready")
    if verdict.state != "waiting" or seen.elapsed < _LOOK_CLOSER_AFTER_SECONDS:
        return verdict
    try:
        culprits = list(_holding_up(seen))
    except PlatformError as error:
        return Readiness.waiting(f"{verdict.message}; its composed resources cannot be read: {error}")
    return Readiness.waiting(f"{verdict.message}; held up by {_some(culprits)}") if culprits else verdict


def composed_gone(seen: Observation) -> Readiness:
    """A Provider removed while its resources are still being deleted would orphan them."""
    try:
        left = [str(ref) for ref, live in _composed(seen) if live and is_controlled_by(live, seen.live)]
    except PlatformError as error:
        return Readiness.ready(f"its composed resources may remain, as they cannot be read: {error}")
    return Readiness.waiting(f"still deleting {_some(left)}") if left else Readiness.ready()


def _is_legacy(live: Manifest) -> bool:
    return dig(live, "spec", "crossplane") is None


def _composed(seen: Observation) -> Iterator[tuple[Ref, Manifest | None]]:
    return ((ref, seen.cluster.get(ref)) for ref in composed_refs(seen.live, _is_legacy(seen.live)))


def _holding_up(seen: Observation) -> Iterator[str]:
    message = condition_of(seen.live, "Ready").get("message") or ""
    named = message.partition("Unready resources: ")[2].replace(", and ", ", ").split(", ")
    for ref, live in _composed(seen):
        if live is None:
            yield f"{ref} (not created)"
            continue
        conditions = (condition_of(live, type_) for type_ in ("Synced", "Ready", "Available"))
        if unmet := [_text(each) for each in conditions if each and each.get("status") != "True"]:
            yield f"{ref}: {unmet[0]}"
        elif annotation(live, KEY_ANNOTATION) in named:
            yield str(ref)


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _holds(live: Manifest, type_: str) -> bool:
    return condition_of(live, type_).get("status") == "True"


def definition_status(live: Manifest) -> Manifest:
    return {"established": _holds(live, "Established"), "offered": _holds(live, "Offered")}


def package_status(live: Manifest) -> Manifest:
    revision = dig(live, "status", "currentRevision")
    return {
        "installed": _holds(live, "Installed"),
        "healthy": _holds(live, "Healthy"),
        "currentRevision": revision,
    }


def operation_status(live: Manifest) -> Manifest:
    return {"succeeded": _holds(live, "Succeeded"), "failures": dig(live, "status", "failures") or 0}


def starter_status(live: Manifest) -> Manifest:
    return {"active": _holds(live, "Scheduling") or _holds(live, "Watching")}


def composite_status(live: Manifest) -> Manifest:
    return {
        "ready": _holds(live, "Ready"),
        "synced": _holds(live, "Synced"),
        "composition": dig(live, *machinery(_is_legacy(live)), "compositionRef", "name"),
    }


def composite_fields(seen: Observation, _stored: object) -> Manifest:
    """The status that the XRD defines. Functions may copy anything there, so it is kept secret."""
    own = ("conditions", "claimConditionTypes", "connectionDetails", "lastHandledReconcileAt")
    return {
        "statusFields": {
            key: value for key, value in (seen.live.get("status") or {}).items() if key not in own
        }
    }
