"""Runs the steps of a pipeline, and answers what each function asks for."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError

from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig
from kubeplatform.render import messages
from kubeplatform.render.objects import Event, Inconclusive, RenderError, meta, quoted
from kubeplatform.render.sources import Source, find_schema, secret_data

_MOST_ITERATIONS = 5


class Caller(Protocol):
    def call(self, name: str, request: Any) -> Any:
        """From a RunFunctionRequest, the named function's RunFunctionResponse."""


@dataclass(frozen=True)
class _Answers:
    """What a call is given, by requirement name. None is an object or schema that was not found."""

    resources: dict[str, list[Manifest] | None] = field(default_factory=dict)
    extra_resources: dict[str, list[Manifest] | None] = field(default_factory=dict)
    schemas: dict[str, Manifest | None] = field(default_factory=dict)


class Pipeline:
    """One pass through a pipeline. Each step's last response replaces the desired state and context."""

    def __init__(self, functions: Caller, source: Source, context: Manifest | None = None) -> None:
        self.source = source
        self.desired: Any = messages.State()
        self.context: Manifest | None = context or {}
        self.resource_selectors: list[Manifest] = []
        self.schema_selectors: list[Manifest] = []
        self._functions = functions

    def credentials(self, step: Manifest, owner: str) -> dict[str, dict[str, bytes]]:
        found = {}
        for credential in step.get("credentials") or ():
            name, secret_ref = credential.get("name") or "", credential.get("secretRef")
            if credential.get("source") != "Secret" or secret_ref is None:
                continue
            ref = Ref("v1", "Secret", secret_ref.get("name") or "", secret_ref.get("namespace") or "")
            if (secret := self.source.get(ref)) is None:
                raise Inconclusive(
                    f"cannot get {owner} pipeline step {quoted(step_name(step))} credential {quoted(name)} "
                    f"from Secret: Secret {quoted(ref.name)} not found in namespace {quoted(ref.namespace)}"
                )
            found[name] = secret_data(secret)
        return found

    def run(
        self, step: Manifest, credentials: Mapping[str, Mapping[str, bytes]], observed: Any = None
    ) -> Any:
        """Call a step's function until its requirements settle, and return its last response."""
        try:
            request = messages.RunFunctionRequest(observed=observed, desired=self.desired)
        except DecodeError:
            raise Inconclusive("an observed object is nested more than 30 levels deep") from None
        if step.get("input") is not None:
            messages.fill(request.input, step["input"])
        for name, data in credentials.items():
            request.credentials[name].credential_data.SetInParent()
            request.credentials[name].credential_data.data.update(data)
        bootstrap = self._bootstrap(step.get("requirements") or {})
        self._give(request, bootstrap)
        request.meta.tag = hashlib.sha256(request.SerializeToString(deterministic=True)).hexdigest()
        request.meta.capabilities.extend(messages.CAPABILITIES)

        response = self._settle(dig(step, "functionRef", "name") or "", request, bootstrap)
        self.desired = _optional(response, "desired")
        return response

    def desired_resources(self) -> dict[str, Any]:
        return dict(sorted(self.desired.resources.items())) if self.desired is not None else {}

    def _settle(self, function: str, request: Any, bootstrap: _Answers) -> Any:
        previous = None
        for iteration in range(_MOST_ITERATIONS + 1):
            response = self._functions.call(function, request)
            self.context = messages.plain(response.context) if response.HasField("context") else None
            requirements = _optional(response, "requirements")
            if fatal_message(response) is not None or requirements == previous:
                return response
            asked = response.requirements
            answers = _Answers(
                extra_resources={name: self._fetch(each) for name, each in asked.extra_resources.items()},
                resources=bootstrap.resources
                | {name: self._fetch(each) for name, each in asked.resources.items()},
                schemas=bootstrap.schemas
                | {name: self._schema(each) for name, each in asked.schemas.items()},
            )
            if iteration == 0 and answers == bootstrap:
                return response
            previous = requirements
            self._give(request, answers)
        raise RenderError(
            f"requirements didn't stabilize after the maximum number of iterations ({_MOST_ITERATIONS})"
        )

    def _bootstrap(self, requirements: Manifest) -> _Answers:
        answers = _Answers()
        for wanted in requirements.get("requiredResources") or ():
            selector = messages.ResourceSelector(
                api_version=wanted.get("apiVersion"),
                kind=wanted.get("kind"),
                namespace=wanted.get("namespace"),
            )
            if wanted.get("name") is not None:
                selector.match_name = wanted["name"]
            elif (labels := wanted.get("matchLabels")) is not None:
                selector.match_labels.SetInParent()
                selector.match_labels.labels.update({key: value or "" for key, value in labels.items()})
            answers.resources[wanted.get("requirementName") or ""] = self._fetch(selector)
        for wanted in requirements.get("requiredSchemas") or ():
            selector = messages.SchemaSelector(api_version=wanted.get("apiVersion"), kind=wanted.get("kind"))
            answers.schemas[wanted.get("requirementName") or ""] = self._schema(selector)
        return answers

    def _fetch(self, selector: Any) -> list[Manifest] | None:
        self.resource_selectors.append(MessageToDict(selector))
        api_version, kind, namespace = selector.api_version, selector.kind, selector.namespace
        if selector.HasField("match_name"):
            found = self.source.get(Ref(api_version, kind, selector.match_name, namespace))
            return None if found is None else [found]
        selected = self.source.select(api_version, kind, namespace, dict(selector.match_labels.labels))
        return sorted(selected, key=lambda each: f"{meta(each, 'namespace')}/{meta(each, 'name')}")

    def _schema(self, selector: Any) -> Manifest | None:
        self.schema_selectors.append(MessageToDict(selector))
        return find_schema(self.source, selector.api_version, selector.kind)

    def _give(self, request: Any, answers: _Answers) -> None:
        for name in ("context", "required_resources", "extra_resources", "required_schemas"):
            request.ClearField(name)
        if self.context is not None:
            messages.fill(request.context, self.context)
        for target, given in (
            (request.required_resources, answers.resources),
            (request.extra_resources, answers.extra_resources),
        ):
            for name, manifests in given.items():
                items = target.get_or_create(name).items
                for manifest in manifests or ():
                    messages.fill(items.add().resource, manifest)
        for name, schema in answers.schemas.items():
            entry = request.required_schemas.get_or_create(name)
            if schema is not None:
                messages.fill(entry.openapi_v3, schema)


def _optional(message: Any, name: str) -> Any:
    return getattr(message, name) if message.HasField(name) else None


def step_name(step: Manifest) -> str:
    return step.get("step") or ""


def fatal_message(response: Any) -> str | None:
    return next((each.message for each in response.results if each.severity == messages.SEVERITY_FATAL), None)


def fatal_error(step: Manifest, response: Any) -> str:
    """Empty unless the step's response holds a fatal result."""
    message = fatal_message(response)
    prefix = f"pipeline step {quoted(step_name(step))} returned a fatal result: "
    return "" if message is None else prefix + message


def results_before_fatal(response: Any) -> list[Any]:
    severities = [*(result.severity for result in response.results), messages.SEVERITY_FATAL]
    return list(response.results[: severities.index(messages.SEVERITY_FATAL)])


def result_event(step: Manifest, result: Any, reason: str) -> Event:
    source = f"Pipeline step {quoted(step_name(step))}"
    if result.severity == messages.SEVERITY_NORMAL:
        return Event("Normal", reason, f"{source}: {result.message}")
    if result.severity != messages.SEVERITY_WARNING:
        source += " returned a result of unknown severity (assuming warning)"
    return Event("Warning", reason, f"{source}: {result.message}")
