"""The provider of every resource that is one Kubernetes object."""

from dataclasses import replace
from typing import Any

from pulumi.dynamic import CheckResult, ConfigureRequest, CreateResult, DiffResult, ReadResult, UpdateResult

from kubeplatform.dynamic.base import BaseProvider, Run, claimant_of, redacted
from kubeplatform.dynamic.properties import (
    WHOLE,
    completed,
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
from kubeplatform.model.ref import describe
from kubeplatform.model.values import has_unknown, leaves

Properties = dict[str, Any]


class ObjectProvider(BaseProvider):
    def configure(self, req: ConfigureRequest) -> None:
        super().configure(req)
        self._replaced: set[str] = set()
        self._reader = Reader(self.stored_session.client)

    def check(self, _olds: Properties, news: Properties) -> CheckResult:
        desired = read_inputs(news)
        run = self.take_run(_key(desired), news)
        desired, preview = completed(desired, run), run["preview"]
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
        desired = completed(desired, run)
        changed = planning.differs(_comparable(record.desired), _comparable(desired))
        with redacted(redactor_of(desired, record)):
            plan = self._plan(record, desired, run, changed)
        if not (changed or record.pending or record.observed is not None):
            return DiffResult(changes=False, delete_before_replace=True)
        # Left undecided, the engine compares the inputs itself, and then shows only what changed.
        visible = planning.differs(record.observed or record.desired.manifest, desired.manifest)
        roots = [WHOLE] if WHOLE in _news else [field.split(".")[0].split("[")[0] for field in plan.fields]
        return DiffResult(
            changes=None if visible else True,
            replaces=sorted(set(roots)) if plan.fields else [],
            delete_before_replace=plan.delete_first,
        )

    def _plan(self, record: Record, desired: Desired, run: Run, changed: bool) -> planning.Replacement:
        session, preview = self.session, run["preview"]
        told = preview.get("told", not preview)
        with self.where_possible(told):
            planning.verify_cluster(session, record)
        report_added(session, record)
        if record.pending:
            session.say_once(f"Unfinished from an earlier run, and tried again: {record.pending}")
        plan = planning.replacement(session, record, desired) if changed else planning.Replacement()
        if changed and plan.delete_first and _is_known(desired):
            with self.where_possible(told):
                # Also before a replacement: what the server would refuse must not cost the old object.
                found = planning.foresee(
                    session, desired, claimant_of(run), record, strict=preview.get("strict", True)
                )
                plan = replace(plan, fields=plan.fields or found)
        if plan.fields:
            if plan.delete_first:
                self._replaced.add(_key(desired))
            warning = desired.kind.replacement_warning if desired.kind else ""
            order = "deleted and then created again" if plan.delete_first else "replaced by a new object"
            session.say_once(
                f"{record.ref} will be {order}, since {', '.join(plan.fields)} changed. {warning}".strip()
            )
        return plan

    def create(self, props: Properties) -> CreateResult:
        record = self._deploy(props, None, "create_timeout")
        return CreateResult(record.ref.key, outputs(record, whole=WHOLE in props))

    def update(self, _id: str, _olds: Properties, _news: Properties) -> UpdateResult:
        record = self._deploy(_news, read_outputs(_olds)[0], "update_timeout")
        return UpdateResult(outputs(record, whole=WHOLE in _news))

    def _deploy(self, inputs: Properties, record: Record | None, timeout: str) -> Record:
        desired = read_inputs(inputs)
        run = self.run_of(_key(desired))
        if run is None:
            raise PlatformError(
                f"{describe(desired.manifest)}: Pulumi asked for a write that it had not checked"
            )
        desired = completed(desired, run)
        wait, seconds = run.get("wait", False), run.get(timeout, DEFAULT_TIMEOUT)
        return deploy(self.session, desired, claimant_of(run), record, wait=wait, timeout=seconds)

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
        desired, shown, redact = (
            record.desired,
            record.observed or record.desired.manifest,
            redactor_of(record),
        )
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
