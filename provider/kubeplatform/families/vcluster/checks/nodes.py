"""Checks of node providers, node types and claims, and the notes that predict what they will do."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from kubeplatform.families.vcluster.checks.common import MISSING_REFERENCE
from kubeplatform.families.vcluster.checks.lookup import (
    declared,
    did_you_mean,
    find_spec,
    is_news,
    live_spec,
    name_of,
    project_spec,
)
from kubeplatform.families.vcluster.checks.projects import INEFFECTIVE, NOT_ALLOWED
from kubeplatform.families.vcluster.conditions import is_false
from kubeplatform.families.vcluster.models.nodes import NodeTypeSpec
from kubeplatform.families.vcluster.names import (
    MANAGED_BY_PROVIDER,
    MANAGEMENT,
    PROVIDER_TYPES,
    SELF_SIZING_PROVIDERS,
)
from kubeplatform.families.vcluster.placement import project_of
from kubeplatform.families.vcluster.planning import (
    MERGED_TEMPLATES,
    OPERATORS,
    NodeOffer,
    is_allowed,
    node_cost,
    plan_claim,
    provider_offers,
    standalone_offer,
)
from kubeplatform.families.vcluster.walk import contains, each, parts_of
from kubeplatform.model.findings import Note, Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.quantity import parse_quantity
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, dig, has_unknown

NO_PROVIDER_TYPE = Rule(
    "vcluster-provider-type", "error", "A NodeProvider does not say what provides its nodes."
)
NEGATIVE = Rule("vcluster-negative-amount", "error", "A resource, cost or capacity is below zero.")
OVERHEAD = Rule("vcluster-overhead", "error", "A node type reserves more of a resource than it has.")
UNSIZED = Rule("vcluster-unsized-node-type", "warning", "A node type lacks the CPU or memory that it needs.")
REPEATED = Rule("vcluster-repeated-node-type", "error", "Two node types of one provider have the same name.")
REQUIREMENT = Rule("vcluster-invalid-requirement", "error", "A claim's requirement cannot be evaluated.")
NO_FIT = Rule("vcluster-no-node-type-fits", "warning", "No node type is expected to fit a claim.")

_DISCOVERS_SIZE = (*SELF_SIZING_PROVIDERS, "kubeVirt")
_AMOUNTS = ("resources.*", "overhead.kubeReserved.*", "desiredCapacity.*", "cost", "maxCapacity")
_CLAIM_FIELDS = ("providerRef", "desiredCapacity", "requirements")
_MOST_REASONS = 10


def amounts(subject: Subject, _: Inventory) -> Iterator[Problem]:
    holders = list(parts_of(subject, NodeTypeSpec)) or list(each(subject.manifest, "spec"))
    for path, spec in holders:
        for at, value in (found for pattern in _AMOUNTS for found in each(spec, pattern, path)):
            if (parse_quantity(value) or 0) < 0:
                yield NEGATIVE.at(at, f"{value} is below zero; give zero or more")
        for at, reserved in each(spec, "overhead.kubeReserved.*", path):
            whole = dig(spec, "resources", at[-1])
            if (limit := parse_quantity(whole)) is not None and (parse_quantity(reserved) or 0) > limit:
                yield OVERHEAD.at(
                    at, f"{reserved} is more than the node's {whole}; reserve less, or give it more"
                )


def provider(subject: Subject, _: Inventory) -> Iterator[Problem]:
    spec = subject.manifest["spec"]
    if all(spec.get(name) is None for name in PROVIDER_TYPES):
        yield NO_PROVIDER_TYPE.at(
            ("spec",), f"nothing provides its nodes; give one of {', '.join(PROVIDER_TYPES)}"
        )
    if isinstance(spec.get("kubeVirt"), dict) and spec["kubeVirt"].get("nodeTypes") is None:
        yield NO_PROVIDER_TYPE.at(
            ("spec", "kubeVirt", "nodeTypes"), "KubeVirt requires this; list its node types"
        )
    names = set()
    for path, name in each(spec, "*.nodeTypes.*.name", ("spec",)):
        if name in names:
            yield REPEATED.at(path, f"an earlier node type is also named {name}; rename or remove one")
        names.add(name)
    for path, limit in each(spec, "*.nodeTypes.*.maxCapacity", ("spec",)):
        if limit == 0:
            yield INEFFECTIVE.at(
                path, "the platform reads 0 as no limit; to allow no such nodes, remove the node type"
            )
    for path, entry in each(spec, "*.nodeTypes.*", ("spec",)):
        lacking = [name for name in ("cpu", "memory") if dig(entry, "resources", name) is None]
        if lacking and path[1] not in _DISCOVERS_SIZE:
            yield UNSIZED.at(
                (*path, "resources"),
                f"this provider cannot discover a node's size; give {' and '.join(lacking)}",
            )


def provider_estimate(subject: Subject, inventory: Inventory) -> Iterator[Note]:
    name, spec = name_of(subject.manifest), subject.manifest["spec"]
    current = {offer.name: offer for offer in provider_offers(name, live_spec(subject, inventory) or {})}
    for offer in provider_offers(name, spec):
        old = current.get(offer.name)
        if (
            old
            and contains(old.spec, offer.spec)
            and (old.cost, old.templates) == (offer.cost, offer.templates)
        ):
            continue
        text = f"estimate: node type {offer.name} {_price(offer.spec)}"
        for field, template in offer.templates.items():
            # Only what merging made: the rest is in the program as it stands.
            merged = field in MERGED_TEMPLATES and template not in [
                found for _, found in each(spec, f"*.{field}")
            ]
            if merged and not has_unknown(template) and not subject.secret_paths:
                text += f", with the effective {field} {json.dumps(template, ensure_ascii=False)}"
        yield Note(text)


def node_type(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    name, owner = name_of(subject.manifest), dig(subject.manifest, "spec", "providerRef")
    if owner and name in inventory.memo(("vcluster entries", owner), lambda: _entry_names(inventory, owner)):
        yield REPEATED.at(
            ("metadata", "name"),
            f"NodeProvider {owner} creates this node type from its own list; declare it in one place only",
        )


def _entry_names(inventory: Inventory, name: str) -> set[str]:
    entries = each(find_spec(inventory, "NodeProvider", name), "*.nodeTypes.*.name")
    return {f"{name}.{entry}" for _, entry in entries}


def node_type_estimate(subject: Subject, inventory: Inventory) -> Iterator[Note]:
    spec = subject.manifest.get("spec") or {}
    derived = spec.get("resources") and not spec.get("cost")
    if derived and is_news(subject, inventory, "resources", "cost") and not subject.secret_paths:
        yield Note(f"estimate: it {_price(spec)}; claims get the cheapest type that fits")


def _price(spec: Manifest) -> str:
    size = ", ".join(f"{name} {amount}" for name, amount in (spec.get("resources") or {}).items())
    if not size and not spec.get("cost"):
        return "has a cost that follows the size that the provider discovers"
    return f"has the relative cost {node_cost(spec)}" + (f" ({size})" if size else "")


def requirements(subject: Subject, _: Inventory) -> Iterator[Problem]:
    for path, requirement in each(subject.manifest, "spec.requirements.*"):
        operator, values = requirement["operator"], requirement.get("values")
        if operator is UNKNOWN:
            continue
        if operator not in OPERATORS:
            yield REQUIREMENT.at(
                (*path, "operator"), f"{operator} is no operator; use one of {', '.join(OPERATORS)}"
            )
        elif "Exist" not in operator and values is not UNKNOWN and not values:
            yield REQUIREMENT.at((*path, "values"), f"{operator} has nothing to compare with; give values")


def claim_allowed(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    allowed, spec = _allowed_types(subject, inventory), subject.manifest["spec"]
    if allowed is None:
        return
    owner, pinned = spec["providerRef"], spec.get("typeRef")
    names = [pinned, f"{owner}.{pinned}", pinned.removeprefix(f"{owner}.")] if pinned else []
    if not allowed or (pinned and not is_allowed(names, owner, allowed)):
        yield NOT_ALLOWED.at(
            ("spec", "typeRef") if pinned else ("spec",),
            f"project {project_of(subject)} allows {', '.join(allowed) or 'no node types'}; "
            "claim an allowed type, or add this one to the project's allowedNodeTypes",
        )


def claim_estimate(subject: Subject, inventory: Inventory) -> Iterator[Problem | Note]:
    spec = subject.manifest["spec"]
    owner, pinned = spec["providerRef"], spec.get("typeRef")
    if not is_news(subject, inventory, *_CLAIM_FIELDS, *(["typeRef"] if pinned else [])):
        return
    offers = inventory.memo(("vcluster offers", owner), lambda: _offers(inventory, owner))
    if not offers and find_spec(inventory, "NodeProvider", owner) is None:
        return  # Reported as a missing reference.
    try:
        allowed = _allowed_types(subject, inventory)
    except NotKnownYet as reason:
        inventory.skip(reason)
        allowed = None
    plan = plan_claim(spec, offers, allowed)
    if plan.chosen:
        others = f"; not {_reasons(plan.rejected)}" if plan.rejected else ""
        yield Note(
            f"estimate: it gets node type {plan.chosen.name}, which {_price(plan.chosen.spec)}{others}"
        )
    elif pinned and not plan.rejected:
        hint = did_you_mean(pinned, (offer.name for offer in offers))
        yield MISSING_REFERENCE.at(
            ("spec", "typeRef"), f"NodeProvider {owner} has no node type {pinned}{hint}; correct the name"
        )
    else:
        yield NO_FIT.at(
            ("spec",),
            f"by our estimate no node type of {owner} fits: {_reasons(plan.rejected) or 'it has none'}; "
            "ask for less, or add a node type",
        )


def _reasons(rejected: Mapping[str, str]) -> str:
    shown = [f"{name} ({reason})" for name, reason in rejected.items()][:_MOST_REASONS]
    more = len(rejected) - len(shown)
    return ", ".join(shown) + (f" and {more} more" if more else "")


def _allowed_types(subject: Subject, inventory: Inventory) -> Sequence[str] | None:
    entries = dig(project_spec(subject, inventory), "allowedNodeTypes")
    return None if entries is None else [f"{entry.get('name')}" for entry in entries]


def _offers(inventory: Inventory, owner: str) -> Sequence[NodeOffer]:
    """A provider's types after this run: its own list, then NodeTypes that name it, declared or live."""
    declared_types, live_types = inventory.memo("vcluster node types", lambda: _by_provider(inventory))
    spec = find_spec(inventory, "NodeProvider", owner) or {}
    live = {item["metadata"]["name"]: item for item in live_types[owner]}
    offers = {offer.name: offer for offer in provider_offers(owner, spec)}
    standalone = [
        item for item in live.values() if dig(item, "metadata", "labels", MANAGED_BY_PROVIDER) is None
    ]
    for item in (*standalone, *declared_types[owner]):
        offers[name_of(item)] = standalone_offer(name_of(item), item["spec"], spec)

    def as_found(offer: NodeOffer) -> NodeOffer:
        item = next((live[name] for name in offer.names if name in live), {})
        discovered = dig(item, "spec", "resources") or {}
        sized = {**offer.spec, "resources": offer.spec.get("resources") or discovered}
        return replace(offer, spec=sized, full=is_false(item, "HasCapacity"))

    return list(map(as_found, offers.values()))


def _by_provider(inventory: Inventory) -> Sequence[Mapping[str, list[Manifest]]]:
    """The declared NodeTypes, and the live ones."""

    def index(node_types: Iterable[Manifest]) -> Mapping[str, list[Manifest]]:
        grouped = defaultdict(list)
        for item in node_types:
            grouped[dig(item, "spec", "providerRef")].append(item)
        return grouped

    try:
        live = inventory.live(MANAGEMENT, "NodeType")
    except NotKnownYet as reason:
        inventory.skip(reason)
        live = ()
    return index(subject.manifest for subject in declared(inventory, "NodeType")), index(live)
