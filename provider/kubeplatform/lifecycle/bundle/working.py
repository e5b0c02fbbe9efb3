"""Carries out each step of a plan, and keeps the books on its object whatever happens."""

import time
from collections.abc import Callable
from dataclasses import replace

from kubeplatform.lifecycle.bodies import Target
from kubeplatform.lifecycle.bundle import strategies
from kubeplatform.lifecycle.bundle.placement import without_namespace
from kubeplatform.lifecycle.bundle.plan import Plan, Step
from kubeplatform.lifecycle.bundle.pruning import is_orphaned
from kubeplatform.lifecycle.bundle.scheduling import Wait
from kubeplatform.lifecycle.bundle.state import APP_LABEL
from kubeplatform.lifecycle.bundle.survey import Survey, holds, settled
from kubeplatform.lifecycle.deleting import delete
from kubeplatform.lifecycle.ownership import (
    CLAIM_ANNOTATION,
    STACK_ANNOTATION,
    STACK_LABEL,
    Claimant,
    in_stack,
)
from kubeplatform.lifecycle.records import Record
from kubeplatform.lifecycle.right_cluster import is_outage
from kubeplatform.lifecycle.waiting import await_ready
from kubeplatform.lifecycle.writing import Written, write
from kubeplatform.model.errors import ApiError, Denied, PlatformError
from kubeplatform.model.kind import Observation
from kubeplatform.model.values import Manifest, NotKnownYet
from kubeplatform.rules import annotations
from kubeplatform.rules.language import PREFIX


