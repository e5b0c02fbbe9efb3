"""Deletes the one object that a record names, and no other."""

from contextlib import suppress

from kubeplatform.families import kind_served_as
from kubeplatform.lifecycle.ownership import CLAIM_ANNOTATION, STACK_LABEL, is_held, stack_of
from kubeplatform.lifecycle.records import Record
from kubeplatform.lifecycle.right_cluster import require_same_cluster
from kubeplatform.lifecycle.session import Session
from kubeplatform.lifecycle.waiting import await_gone
from kubeplatform.model.errors import Conflict, PlatformError
from kubeplatform.model.kind import Observation
from kubeplatform.model.links import supplies
from kubeplatform.model.readiness import Readiness
from kubeplatform.model.values import Manifest, dig, with_metadata


def delete(session: Session, record: Record, live: Manifest | None, *, wait: bool = True) -> None:
    """`live` is the object as just read. One that is gone, or is another's by now, is success."""
    ref, desired = record.ref, record.desired
    if not (live and live["metadata"]["uid"] == record.uid):
        require_same_cluster(session.client, record.cluster, ref, record.namespace)
    if live and not is_held(live, record.uid, record.claim):
        session.say(f"{ref} was not deleted: {_new_holder(record, live)}.")
        return
    if live and (claim := session.still_declared.get(record.uid, record.claim)) != record.claim:
        session.client.patch(ref, {"metadata": {"uid": record.uid, "annotations": {CLAIM_ANNOTATION: claim}}})
        session.say(f"{ref} was not deleted: it is back with the resource that had it before.")
        return
    kind = desired.kind or kind_served_as(session.client, ref)
    if live:
        # A conflict means that the UID has just changed, so ours is gone.
        with suppress(Conflict):
            session.client.delete(ref, uid=record.uid, foreground=bool(kind and kind.foreground_deletion))
    removal = kind.removal if kind else None
    if not wait or not (live or removal):
        return
    last = live or with_metadata(desired.manifest, uid=record.uid)

    def leftovers(elapsed: float) -> Readiness:
        seen = Observation(
            last, desired.manifest, session.client, desired.options, None, elapsed, record.memo
        )
        return removal(seen) if removal else Readiness.ready()

    await_gone(session, ref, last, desired.delete_timeout, leftovers)


def is_due(session: Session, record: Record, live: Manifest | None) -> bool:
    """Whether `delete` would really delete it."""
    passed_back = session.still_declared.get(record.uid, record.claim) != record.claim
    return live is not None and is_held(live, record.uid, record.claim) and not passed_back


def refuse_cascade(session: Session, record: Record) -> None:
    """A namespace or a CRD takes its objects with it, while Pulumi goes on showing them as unchanged."""
    for link in supplies(record.desired.subject):
        if victim := session.housed.get(link):
            raise PlatformError(
                f"{record.ref} was not deleted: that would delete {victim}, which the program still "
                "declares. Declare it again, or remove its objects too. To stop managing it, first deploy it "
                "with opts.retain_on_delete."
            )


def _new_holder(record: Record, live: Manifest) -> str:
    if live["metadata"]["uid"] != record.uid:
        return "the object of that name was created elsewhere, after ours had gone"
    if dig(live, "metadata", "labels", STACK_LABEL) == record.owner:
        return "another resource of this stack has taken it over"
    return f"the stack {stack_of(live)} has taken it over"
