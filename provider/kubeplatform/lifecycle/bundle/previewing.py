"""Tells what a plan would do to each object, and asks the cluster what it would say to that."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kubeplatform.lifecycle import planning
from kubeplatform.lifecycle.bundle import preflight, strategies
from kubeplatform.lifecycle.bundle.deploying import listed
from kubeplatform.lifecycle.bundle.placement import definitions
from kubeplatform.lifecycle.bundle.plan import Plan, Step
from kubeplatform.lifecycle.bundle.pruning import is_orphaned, takes_with_it
from kubeplatform.lifecycle.bundle.survey import Survey, holds, in_parallel, settled
from kubeplatform.lifecycle.ownership import Claimant, in_stack, require_consent
from kubeplatform.lifecycle.right_cluster import is_outage
from kubeplatform.model.changes import field_changes
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import object_link
from kubeplatform.model.redaction import MASK
from kubeplatform.model.values import Manifest, NotKnownYet, Path, dig, format_path, is_under, replaced
from kubeplatform.rules import Touch, annotations

_SIGNS = {"create": "+", "update": "~", "replace": "+-", "await": "?", "delete": "-", "orphan": "-"}


class Forecast:
    """Raises what the deploy would be refused for. What cannot be asked ends up in `unchecked`."""

    def __init__(self, plan: Plan, claimant: Claimant, *, strict: bool = True) -> None:
        self.unchecked: dict[tuple[str, ...], NotKnownYet] = {}
        self._plan = plan
        self._session = plan.session
        self._claimant = claimant
        self._strict = strict
        self._replaced: dict[str, str] = {}
        self._left_alone: set[str] = set()
        self._adopted: set[str] = set()
        self._touches: dict[str, Sequence[Touch]] = {}
        upserts = [step for step in plan.steps if step.action == "upsert"]
        plan.session.foreseen.update(object_link(s.ref.group, s.ref.kind, s.ref.name) for s in upserts)
        self._changing_schemas = definitions(step.source.manifest for step in upserts).keys()
        try:
            self._survey = Survey(self._session.client, (step.ref for step in upserts), plan.state.records)
        except PlatformError as error:
            if not is_outage(error):
                raise
            self.unchecked[()] = NotKnownYet(f"ownership and the server's dry run ({error})")
            return
        plan.inherit_label(self._survey.live.values())
        refusals = filter(None, in_parallel(self._refusal, upserts))
        if problems := [*refusals, *preflight.unsafe_upgrades(plan, self._survey)]:
            raise PlatformError(listed("the deploy would be refused:", problems))

    def lines(self) -> list[str]:
        """A summary, then each object that changes, with its fields. Secret values are masked."""
        steps = [step for step in self._plan.steps if step.action != "claim"]
        verbs = [(self._verb(step), step) for step in steps if step.ref.key not in self._left_alone]
        counts = Counter(verb for verb, _ in verbs)
        lines = [
            ", ".join(f"{counts[verb]} to {verb}" for verb in _SIGNS if counts[verb]) or "no object changes"
        ]
        for verb, step in verbs:
            lines.append(f"  {_SIGNS[verb]} {step.ref}{self._remark(verb, step)}")
            lines += (f"      {line}" for line in self._fields(step))
        lines += (
            f"  ? {step.ref} (is not updated, and is waited for again)"
            for step in self._plan.steps
            if step.ref.key in self._left_alone and step.record and step.record.pending
        )
        lines += (f"  > {record.ref} (passes to another resource)" for record in self._plan.moved)
        lines += (f"  ? {name} (its name is not known yet)" for name in self._plan.unplaced)
        return lines

    def _refusal(self, step: Step) -> str | None:
        ref = step.ref
        # What stops one dry run stops those of its neighbours too.
        neighbours = (ref.api_version, ref.kind, ref.namespace)
        if (ref.api_version, ref.kind) in self._survey.unserved:
            self.unchecked[neighbours] = NotKnownYet(
                "the server's view of kinds whose CRD is not installed yet"
            )
        try:
            self._foresee(step, dry_run=neighbours not in self.unchecked and not step.source.incomplete)
        except NotKnownYet as reason:
            self.unchecked[neighbours] = reason
        except PlatformError as error:
            if not is_outage(error):
                return str(error)
            self.unchecked[neighbours] = NotKnownYet(f"the server's dry run ({error})")
        return None

    def _foresee(self, step: Step, *, dry_run: bool) -> None:
        key, session = step.ref.key, self._session
        live = self._survey.live.get(key)
        step = replace(step, record=settled(step.record, live))
        claimant = strategies.claimant_for(step, self._claimant)
        target = self._plan.target(step, live)
        strict = self._strict and (step.ref.group, step.ref.kind) not in self._changing_schemas
        if live is None:
            if dry_run:
                planning.dry_run(session, target, None, None, strict=strict)
            return
        held, skipped = holds(step.record, live), strategies.is_skipped(step)
        if skipped or strategies.is_waved_off(target, live):
            if not (skipped or held or in_stack(live, claimant)):
                require_consent(live, claimant)
            self._left_alone.add(key)
            return
        if not step.source.incomplete and target.rules.reshapes(target.manifest):
            self._touches[key] = target.rebased(live).touches
        if not held:
            planning.foresee_takeover(session, target, live, claimant)
            self._adopted.add(key)
        if strategies.always_replaced(step, target, live):
            self._replaced[key] = "its update-strategy says"
        elif step.record and not step.source.incomplete:
            self._require_replaceable(step, planning.replacement(session, step.record, target.desired).fields)
        if dry_run:
            self._require_replaceable(
                step,
                strategies.immutable_fields(
                    session, step, target, live, strict=strict, before_delete=key in self._replaced
                ),
            )

    def _require_replaceable(self, step: Step, fields: Sequence[str]) -> None:
        if not fields or step.ref.key in self._replaced:
            return
        if step.annotation(annotations.UPDATE_STRATEGY) != "fallback-on-replace":
            raise PlatformError(strategies.cannot_change(step, fields))
        self._replaced[step.ref.key] = f"{', '.join(fields)} changed"

    def _verb(self, step: Step) -> str:
        if step.action != "upsert":
            return "orphan" if step.action == "delete" and is_orphaned(step.source.manifest) else step.action
        if step.ref.key in self._replaced:
            return "replace"
        return "update" if (step.record and step.record.uid) or step.ref.key in self._adopted else "create"

    def _remark(self, verb: str, step: Step) -> str:
        along = f" (with {others})" if (others := takes_with_it(step.source.manifest)) else ""
        if verb == "replace":
            kind = self._plan.desired(step.source, None).kind
            cause = f"deleted and then created again, since {self._replaced[step.ref.key]}"
            return f" ({cause}){along} {kind.replacement_warning if kind else ''}".rstrip()
        if verb == "await":
            return " (must exist, and is not written)"
        if verb == "orphan":
            return " (leaves the bundle, and stays in the cluster)"
        if verb == "delete":
            return along + (" (unless an object not known yet is this one)" if self._plan.unplaced else "")
        if step.source.incomplete:
            return " (some values are not known yet)"
        return " (unfinished from an earlier run)" if step.record and step.record.pending else ""

    def _fields(self, step: Step) -> Iterator[str]:
        record = step.record
        if step.action != "upsert" or not record or step.source.incomplete:
            return
        old, old_hidden = record.desired.manifest, list(record.desired.secret_paths)
        new = self._plan.desired(step.source, old).manifest
        if record.observed is not None:
            old = record.observed
            old_hidden += planning.hidden_paths(self._session.target(record.desired, record), old)
        hidden = list(dict.fromkeys([*old_hidden, *step.source.secret_paths]))
        for change in field_changes(_masked(old, hidden), _masked(new, hidden)):
            yield f"{change}{self._overruled(step, change.path)}"
        for path in hidden:
            values = dig(old, *path), dig(new, *path)
            if None not in values and planning.differs(*values):
                yield f"~ {format_path(path)}: {MASK} => {MASK}{self._overruled(step, path)}"

    def _overruled(self, step: Step, path: Path) -> str:
        """A remark, if the last rule to touch this field puts the declared value aside."""
        touches = () if step.ref.key in self._replaced else self._touches.get(step.ref.key, ())
        last = next((touch for touch in reversed(touches) if is_under(path, touch.path)), None)
        if last is None or last.action in ("copied", "overlaid"):
            return ""
        return f" (not applied: {last.action} by {last.rule})"


def _masked(manifest: Manifest, paths: Sequence[Path]) -> Manifest:
    for path in paths:
        manifest = replaced(manifest, path, lambda _: MASK)
    return manifest
