"""The one loop that waits: for an object to be ready, or to be gone."""

import time
from collections.abc import Callable
from dataclasses import replace

from kubeplatform.families import kind_served_as
from kubeplatform.lifecycle.bodies import Target
from kubeplatform.lifecycle.records import Record, redactor_of
from kubeplatform.lifecycle.session import Session
from kubeplatform.model.errors import PlatformError, explain
from kubeplatform.model.kind import Observation
from kubeplatform.model.readiness import Readiness
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig
from kubeplatform.rules import Stopwatch, builtin_readiness

_TICK = 1.0
"""Readiness may depend on other objects or on the clock, so it is asked again without an event."""
_FIRST_PROGRESS = 3.0
_BETWEEN_PROGRESS = 10.0


def observe(record: Record, seen: Observation) -> Record:
    """The record with the outputs that the kind reads off the live object."""
    kind = record.desired.kind
    if kind and kind.status:
        record = replace(record, status=kind.status(seen.live))
    if kind and kind.secret_outputs:
        record = replace(record, secret_outputs=kind.secret_outputs(seen, record.secret_outputs))
    return record


def readiness(target: Target, seen: Observation, stopwatch: Stopwatch | None = None) -> Readiness:
    """A wait rule comes first, then the kind's own judgement, then the built-in waiters."""
    if dig(seen.live, "metadata", "deletionTimestamp"):
        return Readiness.failed("it is being deleted")
    kind = target.desired.kind or kind_served_as(seen.cluster, target.ref)
    by_rule = target.rules.readiness(seen.live, stopwatch)
    return by_rule or (kind.readiness(seen) if kind and kind.readiness else builtin_readiness(seen.live))


def await_ready(
    session: Session,
    record: Record,
    target: Target,
    seen: Observation,
    timeout: float,
    on_unblocked: Callable[[], None] = lambda: None,
) -> Record:
    """Never raises: a wait that does not succeed is the record's `pending`."""
    redact, stopwatch = redactor_of(record), Stopwatch()

    def judge(live: Manifest | None, elapsed: float) -> Readiness:
        nonlocal seen
        if live is None or live["metadata"]["uid"] != record.uid:
            return Readiness.failed("it was deleted elsewhere")
        seen = replace(seen, live=live, elapsed=elapsed)
        answer = readiness(target, seen, stopwatch)
        if answer.state == "unblocked":
            on_unblocked()
        return answer

    try:
        answer = _until_final(session, target.ref, seen.live, judge, timeout, redact)
        record = observe(record, seen)
    except Exception as error:
        answer = Readiness.failed(f"its state could not be read: {explain(error)}")
    redact = redactor_of(record)
    if answer.state == "ready":
        if answer.message:
            session.say(redact(f"{target.ref}: {answer.message}"))
        return record
    return replace(record, pending=redact(f"{target.ref} {_outcome(session, answer, 'ready', timeout)}"))


def await_gone(
    session: Session,
    ref: Ref,
    last: Manifest,
    timeout: float,
    leftovers: Callable[[float], Readiness] = lambda _: Readiness.ready(),
) -> None:
    """Until the object with the UID of `last` is gone, and then whatever `leftovers` waits for."""

    def judge(live: Manifest | None, elapsed: float) -> Readiness:
        if live is None or live["metadata"]["uid"] != last["metadata"]["uid"]:
            return leftovers(elapsed)
        in_foreground = "foregroundDeletion" in (live["metadata"].get("finalizers") or ())
        owned = leftovers(elapsed).message if in_foreground else ""
        return Readiness.waiting("; ".join(filter(None, (_what_holds(live), owned))))

    answer = _until_final(session, ref, session.client.get(ref), judge, timeout, str)
    if answer.state != "ready":
        raise PlatformError(
            f"{ref} {_outcome(session, answer, 'gone', timeout)}. Nothing was forced, and it stays in state: "
            "see to the controller that should let it go, and run again."
        )
    if answer.message:
        session.say(f"{ref}: {answer.message}")


def _what_holds(live: Manifest) -> str:
    finalizers = [*(dig(live, "metadata", "finalizers") or ()), *(dig(live, "spec", "finalizers") or ())]
    held = f"held by the finalizer {', '.join(finalizers)}" if finalizers else "being deleted"
    complaints = [
        condition.get("message", "")
        for condition in dig(live, "status", "conditions") or ()
        if isinstance(condition, dict)
        and condition.get("status") != "False"
        and any(word in str(condition.get("type")) for word in ("Deletion", "Remaining"))
    ]
    return "; ".join([held, *filter(None, complaints)])


def _until_final(
    session: Session,
    ref: Ref,
    first: Manifest | None,
    judge: Callable[[Manifest | None, float], Readiness],
    timeout: float,
    redact: Callable[[str], str],
) -> Readiness:
    """The last answer, which is not final if time ran out or the run was cancelled."""
    began = time.monotonic()
    answer = judge(first, 0.0)
    if answer.final:
        return answer
    next_progress, told = _FIRST_PROGRESS, ""
    with session.client.watch(ref, first) as changes:
        while not (answer.final or session.cancelled.is_set()) and time.monotonic() - began < timeout:
            live = changes.next(_TICK)
            elapsed = time.monotonic() - began
            answer = judge(live, elapsed)
            if not answer.final and elapsed >= next_progress and answer.message != told:
                session.say(redact(f"Waiting for {ref}: {answer.message}"))
                next_progress, told = elapsed + _BETWEEN_PROGRESS, answer.message
    return answer


def _outcome(session: Session, answer: Readiness, goal: str, timeout: float) -> str:
    reason = answer.message.rstrip(".")
    if answer.state == "failed":
        return f"failed: {reason}"
    when = "when the run was cancelled" if session.cancelled.is_set() else f"after {timeout:g}s"
    return f"is not {goal} {when}: {reason}"
