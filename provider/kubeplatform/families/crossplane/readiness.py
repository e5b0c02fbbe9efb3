"""What ready means for each of Crossplane's kinds, and the little status that each reports."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kubeplatform.families.crossplane.claims import bound_composite
from kubeplatform.model.errors import Denied, PlatformError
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


def _is_paused(manifest: Manifest) -> bool:
    heeds_it = manifest.get("kind") != "CompositeResourceDefinition"
    return heeds_it and annotation(manifest, PAUSED_ANNOTATION) == "true"


def _all_true(seen: Observation, *types: str) -> Readiness:
    if _is_paused(seen.live):
        if _is_paused(seen.desired):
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
    if bound := bound_composite(seen.live):
        return _claim(seen, verdict, bound)
    if verdict.state != "waiting" or seen.elapsed < _LOOK_CLOSER_AFTER_SECONDS:
        return verdict
    culprits = list(_holding_up(seen))
    return Readiness.waiting(f"{verdict.message}; held up by {_some(culprits)}") if culprits else verdict


def _claim(seen: Observation, own: Readiness, bound: Ref) -> Readiness:
    """A claim copies its composite's Ready however stale that is, and ignores its Synced."""
    if _is_paused(seen.live) or _current(seen, "Synced").get("status") != "True":
        return own
    try:
        live = seen.cluster.get(bound)
    except Denied as error:
        caveat = f"not confirmed: a claim's Ready may be stale, and {bound} cannot be read: {error}"
        return Readiness.ready(caveat) if own.state == "ready" else own
    except PlatformError as error:
        return Readiness.waiting(f"{bound} cannot be read: {error}")
    if live is None:
        return Readiness.waiting(f"{bound} is not created")
    verdict = composite(replace(seen, live=live, before=None))
    return own if verdict.state == "ready" else replace(verdict, message=f"{bound}: {verdict.message}")


def composed_gone(seen: Observation) -> Readiness:
    """A Provider removed while its resources are still being deleted would orphan them."""
    bound = bound_composite(seen.live)
    left, caveat = [], ""
    if bound and dig(seen.live, "spec", "compositeDeletePolicy") != "Foreground":
        caveat = "what it composed may not be gone yet; compositeDeletePolicy: Foreground waits for that"
    for ref in [bound] if bound else _composed(seen.live):
        try:
            live = seen.cluster.get(ref)
        except Denied as error:
            caveat = f"{ref} may remain, as it cannot be read: {error}"
        except PlatformError as error:
            left.append(f"{ref} (cannot be read: {error})")
        else:
            if live and (bound or is_controlled_by(live, seen.live)):
                left.append(str(ref))
    return Readiness.waiting(f"still deleting {_some(left)}") if left else Readiness.ready(caveat)


def _is_legacy(live: Manifest) -> bool:
    return dig(live, "spec", "crossplane") is None


def _composed(live: Manifest) -> Iterator[Ref]:
    return composed_refs(live, _is_legacy(live))


def _holding_up(seen: Observation) -> Iterator[str]:
    message = condition_of(seen.live, "Ready").get("message") or ""
    named = message.partition("Unready resources: ")[2].replace(", and ", ", ").split(", ")
    for ref in _composed(seen.live):
        try:
            live = seen.cluster.get(ref)
        except PlatformError:
            yield f"perhaps {ref} (cannot be read)"
            continue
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
