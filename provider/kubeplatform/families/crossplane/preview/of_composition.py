"""The preview of a changed Composition: its effect on the live composites that use it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from kubeplatform.families.crossplane import rules
from kubeplatform.families.crossplane.composites import is_composite_resource, prospect_of
from kubeplatform.families.crossplane.definitions import Definition, find_definition
from kubeplatform.families.crossplane.preview.forecast import Forecast
from kubeplatform.families.crossplane.preview.of_composite import preview_composite
from kubeplatform.families.crossplane.preview.planner import (
    CANNOT_RUN,
    Planner,
    is_changing_composition,
    reason_of,
)
from kubeplatform.families.crossplane.preview.surroundings import NoAddress, is_offline, read_live
from kubeplatform.families.crossplane.preview.verdicts import is_pending, protection, unverified
from kubeplatform.families.crossplane.selection import composition_name
from kubeplatform.model.findings import Note, Problem
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, NotKnownYet, dig
from kubeplatform.render.objects import RenderError, controller_of, meta, type_of
from kubeplatform.render.sources import address_of

_MOST_COMPOSITES_SHOWN = 20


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
        # One that cannot be rendered says nothing if only a composite nested in it is changing.
        is_shown = bool(standing_for and preview_composite(standing_for, inventory))
        # A Composite shows its own forecast, but it is the Composition's write that has to be held back.
        protect = any(each.options.get("protect_composed") for each in (composition, standing_for) if each)
        if is_shown and not protect:
            continue
        if standing_for:
            planner.learn(standing_for, None)
        try:
            planner.composite(_future_of(live, definition, planner, inventory), live, definition)
        except CANNOT_RUN as error:
            unrendered[planner.forecast.message(reason_of(error))].append((ref, error))
            if protect and not is_pending(error):
                yield unverified()
        except RenderError as error:
            if not is_shown:
                yield rules.RENDER_FAILED.at((), planner.forecast.message(f"for {ref}: {error}"))
        else:
            yield from protection(planner.forecast) if protect else ()
            if not is_shown:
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
    if isinstance(cause, NoAddress) or is_pending(cause):
        yield Note(f"Not rendered, so its effect on {whom} is unknown: {reason}")
    else:
        yield rules.RENDER_UNAVAILABLE.at((), f"not rendered, so its effect on {whom} is unknown: {reason}")
    if composition.options.get("protect_composed") and not is_pending(cause):
        yield unverified()


def _declared(live: Manifest, inventory: Inventory) -> Subject | None:
    return inventory.find_declared(*type_of(live), meta(live, "name"), meta(live, "namespace"))


def _declared_claim(live: Manifest, inventory: Inventory) -> Subject | None:
    claim = dig(live, "spec", "claimRef")
    return _declared({**claim, "metadata": claim}, inventory) if isinstance(claim, dict) else None


def _composite_resource_for(live: Manifest, inventory: Inventory) -> Subject | None:
    """The `Composite` of this program that stands for a composite: itself, its claim, or an ancestor."""
    seen: set[Ref] = set()
    while address_of(live) not in seen:
        seen.add(address_of(live))
        for declared in (_declared(live, inventory), _declared_claim(live, inventory)):
            if is_composite_resource(declared):
                return declared
        if parent := controller_of(live):
            with suppress(NotKnownYet):
                ref = Ref(*type_of(parent), parent["name"], meta(live, "namespace"))
                live = read_live(inventory, ref) or read_live(inventory, replace(ref, namespace="")) or live
    return None


def _future_of(live: Manifest, definition: Definition, planner: Planner, inventory: Inventory) -> Manifest:
    declared = _declared(live, inventory)
    # A composite has its claim's spec, and so has that claim's secrets at the same paths.
    if source := declared or _declared_claim(live, inventory):
        planner.learn(source, live)
    elif controller_of(live) is None:
        planner.forecast.masker.learn_earlier(live, ())
    # A Composite's own forecast has its new spec. But the Composition is written first, and meets the old.
    prospect = prospect_of(declared, inventory) if declared and not is_composite_resource(declared) else None
    return prospect.future if prospect else definition.with_defaults(live)


def _effects(forecasts: dict[Ref, Forecast]) -> Iterator[str]:
    affected = [(ref, forecast) for ref, forecast in forecasts.items() if not forecast.is_empty]
    affected.sort(key=lambda pair: not pair[1].removed)
    yield f"Other composites that use it: {len(forecasts)}, with {len(affected)} affected"
    for ref, forecast in affected[:_MOST_COMPOSITES_SHOWN]:
        yield f"{ref}: {forecast.counts() or 'see below'}"
        yield from forecast.lines()
    if rest := affected[_MOST_COMPOSITES_SHOWN:]:
        yield f"and {len(rest)} more, with {sum(len(forecast.removed) for _, forecast in rest)} to remove"
