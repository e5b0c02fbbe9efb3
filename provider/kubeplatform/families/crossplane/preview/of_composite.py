"""The preview of a `Composite`: what its pipeline will remove, change and add."""

from collections.abc import Iterator, Sequence

from kubeplatform.families.crossplane import rules
from kubeplatform.families.crossplane.claims import CLAIM_SUFFIX, bound_composite, claimed
from kubeplatform.families.crossplane.composites import Prospect, prospect_of
from kubeplatform.families.crossplane.definitions import Definition
from kubeplatform.families.crossplane.preview.planner import CANNOT_RUN, Planner
from kubeplatform.families.crossplane.preview.surroundings import is_offline, read_live
from kubeplatform.families.crossplane.preview.verdicts import (
    OFFLINE,
    is_pending,
    not_rendered,
    protection,
    unverified,
)
from kubeplatform.model.findings import Note, Problem
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import Manifest, NotKnownYet, has_unknown
from kubeplatform.render.objects import RenderError, meta


def preview_composite(subject: Subject, inventory: Inventory) -> Sequence[Problem | Note]:
    """Remembered, since the preview of a Composition asks for it too."""
    return inventory.memo(("crossplane preview", subject), lambda: list(_preview(subject, inventory)))


def _preview(subject: Subject, inventory: Inventory) -> Iterator[Problem | Note]:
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
        if live is not None:
            forecast.masker.add_public(meta(live, "name"))
        elif prospect.definition.is_claim:
            forecast.placeholders.add(CLAIM_SUFFIX)
        touched = planner.is_touched(future, live, definition)
        composition = planner.composite(future, live, definition)
    except CANNOT_RUN as error:
        yield from not_rendered(error, planner, inventory, touched=touched)
        might_exist = prospect.live is not None if prospect else not is_offline(inventory)
        if subject.options.get("protect_composed") and touched and might_exist and not is_pending(error):
            yield unverified()
        return
    except RenderError as error:
        yield rules.RENDER_FAILED.at((), forecast.message(str(error)))
        return

    if is_offline(inventory):
        forecast.remarks.append(OFFLINE)
    if forecast.added:
        forecast.remarks.append("this is one reconcile; a function may add more once these exist")
    if touched or not forecast.is_empty:
        summary = forecast.counts() or ("see below" if forecast.gaps else "no composed resource changes")
        yield Note("\n".join([f"Composition {composition}: {summary}", *forecast.lines()]))
    if subject.options.get("protect_composed"):
        yield from protection(forecast)


def _as_composite(prospect: Prospect, inventory: Inventory) -> tuple[Manifest, Manifest | None, Definition]:
    if not prospect.definition.is_claim:
        return prospect.future, prospect.live, prospect.definition
    if has_unknown(prospect.future):
        raise NotKnownYet
    ref, definition = bound_composite(prospect.future), Definition(prospect.definition.manifest)
    bound = read_live(inventory, ref) if ref else None
    return claimed(prospect.future, prospect.live, bound, definition), bound, definition
