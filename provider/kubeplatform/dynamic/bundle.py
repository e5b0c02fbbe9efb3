"""The provider of `kp.Bundle`."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from pulumi.dynamic import CheckResult, CreateResult, DiffResult, ReadResult, UpdateResult

from kubeplatform.dynamic.base import PREVIEW, RUN, BaseProvider, claimant_of, redacted
from kubeplatform.dynamic.bundle_properties import ELSEWHERE, outputs, read_inputs, read_outputs, spec_inputs
from kubeplatform.lifecycle import planning
from kubeplatform.lifecycle.bundle.deploying import deploy, destroy
from kubeplatform.lifecycle.bundle.plan import Plan
from kubeplatform.lifecycle.bundle.previewing import Forecast
from kubeplatform.lifecycle.bundle.refreshing import as_found, refresh
from kubeplatform.lifecycle.bundle.state import Spec, State, redactor
from kubeplatform.lifecycle.reading import report_added
from kubeplatform.lifecycle.records import DEFAULT_TIMEOUT
from kubeplatform.lifecycle.right_cluster import unless_forgotten

Properties = dict[str, Any]


class BundleProvider(BaseProvider):
    @cached_property
    def _previews(self) -> dict[str, Mapping[str, Any]]:
        """What `check` was told of each bundle, for `diff`. A refresh calls `diff` with no `check`."""
        return {}

    @cached_property
    def _elsewhere(self) -> set[str]:
        """What the program declares. Bundles run side by side, so one must not prune what another takes."""
        return set()

    def check(self, _olds: Properties, news: Properties) -> CheckResult:
        self._elsewhere.update(news.pop(ELSEWHERE, "").split("\n"))
        preview = news.pop(PREVIEW, None)
        self._previews[news[RUN]] = preview or {}
        if preview and not _olds:
            spec, run = read_inputs(news)
            state = State.new(run["stack"], run["name"])
            with redacted(redactor(state, spec)):
                self._foretell(Plan(self.session, spec, state, preview=True), run, preview)
        return CheckResult(news, [])

    def diff(self, _id: str, _olds: Properties, _news: Properties) -> DiffResult:
        state = read_outputs(_olds)
        spec, run = read_inputs(_news)
        edited = spec.differs_from(state.spec)
        preview = self._previews.get(_news.get(RUN, ""))
        if preview is None:
            return DiffResult(changes=edited or state.drifted)
        with redacted(redactor(state, spec)):
            if witness := state.witness:
                with self.where_possible(preview.get("told", not preview)):
                    planning.verify_cluster(self.session, witness)
            plan = Plan(self.session, spec, state, self._elsewhere, preview=True)
            for key in plan.origins.keys() & state.records.keys():
                report_added(self.session, state.records[key])
            if not (edited or plan.steps or state.pending):
                return DiffResult(changes=False)
            if preview:
                self._foretell(plan, run, preview)
        # Left undecided, the engine compares the inputs itself, and then shows only what changed.
        if state.drifted:
            edited = spec.differs_from(as_found(self.session, state)) and not state.pending
        return DiffResult(changes=None if edited else True)

    def _foretell(self, plan: Plan, run: Mapping[str, Any], preview: Mapping[str, Any]) -> None:
        _ = plan.graph
        forecast = Forecast(plan, claimant_of(run), strict=preview["strict"])
        lines = "\n".join(forecast.lines())
        self.session.say(redactor(plan.state, plan.spec)(f'Bundle "{run["name"]}": {lines}'))
        for reason in forecast.unchecked.values():
            with self.where_possible(preview.get("told", False)):
                raise reason

    def create(self, props: Properties) -> CreateResult:
        spec, run = read_inputs(props)
        state = self._deploy(spec, State.new(run["stack"], run["name"]), run, "create_timeout")
        return CreateResult(state.claim, outputs(state))

    def update(self, _id: str, _olds: Properties, _news: Properties) -> UpdateResult:
        spec, run = read_inputs(_news)
        return UpdateResult(outputs(self._deploy(spec, read_outputs(_olds), run, "update_timeout")))

    def _deploy(self, spec: Spec, state: State, run: Mapping[str, Any], timeout: str) -> State:
        wait, seconds = run.get("wait", False), run.get(timeout, DEFAULT_TIMEOUT)
        with redacted(redactor(state, spec)):
            return deploy(
                self.session, spec, state, claimant_of(run), self._elsewhere, wait=wait, timeout=seconds
            )

    def read(self, id_: str, props: Properties) -> ReadResult:
        stored, state, session = read_outputs(props), None, self.stored_session
        if stored.witness is None:
            return ReadResult(id_, outputs(stored))
        with redacted(redactor(stored)), unless_forgotten(stored.witness.cluster, "The bundle", session.say):
            state = refresh(session, stored)
        if state is None:
            return ReadResult("", {})
        # Pulumi diffs old inputs against new, so drift is shown by passing it off as the old inputs.
        found = as_found(session, state)
        state = replace(state, drifted=found.differs_from(state.spec))
        return ReadResult(
            id_, outputs(state), spec_inputs(found) if state.drifted or stored.drifted else None
        )

    def delete(self, _id: str, _props: Properties) -> None:
        state, session = read_outputs(_props), self.stored_session
        if witness := state.witness:
            with redacted(redactor(state)), unless_forgotten(witness.cluster, "The bundle", session.say):
                destroy(session, state)
