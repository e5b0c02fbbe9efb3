"""One run of an Operation, and the Operations that a CronOperation or WatchOperation starts."""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime

from kubeplatform.model.ref import describe
from kubeplatform.model.values import Manifest, dig, with_metadata
from kubeplatform.render import messages
from kubeplatform.render.objects import (
    CONDITIONED,
    OBJECT,
    PIPELINE,
    REFERENCE,
    Event,
    RenderError,
    condition,
    condition_of,
    marked,
    meta,
    quoted,
    require_shape,
    type_of,
    type_text,
    with_controller,
    with_field,
)
from kubeplatform.render.pipeline import Pipeline, fatal_error, result_event, results_before_fatal, step_name

API_VERSION = "ops.crossplane.io/v1alpha1"

_DEFAULT_RETRY_LIMIT = 5
_WATCHED = "ops.crossplane.io/watched-resource"
_OPERATION = {
    **OBJECT,
    "spec": {"pipeline": PIPELINE, "retryLimit": int},
    "status": {
        **CONDITIONED,
        "failures": int,
        "pipeline": [{"step": str}],
        "appliedResourceRefs": [REFERENCE],
    },
}


@dataclass
class Operated:
    operation: Manifest | None = None
    """None if it had finished already, or is being deleted."""
    resources: dict[str, Manifest] = field(default_factory=dict)
    """What it applies, by the pipeline's keys."""
    events: list[Event] = field(default_factory=list)
    fatal: str = ""


def as_stored(operation: Manifest) -> Manifest:
    require_shape(operation, _OPERATION, describe(operation))
    return with_metadata({**operation, "apiVersion": API_VERSION, "kind": "Operation"}, resourceVersion="999")


def operate(operation: Manifest, pipeline: Pipeline) -> Operated:
    """Run an Operation that `as_stored` has prepared."""
    finished = condition_of(operation, "Succeeded").get("status") in ("True", "False")
    if finished or meta(operation, "deletionTimestamp"):
        return Operated()
    synced = condition("Synced", "True", "ReconcileSuccess")
    failures, limit = dig(operation, "status", "failures") or 0, dig(operation, "spec", "retryLimit")
    limit = _DEFAULT_RETRY_LIMIT if limit is None else limit
    if failures >= limit:
        failed = condition("Succeeded", "False", "PipelineError", f"failure limit of {limit} reached")
        return Operated(marked(operation, synced, failed))

    operation = marked(
        operation,
        condition("Succeeded", "Unknown", "PipelineRunning"),
        condition("ValidPipeline", "True", "ValidPipeline"),
    )
    events: list[Event] = []
    for step in dig(operation, "spec", "pipeline") or ():
        credentials = pipeline.credentials(step, "operation")
        try:
            response = pipeline.run(step, credentials)
        except RenderError as error:
            raise type(error)(f"failed to invoke pipeline step {quoted(step_name(step))}: {error}") from error
        events += (result_event(step, result, "RunPipelineStep") for result in results_before_fatal(response))
        if fatal := fatal_error(step, response):
            operation = with_field(operation, ("status", "failures"), failures + 1)
            operation = marked(operation, condition("Synced", "False", "ReconcileError", fatal))
            return Operated(operation, {}, [*events, Event("Warning", "FunctionInvocation", fatal)], fatal)
        if response.HasField("output"):
            operation = _with_output(operation, step_name(step), messages.plain(response.output))

    resources = {key: messages.plain(each.resource) for key, each in pipeline.desired_resources().items()}
    for key, resource in resources.items():
        require_shape(resource, OBJECT, f"desired resource {quoted(key)}")
        operation = _with_applied(operation, resource)
    succeeded = condition("Succeeded", "True", "PipelineSuccess")
    return Operated(marked(operation, synced, succeeded), resources, events)


def _with_output(operation: Manifest, step: str, output: Manifest) -> Manifest:
    outputs = {each.get("step"): each for each in dig(operation, "status", "pipeline") or ()}
    outputs[step] = {"step": step, "output": output}
    return with_field(operation, ("status", "pipeline"), list(outputs.values()))


def _with_applied(operation: Manifest, resource: Manifest) -> Manifest:
    refs, ref = dig(operation, "status", "appliedResourceRefs") or [], _reference(resource)
    if ref in refs:
        return operation
    order = ("apiVersion", "kind", "namespace", "name")
    refs = sorted([*refs, ref], key=lambda each: "".join(each.get(part) or "" for part in order))
    return with_field(operation, ("status", "appliedResourceRefs"), refs)


def _reference(resource: Manifest) -> Manifest:
    (api_version, kind), namespace = type_of(resource), meta(resource, "namespace")
    ref = {"apiVersion": api_version, "kind": kind, "name": meta(resource, "name")}
    return {**ref, "namespace": namespace} if namespace else ref


def template_of(parent: Manifest) -> Manifest:
    """The metadata and spec of a CronOperation's or WatchOperation's Operations."""
    require_shape(parent, {**OBJECT, "spec": {"operationTemplate": _OPERATION}}, describe(parent))
    return {part: dig(parent, "spec", "operationTemplate", part) or {} for part in ("metadata", "spec")}


def scheduled_operation(cron: Manifest, unix_seconds: int) -> Manifest:
    return _started_by(cron, "CronOperation", str(unix_seconds))


def watch_operation(watch: Manifest, watched: Manifest) -> Manifest:
    require_shape(watched, OBJECT, describe(watched))
    identity = [
        type_text(watched),
        *(meta(watched, f) for f in ("namespace", "name", "uid", "resourceVersion")),
    ]
    if deleted := meta(watched, "deletionTimestamp"):
        try:
            identity.append(datetime.fromisoformat(deleted).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
        except ValueError:
            raise RenderError(f"{describe(watched)}: metadata.deletionTimestamp is not a time") from None
    suffix = hashlib.sha256("/".join(identity).encode()).hexdigest()[:7]
    described = {**_reference(watched), "resourceVersion": meta(watched, "resourceVersion")}
    annotations = {f"{_WATCHED}-{part.lower()}": value for part, value in described.items()}
    operation = with_metadata(_started_by(watch, "WatchOperation", suffix), annotations=annotations)
    return requiring_watched(operation, watched)


def requiring_watched(operation: Manifest, watched: Manifest) -> Manifest:
    """An Operation whose every step is handed the watched resource."""
    path, selector = (
        ("requirements", "requiredResources"),
        {"requirementName": _WATCHED, **_reference(watched)},
    )
    steps = dig(operation, "spec", "pipeline") or ()
    steps = [with_field(step, path, [*(dig(step, *path) or ()), selector]) for step in steps]
    return with_field(operation, ("spec", "pipeline"), steps)


def _started_by(parent: Manifest, kind: str, suffix: str) -> Manifest:
    template, name = template_of(parent), meta(parent, "name")
    operation = with_metadata(
        {**template, "status": {}},
        name=f"{name}-{suffix}",
        labels={f"ops.crossplane.io/{kind.lower()}": name},
    )
    return with_controller(operation, {**parent, "apiVersion": API_VERSION, "kind": kind})
