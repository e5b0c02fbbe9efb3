"""The provider of `kp.Bundle`."""

from dataclasses import replace
from typing import Any

from pulumi.dynamic import CheckResult, ConfigureRequest, CreateResult, DiffResult, ReadResult, UpdateResult

from kubeplatform.dynamic.base import BaseProvider, Run, claimant_of, of_this_run, redacted
from kubeplatform.dynamic.bundle_properties import (
    ELSEWHERE,
    NAME,
    outputs,
    read_inputs,
    read_outputs,
    run_key,
    spec_inputs,
)
from kubeplatform.lifecycle import planning
from kubeplatform.lifecycle.bundle.deploying import deploy, destroy
from kubeplatform.lifecycle.bundle.plan import Plan
from kubeplatform.lifecycle.bundle.previewing import Forecast
from kubeplatform.lifecycle.bundle.refreshing import as_found, refresh
from kubeplatform.lifecycle.bundle.state import State, redactor
from kubeplatform.lifecycle.reading import report_added
from kubeplatform.lifecycle.records import DEFAULT_TIMEOUT
from kubeplatform.lifecycle.right_cluster import unless_forgotten
from kubeplatform.model.errors import PlatformError

Properties = dict[str, Any]


class BundleProvider(BaseProvider):
    def configure(self, req: ConfigureRequest) -> None:
        super().configure(req)
        self._elsewhere: set[str] = set()
        """What the program declares. Bundles run side by side, so one must not prune what another takes."""

    def check(self, _olds: Properties, news: Properties) -> CheckResult:
        self._elsewhere.update(news.pop(ELSEWHERE, "").split("\n"))
        run = self.take_run(run_key(news), news)
        if run["preview"] and not _olds:
            spec, state = read_inputs(news, run), State.new(run["stack"], news[NAME])
            with redacted(redactor(state, spec)):
                self._foretell(news[NAME], Plan(self.session, spec, state, preview=True), run)
        return CheckResult(news, [])

    def diff(self, _id: str, _olds: Properties, _news: Properties) -> DiffResult:
        state, run = read_outputs(_olds), self.run_of(run_key(_news))
        if run is None:
            return DiffResult(changes=state.drifted)
        spec, preview = read_inputs(_news, run), run["preview"]
        edited = spec.differs_from(state.spec)
        with redacted(redactor(state, spec)):
            if witness := state.witness:
                with self.where_possible(preview.get("told", not preview)):
                    planning.verify_cluster(self.session, witness)
            plan = Plan(self.session, spec, state, self._elsewhere, preview=True)
            plan.guard_what_stays()
            for key in plan.origins.keys() & state.records.keys():
                report_added(self.session, state.records[key])
            if not (edited or plan.steps or state.pending):
                return DiffResult(changes=False)
            if preview:
                self._foretell(_news[NAME], plan, run)
        # Left undecided, the engine compares the inputs itself, and then shows only what changed.
        if state.drifted:
            edited = spec.differs_from(as_found(self.session, state)) and not state.pending
        return DiffResult(changes=None if edited else True)

    def _foretell(self, name: str, plan: Plan, run: Run) -> None:
        _ = plan.graph
        forecast = Forecast(plan, claimant_of(run), strict=run["preview"]["strict"])
        lines = "\n".join(forecast.lines())
        self.session.say(redactor(plan.state, plan.spec)(f'Bundle "{name}": {lines}'))
        for reason in forecast.unchecked.values():
            with self.where_possible(run["preview"]["told"]):
                raise reason

    def create(self, props: Properties) -> CreateResult:
        state, outs = self._deploy(props, None, "create_timeout")
        return CreateResult(state.claim, outs)

    def update(self, _id: str, _olds: Properties, _news: Properties) -> UpdateResult:
        return UpdateResult(self._deploy(_news, read_outputs(_olds), "update_timeout")[1])

    def _deploy(self, inputs: Properties, state: State | None, timeout: str) -> tuple[State, Properties]:
        run = self.run_of(run_key(inputs))
        if run is None:
            raise PlatformError(f'Bundle "{inputs[NAME]}": Pulumi asked for a write that it had not checked')
        spec, state = read_inputs(inputs, run), state or State.new(run["stack"], inputs[NAME])
        wait, seconds = run.get("wait", False), run.get(timeout, DEFAULT_TIMEOUT)
        with redacted(redactor(state, spec)):
            state = deploy(
                self.session, spec, state, claimant_of(run), self._elsewhere, wait=wait, timeout=seconds
            )
        return state, of_this_run(outputs(state), run)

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