class Work:
    """Each step touches its own key alone, so the threads need no lock."""

    def __init__(self, plan: Plan, survey: Survey, claimant: Claimant, wait: bool, timeout: float) -> None:
        self._plan = plan
        self._session = plan.session
        self._live = survey.live
        self._claimant = claimant
        self._wait = wait
        self._timeout = timeout
        self.origins = dict(plan.origins)
        self.seen = set(plan.seen)
        self.records = plan.kept | {step.ref.key: step.record for step in plan.steps if step.record}
        # An object stays on the books until the resource that it has moved to has really taken it.
        for record in plan.moved:
            live = survey.live.get(record.ref.key)
            if holds(settled(record, live), live):
                self.records[record.ref.key] = replace(record, pending=f"{record.ref} was passed on")

    def begin(self, step: Step) -> Wait | None:
        if step.action == "await":
            left = _countdown(self._timeout)
            return lambda _: self._await_existence(step, left())
        if step.action == "claim":
            self._inherit(step)
            return None
        return self._upsert(step) if step.action == "upsert" else self._delete(step)

    def _upsert(self, step: Step) -> Wait | None:
        live = self._live.pop(step.ref.key, None)
        step = replace(step, record=settled(step.record, live))
        target = self._plan.target(step, live)
        if live and (strategies.is_skipped(step) or strategies.is_waved_off(target, live)):
            return self._leave_alone(step, target, live)
        if live and self._needs_replacing(step, target, live):
            delete(self._session, strategies.as_record(step, target, live), live)
            self.records.pop(step.ref.key, None)
            step, live = replace(step, record=None), None
            target = self._plan.target(step, None)
        return self._then_wait(
            step, self._write(step, target, strategies.claimant_for(step, self._claimant), live)
        )

    def _leave_alone(self, step: Step, target: Target, live: Manifest) -> Wait | None:
        """Its content is not written. If it is this stack's, it is still claimed and must be ready."""
        record = step.record
        if record and holds(record, live):
            unfinished = bool(record.pending)
            record = replace(record, desired=target.desired, observed=None, pending="")
        elif in_stack(live, self._claimant):
            unfinished, record = True, self._claim(step, target, live)
        else:
            self.records.pop(step.ref.key, None)
            self.origins.pop(step.ref.key, None)
            self.seen.add(step.ref.key)
            return None
        seen = Observation(live, target.manifest, self._session.client, memo=record.memo)
        return self._then_wait(step, Written(record, target, seen, unfinished))

    def _inherit(self, step: Step) -> None:
        """Else the bundle that had the versioned object before would delete its older versions."""
        live = self._session.client.get(step.ref)
        if live and in_stack(live, self._claimant):
            self._remember(step, self._claim(step, self._plan.target(step, live), live))

    def _claim(self, step: Step, target: Target, live: Manifest) -> Record:
        """Take an object from another resource of this stack, and write nothing else."""
        client, claim = self._session.client, self._plan.state.claim
        cluster = client.identity(step.ref.namespace)
        marks = {"uid": live["metadata"]["uid"], "annotations": {CLAIM_ANNOTATION: claim}}
        client.patch(step.ref, {"metadata": marks})
        record = strategies.as_record(step, target, live)
        return replace(record, claim=claim, owner=self._claimant.label, cluster=cluster)

    def _then_wait(self, step: Step, written: Written) -> Wait | None:
        record = self._remember(step, written.record)
        if record.pending:
            raise PlatformError(record.pending)
        if not (self._wait and written.needs_wait) or step.annotation(annotations.DISABLE_WAIT) is not None:
            return None
        left = _countdown(self._timeout)

        def wait(unblock: Callable[[], None]) -> None:
            self._remember(step, replace(record, pending=f"{step.ref} was not seen to be ready"))
            waited = await_ready(
                self._session, written.record, written.target, written.observation, left(), unblock
            )
            if self._remember(step, waited).pending:
                raise PlatformError(waited.pending)

        return wait

    def _needs_replacing(self, step: Step, target: Target, live: Manifest) -> bool:
        always = strategies.always_replaced(step, target, live)
        if not always and step.annotation(annotations.UPDATE_STRATEGY) != "fallback-on-replace":
            return False
        try:
            fields = strategies.immutable_fields(self._session, step, target, live, before_delete=True)
        except NotKnownYet as reason:
            raise PlatformError(
                f"{step.ref} is replaced only after {reason}. See to that, and run again."
            ) from reason
        return always or bool(fields)

    def _write(self, step: Step, target: Target, claimant: Claimant, live: Manifest | None) -> Written:
        claim, marks = self._plan.state.claim, self._session.client.identity(step.ref.namespace)
        try:
            return write(self._session, target.desired, claimant, step.record, live=live, claim=claim)
        except PlatformError as error:
            cause = error.__cause__
            unanswered = (
                isinstance(cause, PlatformError) and is_outage(cause) and not isinstance(cause, Denied)
            )
            if unanswered and not (step.record and live):
                self.records[step.ref.key] = Record(
                    desired=target.desired,
                    namespace=step.ref.namespace,
                    uid="",
                    claim=claim,
                    owner=claimant.label,
                    cluster=marks,
                    pending=f"{step.ref} may or may not have been written",
                )
            if isinstance(cause, ApiError) and "immutable" in str(cause):
                raise PlatformError(f"{error} {strategies.HOW_TO_REPLACE}") from error
            raise

    def _remember(self, step: Step, record: Record) -> Record:
        """A bundle has no outputs for each object, so state does not keep them."""
        record = replace(record, status={}, secret_outputs={})
        if record.namespace != step.ref.namespace:
            # Its kind was not served when it was placed, and has turned out to be cluster-scoped.
            record = replace(
                record, desired=replace(record.desired, manifest=without_namespace(record.desired.manifest))
            )
            self.records.pop(step.ref.key, None)
            if step.ref.key in self.origins:
                self.origins[record.ref.key] = self.origins.pop(step.ref.key)
        self.records[record.ref.key] = record
        return record

    def _await_existence(self, step: Step, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        with self._session.client.watch(step.ref) as changes:
            while changes.next(1.0) is None:
                if time.monotonic() > deadline or self._session.cancelled.is_set():
                    raise PlatformError(
                        f"{step.ref} has the annotation {annotations.EXISTS}, and has not appeared. "
                        "See to whatever should make it."
                    )
        self.seen.add(step.ref.key)

    def _delete(self, step: Step) -> Wait | None:
        session = self._session
        # Read now, not with the others: it may have changed hands while the upserts ran.
        live = session.client.get(step.ref)
        record = settled(step.record, live)
        # Another resource may still declare it, after a rename that was reverted.
        ours = record is not None and session.still_declared.get(record.uid) in (None, record.claim)
        held = ours and holds(record, live)
        if live and held and (is_orphaned(live) or is_orphaned(step.source.manifest)):
            self._orphan(step, live)
        elif record:
            delete(session, record, live, wait=False)
            going = held or (ours and live is None)
            if going and step.annotation(annotations.DISABLE_WAIT) is None:
                left = _countdown(record.desired.delete_timeout)
                return lambda _: self._await_deletion(record, left())
        del self.records[step.ref.key]
        return None

    def _await_deletion(self, record: Record, timeout: float) -> None:
        live = self._session.client.get(record.ref)
        bounded = replace(record, desired=replace(record.desired, delete_timeout=timeout))
        delete(self._session, bounded, live if holds(record, live) else None)
        del self.records[record.ref.key]

    def _orphan(self, step: Step, live: Manifest) -> None:
        metadata = {
            "uid": live["metadata"]["uid"],
            "labels": {STACK_LABEL: None, APP_LABEL: None, f"{PREFIX}orphaned": ""},
            "annotations": {STACK_ANNOTATION: None, CLAIM_ANNOTATION: None},
        }
        self._session.client.patch(step.ref, {"metadata": metadata})
        self._session.say(f"{step.ref} was left in the cluster, and belongs to no stack now.")


def _countdown(seconds: float) -> Callable[[], float]:
    """A wait may queue behind others. That time counts, but it always gets one look."""
    deadline = time.monotonic() + seconds
    return lambda: max(1, round(deadline - time.monotonic()))
