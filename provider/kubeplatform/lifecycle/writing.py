"""Creates or updates one object."""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from kubeplatform.families import honours_dry_run
from kubeplatform.kube import on_warning
from kubeplatform.lifecycle.bodies import Target
from kubeplatform.lifecycle.drift import Edit
from kubeplatform.lifecycle.field_owners import with_sole_ownership
from kubeplatform.lifecycle.ownership import Claimant, in_stack, is_held, marked, new_claim, require_consent
from kubeplatform.lifecycle.records import DEFAULT_TIMEOUT, Desired, Record, redactor_of
from kubeplatform.lifecycle.right_cluster import require_same_cluster
from kubeplatform.lifecycle.session import Session
from kubeplatform.lifecycle.waiting import await_gone, await_ready, observe
from kubeplatform.model.authored import content
from kubeplatform.model.errors import (
    ApiError,
    Conflict,
    Invalid,
    KindNotServed,
    NotFound,
    PlatformError,
    explain,
)
from kubeplatform.model.kind import Kind, Observation
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig, format_path, with_metadata

UNREAD: Any = object()
"""For `live`: the caller has not read the object."""

_ATTEMPTS = 10
_PATIENCE = 8.0
"""Seconds for a CRD or a namespace that was only just created to be usable."""
_PATIENCE_FOR_A_HOME = 120.0
"""The same, where a controller has to make the namespace first."""
_NO_SUCH_VERSION = "1"
"""An apply that carries a resourceVersion creates a missing object, and conflicts with any other."""


@dataclass(frozen=True)
class Written:
    """The object is in the cluster: from here on, whatever happens, `record` must reach state."""

    record: Record
    target: Target
    observation: Observation
    needs_wait: bool
    """False after an edit of metadata alone."""


def deploy(
    session: Session,
    desired: Desired,
    claimant: Claimant,
    record: Record | None = None,
    *,
    wait: bool = True,
    timeout: float = DEFAULT_TIMEOUT,
) -> Record:
    """Raises only if nothing was written. A later failure is returned as the record's `pending`."""
    # A write over nothing conflicts with any object that is there, and only then is that one read.
    expected = None if record is None and _served_by_a_crd(desired.kind) else UNREAD
    written = write(session, desired, claimant, record, live=expected)
    if wait and written.needs_wait and not written.record.pending:
        after = await_ready(session, written.record, written.target, written.observation, timeout)
        # A controller may still be quoting a secret that this update has replaced.
        return replace(after, pending=redactor_of(record)(after.pending))
    return written.record


def _served_by_a_crd(kind: Kind | None) -> bool:
    """Then the API server's own storage keeps it, which is sure to honour a precondition."""
    return bool(kind and kind.custom and kind.dry_run and not kind.create_by_post)


def write(
    session: Session,
    desired: Desired,
    claimant: Claimant,
    record: Record | None = None,
    *,
    live: Manifest | None = UNREAD,
    claim: str = "",
) -> Written:
    """Apply, without waiting. A caller that holds a recent copy of the object passes it as `live`."""
    redact = redactor_of(desired, record)
    claim = claim or (record.claim if record else new_claim())
    ref = Ref.of(desired.manifest)
    patience = _PATIENCE_FOR_A_HOME if desired.kind and desired.kind.home and desired.options else _PATIENCE
    deadline, conflicts = time.monotonic() + patience, 0
    with on_warning(lambda text: session.say_once(redact(f"{ref}: the server warns: {text}"))):
        while True:
            try:
                return _attempt(session, session.target(desired, record), claimant, record, live, claim)
            except ApiError as error:
                conflicts += isinstance(error, Conflict)
                again = conflicts < _ATTEMPTS if isinstance(error, Conflict) else time.monotonic() < deadline
                if not (again and isinstance(error, Conflict | NotFound)) or session.cancelled.is_set():
                    raise PlatformError(redact(refusal(ref, error))) from error
                time.sleep(random.uniform(0, 0.05 * conflicts) if isinstance(error, Conflict) else 0.5)
                live = UNREAD
            except PlatformError as error:
                text = str(error) if ref.name in str(error) else f"{ref}: {error}"
                raise PlatformError(redact(text)) from error


def refusal(ref: Ref, error: ApiError) -> str:
    advice = "Fix that, and run again."
    if isinstance(error, KindNotServed):
        advice = "Install its CRD or operator first; if this program does that, add it to opts.depends_on."
    elif isinstance(error, NotFound):
        advice = "Create that first, or declare it in this program."
    elif isinstance(error, Invalid):
        advice = "Correct the declaration."
    return f"{ref} was refused: {str(error).rstrip('.')}. {advice}"


