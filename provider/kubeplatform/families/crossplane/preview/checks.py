"""The preview as checks: what is forecast becomes a note, and what would go wrong a problem."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from kubeplatform.families.crossplane import rules
from kubeplatform.families.crossplane.composites import Prospect, is_composite_resource, prospect_of
from kubeplatform.families.crossplane.definitions import Definition, configurations_may_add, find_definition
from kubeplatform.families.crossplane.preview.claims import CLAIM_SUFFIX, claimed
from kubeplatform.families.crossplane.preview.forecast import Forecast
from kubeplatform.families.crossplane.preview.planner import (
    CANNOT_RUN,
    Planner,
    is_changing_composition,
    reason_of,
)
from kubeplatform.families.crossplane.preview.surroundings import (
    NoAddress,
    PreviewSource,
    is_offline,
    read_live,
)
from kubeplatform.families.crossplane.selection import NoComposition, composition_name
from kubeplatform.model.findings import Note, Problem
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, NotKnownYet, dig, has_unknown
from kubeplatform.render.objects import RenderError, controller_of, meta, type_of
from kubeplatform.render.sources import address_of

_MOST_COMPOSITES_SHOWN = 20
_OFFLINE = "the cluster cannot be read, so everything is shown as new"
_PROTECTED = "protect_composed is set"


def preview_composite(subject: Subject, inventory: Inventory) -> Iterator[Problem | Note]:
    planner, prospect, touched = Planner(inventory, subject.options), None, True
    forecast = planner.forecast
    try:
        prospect = prospect_of(subject, inventory)
        if prospect is None:
            yield Note("Not rendered: no XRD defines its kind yet")
            return
        if prospect.faults:
            return
        planner.learn(subject, prospect.live)
        future, live, definition = _as_composite(prospect, inventory)
        if prospect.definition.is_claim and live is None:
            forecast.placeholders.add(CLAIM_SUFFIX)
        touched = planner.is_touched(future, live, definition)
        composition = planner.composite(future, live, definition)
    except CANNOT_RUN as error:
        yield from _not_rendered(error, planner, inventory, touched=touched)
        might_exist = prospect.live is not None if prospect else not is_offline(inventory)
        if subject.options.get("protect_composed") and touched and might_exist and not _is_pending(error):
            yield _unverified()
        return
    except RenderError as error:
        yield rules.RENDER_FAILED.at((), forecast.message(str(error)))
        return

    if is_offline(inventory):
        forecast.remarks.append(_OFFLINE)
    if forecast.added:
        forecast.remarks.append("this is one reconcile; a function may add more once these exist")
    if touched or not forecast.is_empty:
        summary = forecast.counts() or ("see below" if forecast.gaps else "no composed resource changes")
        yield Note("\n".join([f"Composition {composition}: {summary}", *forecast.lines()]))
    if subject.options.get("protect_composed"):
        yield from _protection(forecast)


def _as_composite(prospect: Prospect, inventory: Inventory) -> tuple[Manifest, Manifest | None, Definition]:
    if not prospect.definition.is_claim:
        return prospect.future, prospect.live, prospect.definition
    if has_unknown(prospect.future):
        raise NotKnownYet
    ref = dig(prospect.future, "spec", "resourceRef")
    bound = read_live(inventory, Ref(*type_of(ref), ref["name"])) if ref else None
    return (
        claimed(prospect.future, bound, prospect.definition),
        bound,
        Definition(prospect.definition.manifest),
    )


def _is_pending(error: Exception) -> bool:
    """Whether the update itself will know what the preview does not, and so check again."""
    return isinstance(error, NotKnownYet) and str(error).endswith(str(NotKnownYet()))


def _not_rendered(
    error: Exception, planner: Planner, inventory: Inventory, *, touched: bool
) -> Iterator[Problem | Note]:
    reason = planner.forecast.message(reason_of(error))
    if isinstance(error, NoComposition):
        is_awaited = error.problem.rule is rules.COMPOSITION_NOT_FOUND and configurations_may_add(inventory)
        yield (
            Note("Not rendered: its Composition may come with a Configuration")
            if is_awaited
            else error.problem
        )
    elif (
        isinstance(error, NoAddress)
        or _is_pending(error)
        or (isinstance(error, NotKnownYet) and is_offline(inventory))
    ):
        if touched:
            yield Note(f"Not rendered, so its effect is unknown: {reason}")
    else:
        yield rules.RENDER_UNAVAILABLE.at((), f"not rendered, so its effect is unknown: {reason}")


def _unverified() -> Problem:
    message = f"{_PROTECTED}, and this update cannot be shown to delete nothing; let it render, or unset that"
    return rules.COMPOSED_DELETION.at((), message)


def _protection(forecast: Forecast) -> Iterator[Problem]:
    if forecast.removed:
        names = forecast.name(", ".join(forecast.removed))
        yield rules.COMPOSED_DELETION.at(
            (), f"would delete {names}, and {_PROTECTED}; unset that to go ahead"
        )
    elif forecast.hides_existing:
        yield _unverified()


def preview_composition(subject: Subject, inventory: Inventory) -> Iterator[Problem | Note]:
    """What a changed Composition does to the live composites that use it, whoever declared them."""
    composes = type_of(subject.manifest["spec"]["compositeTypeRef"])
    try:
        if is_offline(inventory) or not is_changing_composition(subject.manifest, inventory):
            return
        definition = find_definition(inventory, *composes)
        lives = inventory.live(*composes)
    except NotKnownYet as error:
        yield from _unknown_effect(subject, error, "the composites that use it", reason_of(error))
        return
    if definition is not None:
        name = meta(subject.manifest, "name")
        users = [live for live in lives if composition_name(live, definition) == name]
        yield from _effect_on(users, definition, subject, inventory)


def _effect_on(
    users: Sequence[Manifest], definition: Definition, composition: Subject, inventory: Inventory
) -> Iterator[Problem | Note]:
    forecasts: dict[Ref, Forecast] = {}
    unrendered: dict[str, list[tuple[Ref, Exception]]] = defaultdict(list)
    for live in users:
        ref, planner = address_of(live), Planner(inventory, composition.options)
        standing_for = _composite_resource_for(live, inventory)
        # A Composite shows its own forecast, but it is the Composition's write that has to be held back.
        protect = any(each.options.get("protect_composed") for each in (composition, standing_for) if each)
        if standing_for and not protect:
            continue
        if standing_for:
            planner.learn(standing_for, None)
        try:
            planner.composite(_future_of(live, definition, planner, inventory), live, definition)
        except CANNOT_RUN as error:
            unrendered[planner.forecast.message(reason_of(error))].append((ref, error))
            if protect and not _is_pending(error):
                yield _unverified()
        except RenderError as error:
            if not standing_for:
                yield rules.RENDER_FAILED.at((), planner.forecast.message(f"for {ref}: {error}"))
        else:
            yield from _protection(planner.forecast) if protect else ()
            if not standing_for:
                forecasts[ref] = planner.forecast
    for reason, ((ref, cause), *others) in unrendered.items():
        yield from _unknown_effect(
            composition, cause, f"{ref} and {len(others)} more" if others else str(ref), reason
        )
    if forecasts:
        yield Note("\n".join(_effects(forecasts)))


def _unknown_effect(
    composition: Subject, cause: Exception, whom: str, reason: str
) -> Iterator[Problem | Note]:
    if isinstance(cause, NoAddress) or _is_pending(cause):
        yield Note(f"Not rendered, so its effect on {whom} is unknown: {reason}")
    else:
        yield rules.RENDER_UNAVAILABLE.at((), f"not rendered, so its effect on {whom} is unknown: {reason}")
    if composition.options.get("protect_composed") and not _is_pending(cause):
        yield _unverified()


def _declared(live: Manifest, inventory: Inventory) -> Subject | None:
    return inventory.find_declared(*type_of(live), meta(live, "name"), meta(live, "namespace"))


def _composite_resource_for(live: Manifest, inventory: Inventory) -> Subject | None:
    """The `Composite` of this program that stands for a composite: itself, its claim, or an ancestor."""
    seen: set[Ref] = set()
    while address_of(live) not in seen:
        seen.add(address_of(live))
        claim, parent = dig(live, "spec", "claimRef"), controller_of(live)
        for each in (live, {**claim, "metadata": claim}) if isinstance(claim, dict) else (live,):
            if is_composite_resource(declared := _declared(each, inventory)):
                return declared
        if parent:
            with suppress(NotKnownYet):
                ref = Ref(*type_of(parent), parent["name"], meta(live, "namespace"))
                live = read_live(inventory, ref) or read_live(inventory, replace(ref, namespace="")) or live
    return None


def _future_of(live: Manifest, definition: Definition, planner: Planner, inventory: Inventory) -> Manifest:
    declared = _declared(live, inventory)
    if declared is not None:
        planner.learn(declared, live)
    elif controller_of(live) is None:
        planner.forecast.masker.learn_earlier(live, ())
    # A Composite's own forecast has its new spec. But the Composition is written first, and meets the old.
    prospect = prospect_of(declared, inventory) if declared and not is_composite_resource(declared) else None
    return prospect.future if prospect else definition.with_defaults(live)


def _effects(forecasts: dict[Ref, Forecast]) -> Iterator[str]:
    affected = [(ref, forecast) for ref, forecast in forecasts.items() if not forecast.is_empty]
    affected.sort(key=lambda pair: not pair[1].removed)
    yield f"Composites outside this preview that use it: {len(forecasts)}, with {len(affected)} affected"
    for ref, forecast in affected[:_MOST_COMPOSITES_SHOWN]:
        yield f"{ref}: {forecast.counts() or 'see below'}"
        yield from forecast.lines()
    if rest := affected[_MOST_COMPOSITES_SHOWN:]:
        yield f"and {len(rest)} more, with {sum(len(forecast.removed) for _, forecast in rest)} to remove"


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
        yield from _not_rendered(error, planner, inventory, touched=True)
    except RenderError as error:
        yield rules.RENDER_FAILED.at((), planner.forecast.message(str(error)))
    else:
        forecast = planner.forecast
        if is_offline(inventory):
            forecast.remarks.append(_OFFLINE)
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
