"""Whether an existing object may be written, and whether it is updated, replaced or left alone."""

from collections.abc import Sequence
from dataclasses import replace

from kubeplatform.lifecycle import planning
from kubeplatform.lifecycle.bodies import Target
from kubeplatform.lifecycle.bundle.plan import Step
from kubeplatform.lifecycle.bundle.survey import holds
from kubeplatform.lifecycle.ownership import Claimant, claim_on
from kubeplatform.lifecycle.records import Record
from kubeplatform.lifecycle.session import Session
from kubeplatform.model.values import Manifest
from kubeplatform.rules import annotations
from kubeplatform.rules.matchers import annotations_of

HOW_TO_REPLACE = (
    f"To have it deleted and created again, give it the annotation {annotations.UPDATE_STRATEGY}: "
    "fallback-on-replace."
)


def claimant_for(step: Step, claimant: Claimant) -> Claimant:
    """A create strategy says that the object may be there already, made by a controller."""
    return replace(claimant, adopt=True) if step.annotation(annotations.CREATE_STRATEGY) else claimant


def is_skipped(step: Step) -> bool:
    return step.annotation(annotations.UPDATE_STRATEGY) == "skip"


def may_replace(step: Step) -> bool:
    return step.annotation(annotations.UPDATE_STRATEGY) in ("always-replace", "fallback-on-replace")


def cannot_change(step: Step, fields: Sequence[str]) -> str:
    return f"{step.ref}: {', '.join(fields)} cannot change in place. {HOW_TO_REPLACE}"


def is_waved_off(target: Target, live: Manifest) -> bool:
    """An overlay can call off an update by adding the `noop` annotation."""
    overlaid = any(rule.overlay is not None for rule, _ in target.rules.rebase.candidates(live))
    return overlaid and annotations.NOOP in annotations_of(target.rebased(live).body)


def always_replaced(step: Step, target: Target, live: Manifest) -> bool:
    """Not at adoption, which keeps the object, nor when only a wait is tried again."""
    record, strategy = step.record, step.annotation(annotations.UPDATE_STRATEGY)
    if not (strategy == "always-replace" and record and holds(record, live)):
        return False
    return planning.differs(record.observed or record.desired.manifest, target.desired.manifest)


def as_record(step: Step, target: Target, live: Manifest) -> Record:
    """The step's record, or a stand-in for an object that is about to be taken over."""
    if step.record and holds(step.record, live):
        return step.record
    uid, claim = live["metadata"]["uid"], claim_on(live) or ""
    return Record(
        desired=target.desired, namespace=target.ref.namespace, uid=uid, claim=claim, owner="", cluster={}
    )


def immutable_fields(
    session: Session, step: Step, target: Target, live: Manifest, *, strict: bool = True, before_delete: bool
) -> Sequence[str]:
    """Raises if the server has any other objection, so that a bad manifest never costs the old object."""
    record = as_record(step, target, live)
    found = planning.dry_run(session, target, live, record, strict=strict, before_delete=before_delete)
    return found or planning.replacement(session, record, target.desired).fields
