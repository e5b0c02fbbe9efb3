"""Refreshes every record of a bundle, and shows the drift in the terms of its declaration."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from kubeplatform.lifecycle import planning
from kubeplatform.lifecycle.bundle import strategies
from kubeplatform.lifecycle.bundle.placement import type_of
from kubeplatform.lifecycle.bundle.plan import with_rules
from kubeplatform.lifecycle.bundle.state import Source, Spec, State
from kubeplatform.lifecycle.bundle.survey import Survey, holds, in_this_cluster, settled
from kubeplatform.lifecycle.reading import refresh as refresh_record
from kubeplatform.lifecycle.records import Record, redactor_of
from kubeplatform.lifecycle.session import Session
from kubeplatform.model.changes import ABSENT
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig, leaves


def refresh(session: Session, state: State) -> State:
    session = with_rules(session, state.spec)
    state = in_this_cluster(session.client, state)
    live = Survey(session.client, (record.ref for record in state.records.values()), state.records).live
    records = {}
    for key, stored in state.records.items():
        found = live.pop(key, None)
        if record := _refreshed(session, settled(stored, found), found, in_step=key in state.origins):
            records[key] = record
    return replace(state, records=records, seen=list(_still_there(session, state)))


def _still_there(session: Session, state: State) -> Iterator[str]:
    """Of the objects that were left to whoever made them. The next deploy makes or awaits the others."""
    versions = {type_of(one.manifest): one.manifest["apiVersion"] for one in state.spec.sources.values()}
    addresses = (key.split("/", 3) for key in state.seen)
    refs = [Ref(versions[group, kind], kind, name, namespace) for group, kind, namespace, name in addresses]
    live = Survey(session.client, refs, set(state.seen)).live
    for ref in refs:
        if ref.key in live:
            yield ref.key
        else:
            session.say(f"{ref} was deleted elsewhere.")


def _refreshed(
    session: Session, record: Record | None, live: Manifest | None, *, in_step: bool
) -> Record | None:
    if record is None:
        return None
    if live and not in_step and record.uid == live["metadata"]["uid"]:
        return record if holds(record, live) else None
    if live and holds(record, live) and strategies.is_waved_off(session.target(record.desired, record), live):
        return replace(record, observed=None)
    found = refresh_record(session, record, live)
    return found and replace(
        found, status={}, secret_outputs={}, observed=found.observed if in_step else None
    )


def as_found(session: Session, state: State) -> Spec:
    """The declaration with the drift written into it, and without the objects that have gone."""
    session = with_rules(session, state.spec)
    sources = dict(state.spec.sources)
    for key, name in state.origins.items():
        record, source = state.records.get(key), sources.get(name)
        if record is None:
            sources.pop(name, None)
        elif source and record.observed is not None:
            shown = _edited(source.manifest, record.desired.manifest, record.observed)
            redact = redactor_of(record)
            hidden = [
                *source.secret_paths,
                *planning.hidden_paths(session.target(record.desired, record), record.observed),
                *(path for path, value in leaves(shown) if isinstance(value, str) and redact(value) != value),
            ]
            sources[name] = Source(
                shown, [path for path in dict.fromkeys(hidden) if dig(shown, *path) is not None]
            )
    return replace(state.spec, sources=sources)


def _edited(declared: Any, written: Any, found: Any) -> Any:
    """`declared`, with the edits that lead from `written` to `found`."""
    if not planning.differs(written, found):
        return declared
    three = ({} if declared is ABSENT else declared, written, found)
    if all(isinstance(one, dict) for one in three):
        edited = {key: _edited(*(one.get(key, ABSENT) for one in three)) for key in {**three[0], **found}}
        return {key: value for key, value in edited.items() if value is not ABSENT}
    if all(isinstance(one, list) and len(one) == len(declared) for one in three):
        return list(map(_edited, *three))
    return found
