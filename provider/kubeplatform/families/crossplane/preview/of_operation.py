"""The preview of an Operation, or of one run of a CronOperation or WatchOperation."""

from collections.abc import Iterator

from kubeplatform.families.crossplane import rules
from kubeplatform.families.crossplane.preview.planner import CANNOT_RUN, Planner
from kubeplatform.families.crossplane.preview.surroundings import PreviewSource, is_offline, read_live
from kubeplatform.families.crossplane.preview.verdicts import OFFLINE, not_rendered
from kubeplatform.model.findings import Note, Problem
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import Manifest, NotKnownYet, dig, has_unknown
from kubeplatform.render.objects import RenderError, type_of
from kubeplatform.render.sources import address_of


def preview_operation(subject: Subject, inventory: Inventory) -> Iterator[Problem | Note]:
    """What one run would apply. Nothing is called for one that is unchanged, and so will not run anew."""
    manifest, planner = subject.manifest, Planner(inventory, subject.options)
    # Without a cluster this may be `kubeplatform check`, which calls nothing.
    if is_offline(inventory) and "stack_functions" not in subject.options:
        return
    try:
        live = None if is_offline(inventory) else read_live(inventory, address_of(manifest))
        if live is not None and not has_unknown(manifest["spec"]) and _run_by(live) == _run_by(manifest):
            return
        planner.learn(subject, None)
        if (operation := _operation_of(manifest, planner, inventory)) is None:
            yield Note("Not rendered: nothing that it watches exists yet")
            return
        planner.operation(operation)
    except CANNOT_RUN as error:
        yield from not_rendered(error, planner, inventory, touched=True)
    except RenderError as error:
        yield rules.RENDER_FAILED.at((), planner.forecast.message(str(error)))
    else:
        forecast = planner.forecast
        if is_offline(inventory):
            forecast.remarks.append(OFFLINE)
        run = "Its run" if manifest["kind"] == "Operation" else "A run now"
        yield Note(
            "\n".join([f"{run}: {forecast.counts() or 'nothing to add or change'}", *forecast.lines()])
        )


def _run_by(manifest: Manifest) -> object:
    spec = dig(manifest, "spec", "operationTemplate", "spec") or manifest["spec"]
    limit = spec.get("retryLimit") if manifest["kind"] == "Operation" else None
    return spec["pipeline"], limit, manifest["spec"].get("watch")


def _operation_of(manifest: Manifest, planner: Planner, inventory: Inventory) -> Manifest | None:
    if has_unknown(manifest):
        raise NotKnownYet
    if manifest["kind"] == "Operation":
        return manifest
    from kubeplatform.render.operation import scheduled_operation, watch_operation

    if manifest["kind"] == "CronOperation":
        return scheduled_operation(manifest, int(inventory.now.timestamp()))
    watch, source = manifest["spec"]["watch"], PreviewSource(inventory, planner.forecast)
    watched = source.select(*type_of(watch), watch.get("namespace") or "", watch.get("matchLabels") or {})
    if (first := min(watched, key=lambda each: address_of(each).key, default=None)) is None:
        return None
    planner.forecast.remarks.append(f"shown for {address_of(first)}; it runs for each object that it watches")
    return watch_operation(manifest, first)
