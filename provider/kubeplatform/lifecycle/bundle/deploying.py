"""Carries out a plan, and accounts for every object whatever happens on the way."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from kubeplatform.lifecycle.bodies import Target
from kubeplatform.lifecycle.bundle import preflight, scheduling, strategies
from kubeplatform.lifecycle.bundle.placement import without_namespace
from kubeplatform.lifecycle.bundle.plan import Plan, Step, is_orphaned
from kubeplatform.lifecycle.bundle.scheduling import Wait
from kubeplatform.lifecycle.bundle.state import APP_LABEL, Spec, State, redactor
from kubeplatform.lifecycle.bundle.survey import Survey, settled
from kubeplatform.lifecycle.deleting import delete
from kubeplatform.lifecycle.ownership import (
    CLAIM_ANNOTATION,
    STACK_ANNOTATION,
    STACK_LABEL,
    Claimant,
    in_stack,
    require_consent,
)
from kubeplatform.lifecycle.records import DEFAULT_TIMEOUT, Record
from kubeplatform.lifecycle.right_cluster import is_outage, require_same_cluster
from kubeplatform.lifecycle.session import Session
from kubeplatform.lifecycle.waiting import await_ready
from kubeplatform.lifecycle.writing import Written, write
from kubeplatform.model.errors import ApiError, Denied, PlatformError
from kubeplatform.model.kind import Observation
from kubeplatform.model.values import Manifest, NotKnownYet
from kubeplatform.rules import annotations
from kubeplatform.rules.language import PREFIX

_MOST_TOLD = 20


def deploy(
    session: Session,
    spec: Spec,
    state: State,
    claimant: Claimant,
    elsewhere: Collection[str] = (),
    *,
    wait: bool = True,
    timeout: float = DEFAULT_TIMEOUT,
) -> State:
    """Raises only if nothing was written. A later failure is returned as the state's `pending`."""
    if witness := state.witness:
        require_same_cluster(
            session.client, witness.cluster, witness.ref, witness.namespace, doubt_passes=True
        )
    plan = Plan(session, spec, state, elsewhere)
    graph = plan.graph
    upserted = [step.ref for step in plan.steps if step.action == "upsert"]
    survey = Survey(session.client, [*upserted, *(record.ref for record in plan.moved)], state.records)
    plan.inherit_label(survey.live.values())
    refusals = [*_trespasses(plan, survey, claimant), *preflight.unsafe_upgrades(plan, survey)]
    if problems := [*refusals, *preflight.missing_permissions(plan, survey)]:
        raise PlatformError(listed("nothing was written, because:", problems))

    work = _Work(plan, survey, claimant, wait, timeout)
    outcome = scheduling.run(graph, lambda index: work.begin(plan.steps[index]), session.cancelled)
    for index, step in enumerate(plan.steps):
        record = work.records.get(step.ref.key)
        if index not in outcome.done and step.action == "upsert" and record and not record.pending:
            work.records[step.ref.key] = replace(record, pending=f"{step.ref} was not updated")
    deployed = replace(
        plan.state,
        home=plan.home,
        spec=spec,
        records=dict(sorted(work.records.items())),
        origins=work.origins,
        seen=sorted(work.seen),
        renewed=plan.renewed,
        drifted=False,
    )
    return replace(deployed, pending=redactor(deployed)(redactor(state)(_unfinished(plan, outcome))))


def destroy(session: Session, state: State) -> None:
    """Raises unless all is gone. State is then kept whole, and deleting what is gone succeeds."""
    nothing = replace(state.spec, sources={})
    left = deploy(session, nothing, state, Claimant(stack=""))
    if left.pending:
        raise PlatformError(left.pending)


def listed(heading: str, lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - _MOST_TOLD} more"] if len(lines) > _MOST_TOLD else []
    return "\n  ".join([heading, *lines[:_MOST_TOLD], *more])


def _trespasses(plan: Plan, survey: Survey, claimant: Claimant) -> Iterator[str]:
    for step in plan.steps:
        live = survey.live.get(step.ref.key)
        if not live or in_stack(live, claimant) or live["metadata"].get("deletionTimestamp"):
            continue
        if not strategies.holds(step.record, live) and not strategies.is_skipped(step):
            try:
                require_consent(live, strategies.claimant_for(step, claimant))
            except PlatformError as refusal:
                yield str(refusal)


def _unfinished(plan: Plan, outcome: scheduling.Outcome) -> str:
    total = len(plan.steps)
    if len(outcome.done) == total:
        return ""
    failures = [failure for _, failure in sorted(outcome.failures.items())]
    held = total - len(outcome.done) - len(failures)
    cause = "the run was cancelled" if plan.session.cancelled.is_set() else f"{len(failures)} failed"
    heading = f"{len(outcome.done)} of the bundle's {total} changes are done, {cause}"
    return listed(heading + (f", and {held} were held back:" if held else ":"), failures).rstrip(":")


class _Work:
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
            if (live := survey.live.get(record.ref.key)) and strategies.holds(settled(record, live), live):
                self.records[record.ref.key] = replace(record, pending=f"{record.ref} was passed on")

    def begin(self, step: Step) -> Wait | None:
        if step.action == "await":
            left = _countdown(self._timeout)
            return lambda _: self._await_existence(step, left())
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
        client, record, claim = self._session.client, step.record, self._plan.state.claim
        if record and strategies.holds(record, live):
            unfinished = bool(record.pending)
            record = replace(record, desired=target.desired, observed=None, pending="")
        elif in_stack(live, self._claimant):
            unfinished = True
            marks = {"uid": live["metadata"]["uid"], "annotations": {CLAIM_ANNOTATION: claim}}
            record = replace(
                strategies.as_record(step, target, live),
                claim=claim,
                owner=self._claimant.label,
                cluster=client.identity(step.ref.namespace),
            )
            live = client.patch(step.ref, {"metadata": marks})
        else:
            self.records.pop(step.ref.key, None)
            self.seen.add(step.ref.key)
            return None
        seen = Observation(live, target.manifest, client, memo=record.memo)
        return self._then_wait(step, Written(record, target, seen, unfinished))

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
            return (
                bool(strategies.immutable_fields(self._session, step, target, live, before_delete=True))
                or always
            )
        except NotKnownYet as reason:
            raise PlatformError(
                f"{step.ref} is replaced only after {reason}. See to that, and run again."
            ) from reason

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
        held = bool(live and strategies.holds(record, live))
        if live and held and (is_orphaned(live) or is_orphaned(step.source.manifest)):
            self._orphan(step, live)
        elif record:
            delete(session, record, live, wait=False)
            going = (held or live is None) and session.still_declared.get(record.uid) in (None, record.claim)
            if going and step.annotation(annotations.DISABLE_WAIT) is None:
                left = _countdown(record.desired.delete_timeout)
                return lambda _: self._await_deletion(record, left())
        del self.records[step.ref.key]
        return None

    def _await_deletion(self, record: Record, timeout: float) -> None:
        live = self._session.client.get(record.ref)
        bounded = replace(record, desired=replace(record.desired, delete_timeout=timeout))
        delete(self._session, bounded, live if live and strategies.holds(record, live) else None)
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
