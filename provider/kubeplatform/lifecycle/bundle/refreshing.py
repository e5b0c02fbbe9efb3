"""Refreshes every record of a bundle, and shows the drift in the terms of its declaration."""

from dataclasses import replace
from typing import Any

from kubeplatform.lifecycle import planning
from kubeplatform.lifecycle.bundle import strategies
from kubeplatform.lifecycle.bundle.plan import with_rules
from kubeplatform.lifecycle.bundle.state import Source, Spec, State
from kubeplatform.lifecycle.bundle.survey import Survey, settled
from kubeplatform.lifecycle.reading import refresh as refresh_record
from kubeplatform.lifecycle.records import Record, redactor_of
from kubeplatform.lifecycle.right_cluster import require_same_cluster
from kubeplatform.lifecycle.session import Session
from kubeplatform.model.changes import ABSENT
from kubeplatform.model.values import Manifest, dig, leaves


def refresh(session: Session, state: State) -> State:
    session = with_rules(session, state.spec)
    if witness := state.witness:
        require_same_cluster(
            session.client, witness.cluster, witness.ref, witness.namespace, doubt_passes=True
        )
    live = Survey(session.client, (record.ref for record in state.records.values()), state.records).live
    records = {}
    for key, stored in state.records.items():
        if record := _refreshed(
            session, settled(stored, live.get(key)), live.pop(key, None), key in state.origins
        ):
            records[key] = record
    return replace(state, records=records)


def _refreshed(
    session: Session, record: Record | None, live: Manifest | None, in_step: bool
) -> Record | None:
    if record is None:
        return None
    if live and not in_step and record.uid == live["metadata"]["uid"]:
        return record if strategies.holds(record, live) else None
    if (
        live
        and strategies.holds(record, live)
        and strategies.is_waved_off(session.target(record.desired, record), live)
    ):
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
    if (
        isinstance(written, dict)
        and isinstance(found, dict)
        and (declared is ABSENT or isinstance(declared, dict))
    ):
        declared = {} if declared is ABSENT else declared
        edited = {
            key: _edited(*(one.get(key, ABSENT) for one in (declared, written, found)))
            for key in {**declared, **found}
        }
        return {key: value for key, value in edited.items() if value is not ABSENT}
    if all(isinstance(one, list) for one in (declared, written, found)) and len(declared) == len(
        written
    ) == len(found):
        return list(map(_edited, declared, written, found))
    return found
