"""One deploy or destroy: refusals first, then the work, then the new state."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from kubeplatform.lifecycle.bundle import preflight, scheduling
from kubeplatform.lifecycle.bundle.plan import Plan
from kubeplatform.lifecycle.bundle.state import Spec, State, redactor
from kubeplatform.lifecycle.bundle.survey import Survey, in_this_cluster
from kubeplatform.lifecycle.bundle.working import Work
from kubeplatform.lifecycle.ownership import (
    Claimant,
)
from kubeplatform.lifecycle.records import DEFAULT_TIMEOUT
from kubeplatform.lifecycle.session import Session
from kubeplatform.model.errors import PlatformError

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
    state = in_this_cluster(session.client, state)
    plan = Plan(session, spec, state, elsewhere)
    graph = plan.graph
    upserted = [step.ref for step in plan.steps if step.action == "upsert"]
    survey = Survey(session.client, [*upserted, *(record.ref for record in plan.moved)], state.records)
    plan.inherit_label(survey.live.values())
    if problems := preflight.refusals(plan, survey, claimant):
        raise PlatformError(listed("nothing was written, because:", problems))

    work = Work(plan, survey, claimant, wait, timeout)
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
        label_keys=plan.label_keys,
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


def _unfinished(plan: Plan, outcome: scheduling.Outcome) -> str:
    total = len(plan.steps)
    if len(outcome.done) == total:
        return ""
    failures = [failure for _, failure in sorted(outcome.failures.items())]
    held = total - len(outcome.done) - len(failures)
    cause = "the run was cancelled" if plan.session.cancelled.is_set() else f"{len(failures)} failed"
    heading = f"{len(outcome.done)} of the bundle's {total} changes are done, {cause}"
    return listed(heading + (f", and {held} were held back:" if held else ":"), failures).rstrip(":")
