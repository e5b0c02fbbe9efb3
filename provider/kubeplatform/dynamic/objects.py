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
from kubeplatform.lifecycle.deleting import delete, is_due, refuse_cascade
from kubeplatform.lifecycle.reading import Reader, refresh, report_added
from kubeplatform.lifecycle.records import DEFAULT_TIMEOUT, Desired, Record, redactor_of
from kubeplatform.lifecycle.right_cluster import unless_forgotten
from kubeplatform.lifecycle.session import homes_of
from kubeplatform.lifecycle.writing import deploy
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Link
from kubeplatform.model.links import supplies
from kubeplatform.model.ref import describe
from kubeplatform.model.values import has_unknown, leaves

Properties = dict[str, Any]


class ObjectProvider(BaseProvider):
    def configure(self, req: ConfigureRequest) -> None:
        super().configure(req)
        self._replaced: set[str] = set()
        self._updated: dict[str, Record] = {}
        """Those that `diff` would update in place. The engine may still replace them."""
        self._emptied: set[Link] = set()
        """The namespaces and kinds that this run replaces, which deletes every object of theirs."""
        self._reader = Reader(self.stored_session.client)

    def check(self, _olds: Properties, news: Properties) -> CheckResult:
        desired = read_inputs(news)
        run = self.take_run(_key(desired), news)
        if _olds:
            return CheckResult(news, [])
        # The engine checks a replacement a second time, as if it were new.
        if (record := self._updated.pop(_key(desired), None)) and not run.get("creates_first"):
            self._announce(record, desired, "replace_on_changes asks for it", delete_first=True)
        if preview := run["preview"]:
            desired = completed(desired, run)
            self.session.foreseen.update(supplies(desired.subject))
            if _key(desired) not in self._replaced and _is_known(desired):
                with redacted(redactor_of(desired)), self.where_possible(preview["told"]):
                    planning.foresee(self.session, desired, claimant_of(run), strict=preview["strict"])
        return CheckResult(news, [])

    def diff(self, _id: str, _olds: Properties, _news: Properties) -> DiffResult:
        record, whole = read_outputs(_olds)
        desired = read_inputs(_news)
        run = self.run_of(_key(desired))
        if run is None:
            return DiffResult(changes=record.observed is not None)
        desired = completed(desired, run, record)
        if run.get("ignores") and _is_as_found(desired, record):
            record = replace(record, desired=desired, observed=None)
        changed = planning.differs(_comparable(record.desired), _comparable(desired))
        with redacted(redactor_of(desired, record)):
            plan = self._plan(record, desired, run, changed)
        if not plan.fields:
            self.session.keep(record)
        # An alias can turn a `kp.Object` into a typed resource, and the record must learn of it.
        outdated = record.pending or record.observed is not None or whole != (WHOLE in _news)
        if not (changed or outdated or self._is_swept(record)):
            return DiffResult(changes=False, delete_before_replace=True)
        if not plan.fields:
            self._updated[_key(desired)] = record
        # Left undecided, the engine compares the inputs itself, and then shows only what changed.
        visible = planning.differs(record.observed or record.desired.manifest, desired.manifest)
        roots = [WHOLE] if WHOLE in _news else [field.split(".")[0].split("[")[0] for field in plan.fields]
        return DiffResult(
            changes=None if visible else True,
            replaces=sorted(set(roots)) if plan.fields else [],
            delete_before_replace=plan.delete_first,
        )

    def _is_swept(self, record: Record) -> bool:
        return bool(self._emptied) and not self._emptied.isdisjoint(homes_of(record.ref))

    def _plan(self, record: Record, desired: Desired, run: Run, changed: bool) -> planning.Replacement:
        session, preview = self.session, run["preview"]
        told = preview.get("told", not preview)
        with self.where_possible(told):
            planning.verify_cluster(session, record)
        report_added(session, record)
        if record.pending:
            session.say_once(f"Unfinished from an earlier run, and tried again: {record.pending}")
        plan = planning.replacement(session, record, desired) if changed else planning.Replacement()
        if run.get("deletes_first"):
            plan = replace(plan, delete_first=True)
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
            cause = redactor_of(desired, record)(f"{', '.join(plan.fields)} changed")
            if plan.delete_first and run.get("creates_first"):
                raise PlatformError(
                    f"{record.ref} has to be deleted before it is created again, since {cause}. "
                    "Remove delete_before_replace=False, or undo the change."
                )
            self._announce(record, desired, cause, delete_first=plan.delete_first)
        return plan

    def _announce(self, record: Record, desired: Desired, cause: str, *, delete_first: bool) -> None:
        if delete_first:
            self._replaced.add(_key(desired))
            self._emptied.update(supplies(record.desired.subject))
        warning = desired.kind.replacement_warning if desired.kind else ""
        order = "deleted and then created again" if delete_first else "replaced by a new object"
        self.session.say_once(f"{record.ref} will be {order}, since {cause}. {warning}".strip())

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
        after = deploy(self.session, desired, claimant_of(run), before, wait=wait, timeout=seconds)
        self.session.keep(after)
        # Until a controller catches up, status may repeat a secret that this update has removed.
        lingers = bool(record and record.desired.secret_paths and after.status)
        outs = outputs(after, whole=WHOLE in inputs, hide=lingers, seal=not is_as_declared(desired, run))
        return after, of_this_run(outs, run)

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
            live = session.client.get(record.ref)
            if is_due(session, record, live):
                refuse_cascade(session, record)
                # Only now does a `--replace` show.
                self._emptied.update(supplies(record.desired.subject))
            delete(session, record, live)


def _is_known(desired: Desired) -> bool:
    return not has_unknown([desired.manifest, dict(desired.options)])


def _key(desired: Desired) -> str:
    """The host passes no URN, but two resources of one program never declare one object."""
    return f"{desired.manifest.get('apiVersion')!r} {describe(desired.manifest)} {desired.options!r}"


def _is_as_found(desired: Desired, record: Record) -> bool:
    """So it is when `ignore_changes` covers all the drift that a refresh found."""
    if record.observed is None:
        return False
    found = replace(record.desired, manifest=record.observed)
    return not planning.differs(_comparable(found), _comparable(desired))


def _comparable(desired: Desired) -> list[Any]:
    return [desired.manifest, settings_inputs(desired), sorted(map(repr, desired.secret_paths))]
