"""The provider of every resource that is one Kubernetes object."""

from dataclasses import replace
from typing import Any

from pulumi.dynamic import CheckResult, ConfigureRequest, CreateResult, DiffResult, ReadResult, UpdateResult

from kubeplatform.dynamic.base import BaseProvider, Run, claimant_of, of_this_run, redacted
from kubeplatform.dynamic.properties import (
    WHOLE,
    completed,
    is_as_declared,
    manifest_inputs,
    outputs,
    read_inputs,
    read_outputs,
    settings_inputs,
)
from kubeplatform.lifecycle import planning
from kubeplatform.lifecycle.deleting import delete
from kubeplatform.lifecycle.reading import Reader, refresh, report_added
from kubeplatform.lifecycle.records import DEFAULT_TIMEOUT, Desired, Record, redactor_of
from kubeplatform.lifecycle.right_cluster import unless_forgotten
from kubeplatform.lifecycle.writing import deploy
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Link, kind_link
from kubeplatform.model.links import supplies
from kubeplatform.model.ref import describe
from kubeplatform.model.values import has_unknown, leaves

Properties = dict[str, Any]


class ObjectProvider(BaseProvider):
    def configure(self, req: ConfigureRequest) -> None:
        super().configure(req)
        self._replaced: set[str] = set()
        self._emptied_kinds: set[Link] = set()
        """Those whose CRD this run replaces, which deletes every object of the kind."""
        self._reader = Reader(self.stored_session.client)

    def check(self, _olds: Properties, news: Properties) -> CheckResult:
        desired = read_inputs(news)
        run = self.take_run(_key(desired), news)
        desired, preview = completed(desired, run), run["preview"]
        if preview and not _olds:
            self.session.foreseen.update(supplies(desired.subject))
        # The engine checks a replacement a second time, as if it were new.
        if preview and not _olds and _key(desired) not in self._replaced and _is_known(desired):
            with redacted(redactor_of(desired)), self.where_possible(preview["told"]):
                planning.foresee(self.session, desired, claimant_of(run), strict=preview["strict"])
        return CheckResult(news, [])

    def diff(self, _id: str, _olds: Properties, _news: Properties) -> DiffResult:
        record, _ = read_outputs(_olds)
        desired = read_inputs(_news)
        run = self.run_of(_key(desired))
        if run is None:
            return DiffResult(changes=record.observed is not None)
        desired = completed(desired, run, record)
        changed = planning.differs(_comparable(record.desired), _comparable(desired))
        with redacted(redactor_of(desired, record)):
            plan = self._plan(record, desired, run, changed)
        if not plan.fields:
            self.session.keep(record)
        if not (changed or self._is_swept(record) or record.pending or record.observed is not None):
            return DiffResult(changes=False, delete_before_replace=True)
        # Left undecided, the engine compares the inputs itself, and then shows only what changed.
        visible = planning.differs(record.observed or record.desired.manifest, desired.manifest)
        roots = [WHOLE] if WHOLE in _news else [field.split(".")[0].split("[")[0] for field in plan.fields]
        return DiffResult(
            changes=None if visible else True,
            replaces=sorted(set(roots)) if plan.fields else [],
            delete_before_replace=plan.delete_first,
        )

    def _is_swept(self, record: Record) -> bool:
        return kind_link(record.ref.group, record.ref.kind) in self._emptied_kinds

    def _plan(self, record: Record, desired: Desired, run: Run, changed: bool) -> planning.Replacement:
        session, preview = self.session, run["preview"]
        told = preview.get("told", not preview)
        with self.where_possible(told):
            planning.verify_cluster(session, record)
        report_added(session, record)
        if record.pending:
            session.say_once(f"Unfinished from an earlier run, and tried again: {record.pending}")
        plan = planning.replacement(session, record, desired) if changed else planning.Replacement()
        known = _is_known(desired)
        tried = desired if known else planning.assuming_unchanged(desired, record)
        if changed and plan.delete_first and (known or _is_known(tried)):
            strict = known and preview.get("strict", True)
            with self.where_possible(told):
                found = planning.foresee(
                    session, tried, claimant_of(run), record, strict=strict, before_delete=bool(plan.fields)
                )
                plan = replace(plan, fields=plan.fields or found)
        if plan.fields:
            if plan.delete_first:
                self._replaced.add(_key(desired))
                self._emptied_kinds.update(supplies(record.desired.subject))
            warning = desired.kind.replacement_warning if desired.kind else ""
            order = "deleted and then created again" if plan.delete_first else "replaced by a new object"
            session.say_once(
                f"{record.ref} will be {order}, since {', '.join(plan.fields)} changed. {warning}".strip()
            )
        return plan

    def create(self, props: Properties) -> CreateResult:
        record, outs = self._deploy(props, None, "create_timeout")
        return CreateResult(record.ref.key, outs)

    def update(self, _id: str, _olds: Properties, _news: Properties) -> UpdateResult:
        _, outs = self._deploy(_news, read_outputs(_olds)[0], "update_timeout")
        return UpdateResult(outs)

    def _deploy(self, inputs: Properties, record: Record | None, timeout: str) -> tuple[Record, Properties]:
        desired = read_inputs(inputs)
        run = self.run_of(_key(desired))
        if run is None:
            raise PlatformError(
                f"{describe(desired.manifest)}: Pulumi asked for a write that it had not checked"
            )
        desired = completed(desired, run, record)
        wait, seconds = run.get("wait", False), run.get(timeout, DEFAULT_TIMEOUT)
        # The new CRD may have another scope, so its objects are placed afresh.
        before = None if record and self._is_swept(record) else record
        record = deploy(self.session, desired, claimant_of(run), before, wait=wait, timeout=seconds)
        outs = outputs(record, whole=WHOLE in inputs, seal=not is_as_declared(desired, run))
        return record, of_this_run(outs, run)

    def read(self, id_: str, props: Properties) -> ReadResult:
        stored, whole = read_outputs(props)
        session, record = self.stored_session, None
        with redacted(redactor_of(stored)), unless_forgotten(stored.cluster, stored.ref, session.say):
            record = refresh(session, stored, self._reader.get(stored.ref, stored.owner))
        if record is None:
            return ReadResult("", {})
        if record.observed is None and stored.observed is None:
            return ReadResult(id_, outputs(record, whole=whole))
        # Pulumi diffs old inputs against new, so drift is shown by passing it off as the old inputs.
        desired, redact = record.desired, redactor_of(record)
        shown = record.observed or desired.manifest
        hidden = planning.hidden_paths(session.target(desired, record), shown)
        hidden += [path for path, value in leaves(shown) if isinstance(value, str) and redact(value) != value]
        inputs = {**manifest_inputs(shown, hidden, whole=whole), **settings_inputs(desired)}
        return ReadResult(id_, outputs(record, whole=whole, hide=bool(hidden)), inputs)

    def delete(self, _id: str, _props: Properties) -> None:
        record, _ = read_outputs(_props)
        session = self.stored_session
        with redacted(redactor_of(record)), unless_forgotten(record.cluster, record.ref, session.say):
            delete(session, record, session.client.get(record.ref))


def _is_known(desired: Desired) -> bool:
    return not has_unknown([desired.manifest, dict(desired.options)])


def _key(desired: Desired) -> str:
    """The host passes no URN, but two resources of one program never declare one object."""
    return f"{desired.manifest.get('apiVersion')!r} {describe(desired.manifest)} {desired.options!r}"


def _comparable(desired: Desired) -> list[Any]:
    return [desired.manifest, settings_inputs(desired), sorted(map(repr, desired.secret_paths))]
