"""From a RenderRequest to its RenderResponse."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from kubeplatform.model.values import Manifest
from kubeplatform.render import composite, operation
from kubeplatform.render.functions import Functions
from kubeplatform.render.messages import RenderResponse, fill, plain
from kubeplatform.render.objects import Event, RenderError
from kubeplatform.render.pipeline import Pipeline
from kubeplatform.render.sources import MemorySource, as_credentials


def render(request: Any, timeout: float) -> tuple[Any, str]:
    """The response, and the error if a fatal result left it partial. Other failures raise."""
    response = RenderResponse(meta={})
    chosen = request.WhichOneof("input")
    if chosen is None:
        raise RenderError(f"render request must set exactly one of: {', '.join(_RENDERERS)}")
    noun, renderer = _RENDERERS[chosen]
    output = getattr(response, chosen)
    output.SetInParent()
    try:
        fatal = renderer(getattr(request, chosen), output, timeout)
    except RenderError as error:
        raise RenderError(f"cannot render {noun}: {error}") from error
    return response, fatal and f"cannot render {noun}: {fatal}"


def _composite(given: Any, output: Any, timeout: float) -> str:
    xr, observed = plain(given.composite_resource), list(map(plain, given.observed_resources))
    has_definition = given.HasField("composite_resource_definition")
    legacy = composite.legacy_by(plain(given.composite_resource_definition) if has_definition else None, xr)
    xr = composite.as_stored(xr, observed, legacy)
    with _functions(given, timeout) as functions:
        pipeline = Pipeline(functions, _source(given, [xr, *observed]))
        outcome = composite.reconcile(xr, plain(given.composition), pipeline, legacy=legacy)
    fill(output.composite_resource, outcome.composite)
    _extend(output.composed_resources, outcome.resources.values())
    _extend(output.deleted_resources, outcome.deleted.values())
    _report(output, outcome.events, pipeline)
    return outcome.fatal


def _operation(given: Any, output: Any, timeout: float) -> str:
    stored = operation.as_stored(plain(given.operation))
    with _functions(given, timeout) as functions:
        pipeline = Pipeline(functions, _source(given, [stored]))
        outcome = operation.operate(stored, pipeline)
    if outcome.operation is not None:
        fill(output.operation, outcome.operation)
    _extend(output.applied_resources, outcome.resources.values())
    _report(output, outcome.events, pipeline)
    return outcome.fatal


def _cron_operation(given: Any, output: Any, _timeout: float) -> str:
    seconds = given.scheduled_time.seconds if given.HasField("scheduled_time") else int(time.time())
    fill(output.operation, operation.scheduled_operation(plain(given.cron_operation), seconds))
    return ""


def _watch_operation(given: Any, output: Any, _timeout: float) -> str:
    fill(
        output.operation,
        operation.watch_operation(plain(given.watch_operation), plain(given.watched_resource)),
    )
    return ""


_RENDERERS = {
    "composite": ("composite resource", _composite),
    "operation": ("operation", _operation),
    "cron_operation": ("cron operation", _cron_operation),
    "watch_operation": ("watch operation", _watch_operation),
}


def _functions(given: Any, timeout: float) -> Functions:
    # Of two functions with one name, the first wins.
    return Functions({each.name: each.address for each in reversed(given.functions)}, timeout)


def _source(given: Any, own: Sequence[Manifest]) -> MemorySource:
    credentials = (as_credentials(plain(each)) for each in given.credentials)
    objects = [*own, *map(plain, given.required_resources), *credentials]
    return MemorySource(objects, list(map(plain, given.required_schemas)))


def _extend(structs: Any, values: Iterable[Manifest]) -> None:
    for value in values:
        fill(structs.add(), value)


def _report(output: Any, events: Iterable[Event], pipeline: Pipeline) -> None:
    for event in events:
        output.events.add(**asdict(event))
    _extend(output.required_resources, pipeline.resource_selectors)
    _extend(output.required_schemas, pipeline.schema_selectors)