def _attempt(
    session: Session,
    target: Target,
    claimant: Claimant,
    record: Record | None,
    live: Manifest | None,
    claim: str,
) -> Written:
    client, desired, ref = session.client, target.desired, target.ref
    if live is UNREAD:
        live = client.get(ref)
    live = _make_way(session, target, claimant, record, live)
    marks = client.identity(ref.namespace)
    same_object = record if record and live and live["metadata"]["uid"] == record.uid else None
    filled = same_object.filled if same_object else {}
    needs_wait = not same_object or _more_than_metadata(same_object, desired)
    before = live
    if live and desired.remove_added and (added := target.drift(live, filled).added):
        live, needs_wait = client.patch(ref, _removal(added, live)), True

    rebased = target.rebased(live)
    if live and same_object and (left := target.withdrawn(same_object.desired.manifest, live)):
        live = client.patch(ref, _removal(left, live))
    body = marked(rebased.body, claimant, claim)
    if needs_wait and desired.kind and desired.kind.stamp:
        body = desired.kind.stamp(body, desired.options)
    posted = live is None and desired.kind and desired.kind.create_by_post
    reply = client.create(body) if posted else client.apply(_guarded(body, live, rebased.holds_live_values))

    written = Record(
        desired=desired,
        namespace=ref.namespace,
        uid=reply["metadata"]["uid"],
        claim=claim,
        owner=claimant.label,
        cluster=marks,
        memo=same_object.memo if same_object else {},
        secret_outputs=same_object.secret_outputs if same_object else {},
        touches=[redactor_of(desired)(str(touch)) for touch in rebased.touches if touch.rule != "defaults"],
    )
    seen = Observation(reply, target.manifest, client, desired.options, before, memo=written.memo)
    needs_wait |= _generation(before) != _generation(reply) and content(before or {}) != content(reply)
    # An adoption that was left unfinished is finished by the next write.
    adopting = before is not None and (not same_object or bool(same_object.pending))
    for step in [*([_take_the_fields] if adopting else []), *_follow_ups(target, filled, needs_wait)]:
        try:
            written = step(written, replace(seen, memo=written.memo))
        except Exception as error:
            reason = f"{ref} was written, but: {explain(error)}"
            written = replace(written, pending=redactor_of(written, record)(reason))
            break
    return Written(written, target, replace(seen, memo=written.memo), needs_wait)


def _make_way(
    session: Session, target: Target, claimant: Claimant, record: Record | None, live: Manifest | None
) -> Manifest | None:
    """The object to write over, once it is certain that this is the right cluster and ours to write."""
    if record and not (live and live["metadata"]["uid"] == record.uid):
        require_same_cluster(session.client, record.cluster, record.ref, record.namespace)
        if live is None:
            session.say(f"{target.ref} had been deleted elsewhere. It is being created again.")
    if live and live["metadata"].get("deletionTimestamp"):
        await_gone(session, target.ref, live, target.desired.delete_timeout)
        live = session.client.get(target.ref)
    if live and not (record and is_held(live, record.uid, record.claim)) and not in_stack(live, claimant):
        require_consent(live, claimant)
    return live


def _more_than_metadata(record: Record, desired: Desired) -> bool:
    old = record.desired
    if record.pending or old.options != desired.options:
        return True
    return content(record.observed or old.manifest) != content(desired.manifest)


def _generation(live: Manifest | None) -> object:
    return dig(live, "metadata", "generation")


def _guarded(body: Manifest, live: Manifest | None, holds_live_values: bool) -> Manifest:
    """With preconditions, so that what was just read is what gets written over."""
    if live is None:
        standard = honours_dry_run(Ref.of(body).group)
        return with_metadata(body, resourceVersion=_NO_SUCH_VERSION) if standard else body
    guards = ("uid", "resourceVersion") if holds_live_values else ("uid",)
    return with_metadata(body, **{guard: live["metadata"][guard] for guard in guards})


def _removal(added: Sequence[Edit], live: Manifest) -> list[Manifest]:
    def pointer(edit: Edit) -> str:
        return "".join(f"/{str(part).replace('~', '~0').replace('/', '~1')}" for part in edit.path)

    # Last first, so that removing one item of a list does not move the next.
    removals = [{"op": "remove", "path": pointer(edit)} for edit in sorted(added, key=lambda e: e.path)[::-1]]
    version = live["metadata"]["resourceVersion"]
    return [{"op": "replace", "path": "/metadata/resourceVersion", "value": version}, *removals]


def _take_the_fields(record: Record, seen: Observation) -> Record:
    """An apply only shares a field whose value it leaves alone, and can then never remove it."""
    live: Manifest | None = seen.live
    for _ in range(_ATTEMPTS):
        if live is None or live["metadata"]["uid"] != record.uid:
            return record
        entries, version = live["metadata"].get("managedFields") or [], live["metadata"]["resourceVersion"]
        with suppress(Conflict):
            if (sole := with_sole_ownership(entries)) != entries:
                seen.cluster.patch(
                    record.ref, {"metadata": {"managedFields": sole, "resourceVersion": version}}
                )
            return record
        live = seen.cluster.get(record.ref)
    raise PlatformError("it changes too often for its fields to be taken from their other managers")


def _follow_ups(
    target: Target, filled: Mapping[str, str], needs_wait: bool
) -> list[Callable[[Record, Observation], Record]]:
    kind = target.desired.kind

    def note_what_the_server_did(record: Record, seen: Observation) -> Record:
        drift = target.drift(seen.live, filled)
        # On a new object, whatever was not sent is the server's. Later it may be anybody's.
        edits = (*drift.changed, *drift.excused, *(drift.added if seen.before is None else ()))
        return replace(record, filled={format_path(edit.path): edit.digest for edit in edits})

    def run_the_kinds_hook(record: Record, seen: Observation) -> Record:
        return (
            replace(record, memo=kind.after_write(seen))
            if kind and kind.after_write and needs_wait
            else record
        )

    return [observe, note_what_the_server_did, run_the_kinds_hook]
