"""Refreshes a record from the cluster."""

import threading
from collections import Counter
from dataclasses import replace

from kubeplatform.kube import Client
from kubeplatform.kube.shared import Shared
from kubeplatform.lifecycle.ownership import STACK_ANNOTATION, STACK_LABEL, claim_on, is_held, stack_of
from kubeplatform.lifecycle.records import Record, redactor_of
from kubeplatform.lifecycle.right_cluster import require_same_cluster
from kubeplatform.lifecycle.session import Session
from kubeplatform.lifecycle.waiting import observe
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Observation
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig, with_metadata

_GETS_BEFORE_A_LIST = 2


class Reader:
    """Reads the objects of one refresh. Once several of a kind are asked for, one list serves the rest."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._lock = threading.Lock()
        self._asked: Counter[tuple[str, ...]] = Counter()
        self._lists: dict[tuple[str, ...], Shared[dict[str, Manifest]]] = {}

    def get(self, ref: Ref, owner_label: str) -> Manifest | None:
        key = (ref.api_version, ref.kind, ref.namespace, owner_label)
        with self._lock:
            self._asked[key] += 1
            many = self._asked[key] > _GETS_BEFORE_A_LIST
            listing = self._lists.setdefault(key, Shared(lambda: self._list(ref, owner_label)))
        # Only a get can say that an object is gone: the list lacks one that has lost its label too.
        return (listing.get().get(ref.name) if many else None) or self._client.get(ref)

    def _list(self, ref: Ref, owner_label: str) -> dict[str, Manifest]:
        try:
            if "list" not in self._client.resource(ref.api_version, ref.kind).verbs:
                return {}
            items = self._client.list(
                ref.api_version, ref.kind, ref.namespace, labels={STACK_LABEL: owner_label}
            )
        except PlatformError:
            return {}
        return {item["metadata"]["name"]: item for item in items}


def refresh(session: Session, record: Record, live: Manifest | None) -> Record | None:
    """The record as `live` shows things to be. None if this stack no longer has such an object."""
    ref = record.ref
    if not (live and live["metadata"]["uid"] == record.uid):
        require_same_cluster(session.client, record.cluster, ref, record.namespace)
    if live is None:
        session.say(f"{ref} was deleted elsewhere.")
        return None
    if not is_held(live, record.uid, record.claim):
        held = _after_a_change_of_hands(session, record, live)
        if held is None:
            return None
        record = held

    target = session.target(record.desired, record)
    drift = target.drift(live, record.filled)
    changed, added = (
        [edit.told(verb) for edit in edits]
        for edits, verb in ((drift.changed, "changed"), (drift.added, "added"))
    )
    drifted = changed or (added and record.desired.remove_added)
    observed = drift.observed if drifted else None
    if claim_on(live) != record.claim:
        changed.append("its ownership marks were changed")
        observed = with_metadata(
            drift.observed, annotations={STACK_ANNOTATION: stack_of(live) or "(removed)"}
        )
    record = replace(record, observed=observed, added=added)
    if changed:
        session.say(redactor_of(record)(f"{ref} has drifted: {'; '.join(changed)}."))
    if dig(live, "metadata", "deletionTimestamp"):
        record = replace(record, pending=f"{ref} is being deleted")
    report_added(session, record)
    return observe(
        record, Observation(live, target.manifest, session.client, record.desired.options, memo=record.memo)
    )


def report_added(session: Session, record: Record) -> None:
    if record.added:
        fate = "The next update removes that" if record.desired.remove_added else _KEPT
        added = redactor_of(record)("; ".join(record.added))
        session.say_once(f"{record.ref} has fields that the program does not declare: {added}. {fate}.")


_KEPT = "An update leaves that in place: declare it, set remove_added=True, or allow it with a rebase rule"


def _after_a_change_of_hands(session: Session, record: Record, live: Manifest) -> Record | None:
    uid = live["metadata"]["uid"]
    if claim_on(live) == record.claim:
        session.say(
            f"{record.ref} was made again elsewhere with this stack's marks, as a restore does. It is kept."
        )
        return replace(record, uid=uid)
    # An interrupted run may have claimed it anew without recording that.
    if dig(live, "metadata", "labels", STACK_LABEL) == record.owner:
        return replace(record, uid=uid)
    how = (
        f"taken over by the stack {stack_of(live)}"
        if uid == record.uid
        else "deleted and created again elsewhere"
    )
    session.say(f"{record.ref} was {how}. It is no longer this stack's, and is left alone.")
    return None
