"""From a bundle's declaration and its state, what to create, update and delete."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal

from kubeplatform.lifecycle.bodies import Target
from kubeplatform.lifecycle.bundle.history import History, as_declared
from kubeplatform.lifecycle.bundle.placement import Placement
from kubeplatform.lifecycle.bundle.pruning import refuse_cascades, with_delete_strategy
from kubeplatform.lifecycle.bundle.state import APP_LABEL, Source, Spec, State, same
from kubeplatform.lifecycle.records import Desired, Record
from kubeplatform.lifecycle.session import RuleSets, Session
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.links import needs, supplies
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig, leaves, with_metadata
from kubeplatform.rules import annotations
from kubeplatform.rules.grammar import ChangeRule
from kubeplatform.rules.labels import labelled
from kubeplatform.rules.matchers import annotations_of
from kubeplatform.rules.ordering import Change, ChangeGraph
from kubeplatform.rules.versions import resolve_versions

_EVERY_CHANGE = "every change"


@dataclass(frozen=True, slots=True)
class Step:
    action: Literal["upsert", "await", "claim", "delete"]
    """`await` is for an object that only has to exist, `claim` for an old version that changes hands."""
    ref: Ref
    source: Source
    """Placed and versioned. Its labels depend on the live object."""
    record: Record | None = None

    def annotation(self, key: str) -> str | None:
        return annotations_of(self.source.manifest).get(key)


def with_rules(session: Session, spec: Spec) -> Session:
    """A session in which the bundle's rules hold for every object, after the Provider's."""
    return replace(session, rules=RuleSets([*session.rules.configs, *spec.rules]))


class Plan:
    """`elsewhere` holds the keys of what other resources declare, with no namespace where they give none."""

    def __init__(
        self,
        session: Session,
        spec: Spec,
        state: State,
        elsewhere: Collection[str] = (),
        *,
        preview: bool = False,
        now: datetime | None = None,
    ) -> None:
        self.session = with_rules(session, spec)
        self.rules = self.session.rules.of(None, ())
        self.spec, self.state = spec, state
        self.steps: list[Step] = []
        self.kept: dict[str, Record] = {}
        """What stays as it is."""
        self.moved: list[Record] = []
        """What has left the bundle for another resource, and so must not be deleted."""
        self.origins: dict[str, str] = {}
        self.seen: list[str] = []
        self.renewed: dict[str, str] = {}
        self.unplaced = [name for name, source in spec.sources.items() if not _has_identity(source.manifest)]
        """In a preview, the objects whose type or name is not known yet."""
        self._awaited_before: list[Step] = []
        self._now = now or datetime.now(UTC)
        self._old_rules = (
            None if same(spec.rules, state.spec.rules) else session.rules.of(None, state.spec.rules)
        )
        former = self._old_rules.additional_labels if self._old_rules else ()
        self.label_keys = sorted({*state.label_keys, *former, *self.rules.additional_labels})
        placement = Placement(session.client, spec, state, may_guess=preview)
        self.home = placement.home
        self._sort_out(placement, elsewhere)

    def desired(self, source: Source, live: Manifest | None) -> Desired:
        manifest = labelled(
            self.rules,
            source.manifest,
            {APP_LABEL: self.state.app},
            default_scoping=self.spec.scope_labels,
            live=live,
            former_keys=self.label_keys,
        )
        return Desired(
            manifest=manifest,
            secret_paths=source.secret_paths,
            remove_added=self.spec.remove_added,
            delete_timeout=self.spec.delete_timeout,
        )

    def target(self, step: Step, live: Manifest | None) -> Target:
        desired = self.desired(step.source, live)
        return Target(desired, step.ref, self.session.rules.of(desired.kind, ()))

    def guard_what_stays(self) -> None:
        """Have no other resource of this run delete what the bundle declares."""
        upserted = (step.record for step in self.steps if step.action != "delete")
        for record in (*self.kept.values(), *upserted):
            if record and record.uid:
                self.session.keep(record)

    def inherit_label(self, found: Iterable[Manifest]) -> None:
        """A new bundle that takes over another's objects takes its label too, if their specs hold it."""
        if self.state.records:
            return
        inside = (leaf for live in found for leaf in leaves(live.get("spec"), ("spec",)))
        if labels := Counter(value for path, value in inside if path[-1] == APP_LABEL):
            self.state = replace(self.state, app=labels.most_common(1)[0][0])

    @cached_property
    def graph(self) -> ChangeGraph:
        """Raises if the rules form a cycle. Outside a preview, its changes are the steps, one for one."""
        return ChangeGraph(self.rules, [_change(step) for step in self.steps if not step.source.incomplete])

    def _sort_out(self, placement: Placement, elsewhere: Collection[str]) -> None:
        records, unplaced = self.state.records, set(self.unplaced)
        names = [name for name in sorted(self.spec.sources) if name not in unplaced]
        placed = [self._renewed(placement.place(self.spec.sources[name].manifest)) for name in names]
        history = History(self.session, placed, records, self._is_recorded)
        resolved = resolve_versions(self.rules, placed, history.versions, history.is_unchanged)
        declared: dict[str, str] = {}
        for manifest, index in zip(resolved.manifests, resolved.sources, strict=True):
            ref, name = Ref.of(manifest), names[index]
            if declared.setdefault(ref.key, name) != name:
                raise PlatformError(
                    f"{ref} is declared twice, as {declared[ref.key]} and as {name}. Remove one."
                )
            source = self.spec.sources[name]._replace(manifest=manifest)
            self._consider(Step("upsert", ref, source, records.get(ref.key)), name)
        for stub in history.inheritable(resolved.retained):
            self.steps.append(Step("claim", Ref.of(stub), Source(stub)))
        self._sort_out_the_rest(placed, declared, {ref.key for ref in resolved.retained}, elsewhere)

    def _sort_out_the_rest(
        self,
        placed: Iterable[Manifest],
        declared: Collection[str],
        retained: set[str],
        elsewhere: Collection[str],
    ) -> None:
        """The records that are not `declared`: old versions, and objects that have moved or left."""
        is_versioned = {Ref.of(one).key: annotations.VERSIONED in annotations_of(one) for one in placed}
        leaving: list[Record] = []
        surplus: list[Record] = []
        for key, record in self.state.records.items():
            if key in declared:
                continue
            base = as_declared(record.desired.manifest)
            names_for_it = [base, replace(base, namespace="")] if base.namespace == self.home else [base]
            if key in retained:
                self.kept[key] = record
            elif base.key not in is_versioned and any(ref.key in elsewhere for ref in names_for_it):
                self.moved.append(record)
            else:
                (surplus if is_versioned.get(base.key) and base.key != key else leaving).append(record)
        # Surplus versions and what must exist are seen to only along with other work, to keep a rerun quiet.
        if not (self.steps or leaving or self.state.pending):
            self.kept |= {record.ref.key: record for record in surplus}
        else:
            self.steps += self._awaited_before
            self.steps += (_deletion(record, self.spec) for record in (*leaving, *surplus))
        if leaving and not self.unplaced:
            staying = [*declared, *(record.ref.key for record in self.moved), *elsewhere]
            refuse_cascades(self.session.client, leaving, staying)

    def _consider(self, step: Step, name: str) -> None:
        key, record = step.ref.key, step.record
        notes = annotations_of(step.source.manifest)
        skipped = notes.get(annotations.UPDATE_STRATEGY) == "skip"
        exists = bool(record and record.uid) or key in self._seen_before
        if annotations.NOOP in notes:
            self._leave(step)
        elif annotations.EXISTS in notes:
            (self._awaited_before if exists else self.steps).append(replace(step, action="await"))
            if exists:
                self._leave(step)
        elif exists and not (record and record.pending) and (skipped or self._was_waved_off(step, name)):
            self._leave(step)
        else:
            if not skipped:
                self.origins[key] = name
            if record and self._is_settled(step.source, record):
                self.kept[key] = replace(record, desired=self.desired(step.source, record.desired.manifest))
            else:
                self.steps.append(step)

    def _leave(self, step: Step) -> None:
        """State goes on knowing of the object what it knew."""
        if step.record:
            self.kept[step.ref.key] = with_delete_strategy(step.record, step.source.manifest)
        elif step.ref.key in self._seen_before:
            self.seen.append(step.ref.key)

    def _was_waved_off(self, step: Step, name: str) -> bool:
        """Whether an overlay called off this very update of an object that is someone else's."""
        before, now = self.state.spec.sources.get(name), self.spec.sources[name]
        return step.record is None and self._old_rules is None and same(before, now)

    @cached_property
    def _seen_before(self) -> frozenset[str]:
        return frozenset(self.state.seen)

    def _is_settled(self, source: Source, record: Record) -> bool:
        drifted = record.observed is not None or (self.spec.remove_added and record.added)
        if source.incomplete or record.pending or drifted or not self._is_recorded(source.manifest):
            return False
        # New rules may come to another body, but only for the objects that old or new ones are about.
        return self._old_rules is None or not any(
            rules.reshapes(source.manifest) for rules in (self._old_rules, self.rules)
        )

    def _is_recorded(self, manifest: Manifest) -> bool:
        # What was written stands in for the live object: it has the selectors that were found there.
        written = self.state.records[Ref.of(manifest).key].desired.manifest
        return same(self.desired(Source(manifest), written).manifest, written)

    def _renewed(self, manifest: Manifest) -> Manifest:
        seconds = annotations.renewal_seconds(manifest)
        if seconds is None:
            return manifest
        key = Ref.of(manifest).key
        last = self.state.renewed.get(key)
        if last is None or (self._now - datetime.fromisoformat(last)).total_seconds() >= seconds:
            last = f"{self._now:%Y-%m-%dT%H:%M:%SZ}"
        self.renewed[key] = last
        return with_metadata(manifest, annotations={annotations.LAST_RENEWED: last})


def _deletion(record: Record, spec: Spec) -> Step:
    desired = replace(record.desired, delete_timeout=spec.delete_timeout)
    return Step(
        "delete", record.ref, Source(desired.manifest, desired.secret_paths), replace(record, desired=desired)
    )


def _has_identity(manifest: Manifest) -> bool:
    parts = (manifest.get("apiVersion"), manifest.get("kind"), dig(manifest, "metadata", "name"))
    return all(isinstance(part, str) for part in parts)


def _change(step: Step) -> Change:
    """Where no rule says otherwise, order is as between resources: by what objects name, and deletes last."""
    manifest = step.source.manifest
    subject = Desired(manifest=manifest).subject
    operation = "delete" if step.action == "delete" else "upsert"
    supplied = [repr(link) for link in supplies(subject)]
    needed = [group for group in map(repr, needs(subject)) if group not in supplied]
    wishes = [[ChangeRule(operation, operation == "upsert", operation, group) for group in needed]]
    if operation == "delete":
        wishes.append([ChangeRule("delete", True, "upsert", _EVERY_CHANGE)])
    return Change(operation, manifest, [*supplied, _EVERY_CHANGE], wishes)
