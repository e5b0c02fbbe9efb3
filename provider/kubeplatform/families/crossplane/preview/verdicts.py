"""What a preview says when a pipeline cannot be run, or would delete what is protected."""

from collections.abc import Iterator

from kubeplatform.families.crossplane import rules
from kubeplatform.families.crossplane.definitions import configurations_may_add
from kubeplatform.families.crossplane.preview.forecast import Forecast
from kubeplatform.families.crossplane.preview.planner import Planner, reason_of
from kubeplatform.families.crossplane.preview.surroundings import NoAddress, is_offline
from kubeplatform.families.crossplane.selection import NoComposition
from kubeplatform.model.findings import Note, Problem
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.values import NotKnownYet

OFFLINE = "the cluster cannot be read, so everything is shown as new"
_PROTECTED = "protect_composed is set"


def is_pending(error: Exception) -> bool:
    """Whether the update itself will know what the preview does not, and so check again."""
    return isinstance(error, NotKnownYet) and str(error).endswith(str(NotKnownYet()))


def not_rendered(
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
        or is_pending(error)
        or (isinstance(error, NotKnownYet) and is_offline(inventory))
    ):
        if touched:
            yield Note(f"Not rendered, so its effect is unknown: {reason}")
    else:
        yield rules.RENDER_UNAVAILABLE.at((), f"not rendered, so its effect is unknown: {reason}")


def unverified() -> Problem:
    message = f"{_PROTECTED}, and this update cannot be shown to delete nothing; let it render, or unset that"
    return rules.COMPOSED_DELETION.at((), message)


def protection(forecast: Forecast) -> Iterator[Problem]:
    if forecast.removed:
        names = forecast.name(", ".join(forecast.removed))
        yield rules.COMPOSED_DELETION.at(
            (), f"would delete {names}, and {_PROTECTED}; unset that to go ahead"
        )
    elif forecast.hides_existing:
        yield unverified()
