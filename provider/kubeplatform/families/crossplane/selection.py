"""Which Composition, at which revision, Crossplane would run for a composite."""

from collections import defaultdict
from collections.abc import Sequence

from kubeplatform.families.crossplane import rules
from kubeplatform.families.crossplane.definitions import COMPOSITIONS, REVISIONS, Definition
from kubeplatform.model.findings import Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.values import Manifest, NotKnownYet, dig
from kubeplatform.render.composed import machinery
from kubeplatform.render.objects import label, meta
from kubeplatform.render.sources import has_labels


class NoComposition(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


def composition_name(composite: Manifest, definition: Definition) -> str | None:
    """The Composition that is settled without searching, if one is."""
    unselected = definition.own(composite, "compositionSelector") is None
    name: str | None = (
        definition.spec("enforcedCompositionRef", "name")
        or definition.own(composite, "compositionRef", "name")
        or (definition.spec("defaultCompositionRef", "name") if unselected else None)
    )
    return name


def select_composition(composite: Manifest, definition: Definition, inventory: Inventory) -> Manifest:
    """From the program first, else the cluster."""

    def refuse(rule: Rule, field: str, message: str) -> NoComposition:
        return NoComposition(rule.at((*machinery(definition.legacy), field), message))

    kind = definition.spec("names", "kind")
    if name := composition_name(composite, definition):
        composition = inventory.find(*COMPOSITIONS, name)
        if composition is None:
            message = f"no Composition {name} is declared or in the cluster; declare it, or correct the name"
            raise refuse(rules.COMPOSITION_NOT_FOUND, "compositionRef", message)
        if (composes := _type_composed(composition)) != (definition.referenceable, kind):
            message = f"Composition {name} composes {' '.join(map(str, composes))}; name one for {kind}"
            raise refuse(rules.COMPOSITION_MISMATCH, "compositionRef", message)
        return composition

    labels = definition.own(composite, "compositionSelector", "matchLabels") or {}
    fitting = [
        each for each in _of_type(inventory, definition.referenceable, kind) if has_labels(each, labels)
    ]
    if not fitting:
        message = f"no Composition for {kind} {'has these labels' if labels else 'exists'}; declare one"
        raise refuse(
            rules.COMPOSITION_NOT_FOUND, "compositionSelector" if labels else "compositionRef", message
        )
    if len(fitting) > 1:
        names = ", ".join(sorted(meta(each, "name") for each in fitting))
        message = f"Crossplane would pick one of {names} at random; name one, or give the XRD a default"
        raise refuse(rules.COMPOSITION_AMBIGUOUS, "compositionRef", message)
    return fitting[0]


def select_revision(
    composite: Manifest, definition: Definition, composition: Manifest, inventory: Inventory
) -> Manifest:
    """`composition`, or as it was at the earlier revision to which the composite is held."""
    name, policy = meta(composition, "name"), definition.own(composite, "compositionUpdatePolicy")
    pinned = definition.own(composite, "compositionRevisionRef", "name")
    if policy == "Manual" and pinned:
        revision = inventory.find_live(*REVISIONS, pinned)
        wanted = f"CompositionRevision {pinned}"
    else:
        selector = definition.own(composite, "compositionRevisionSelector")
        if selector is None and not pinned:
            selector = definition.spec("defaultCompositionRevisionSelector")
        labels = (dig(selector, "matchLabels") or {}) if policy == "Automatic" else {}
        # A revision takes its Composition's labels, so the newest fits if the Composition does.
        if has_labels(composition, labels):
            return composition
        revisions = [
            each
            for each in inventory.live(*REVISIONS)
            if label(each, "crossplane.io/composition-name") == name and has_labels(each, labels)
        ]
        revision = max(revisions, key=lambda each: each["spec"]["revision"], default=None)
        wanted = f"revision of Composition {name} with the selected labels"
    if revision is None:
        path = (*machinery(definition.legacy), "compositionRevisionRef")
        raise NoComposition(rules.COMPOSITION_NOT_FOUND.at(path, f"there is no {wanted}; choose another"))
    return {**revision, "metadata": {**revision["metadata"], "name": name}}


def _type_composed(composition: Manifest) -> tuple[str, str]:
    reference = dig(composition, "spec", "compositeTypeRef")
    return dig(reference, "apiVersion"), dig(reference, "kind")


def _of_type(inventory: Inventory, api_version: str, kind: str) -> Sequence[Manifest]:
    def index() -> dict[tuple[str, str], list[Manifest]]:
        try:
            live = inventory.live(*COMPOSITIONS)
        except NotKnownYet as unread:
            if not inventory.declared(*COMPOSITIONS):
                raise
            inventory.skip(unread)
            live = ()
        declared = (subject.manifest for subject in inventory.declared(*COMPOSITIONS))
        by_type = defaultdict(list)
        for composition in {meta(each, "name"): each for each in (*live, *declared)}.values():
            by_type[tuple(map(str, _type_composed(composition)))].append(composition)
        return {(api_version, kind): found for (api_version, kind), found in by_type.items()}

    return inventory.memo("crossplane compositions by type", index).get((api_version, kind), ())
