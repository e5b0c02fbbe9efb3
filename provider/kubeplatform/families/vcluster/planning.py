"""Node planning: what a node type costs and is made from, and which one a claim should get.

These are estimates from the vendor's documentation, since the platform's scheduler is closed.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from kubeplatform.families.vcluster.names import PROVIDER_TYPES
from kubeplatform.model.quantity import parse_quantity
from kubeplatform.model.values import Manifest, dig

OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist", "NotExists", "Gt", "Lt")
"""Kubernetes spells it `DoesNotExist`, and the vendor's documentation `NotExists`."""

MERGED_TEMPLATES = {
    "virtualMachineTemplate": "mergeVirtualMachineTemplate",
    "infrastructureMachineTemplate": "mergeInfrastructureMachineTemplate",
    "bootstrapConfigTemplate": "mergeBootstrapConfigTemplate",
}
_DOMAIN = ("spec", "template", "spec", "domain")
_ORDINARY_RESOURCES = ("cpu", "memory", "pods", "ephemeral-storage")
_BUILT_IN_PROPERTIES = {
    "kubernetes.io/os": "linux",
    "karpenter.sh/capacity-type": "on-demand",
    "topology.kubernetes.io/zone": "global",
}
_NAME_PROPERTIES = ("vcluster.com/node-type", "node.kubernetes.io/instance-type")


@dataclass(frozen=True)
class NodeOffer:
    """One node type, whether a provider lists it or it stands alone."""

    name: str
    provider: str
    spec: Manifest
    """A NodeType's spec, with what it takes from its provider filled in."""
    templates: Mapping[str, Any] = field(default_factory=dict)
    """The effective templates, by the name of their field."""
    full: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        """With the provider's name in front and without: the vendor's sources show both."""
        return tuple(dict.fromkeys([self.name, self.name.removeprefix(f"{self.provider}.")]))

    @property
    def cost(self) -> int:
        return node_cost(self.spec)


@dataclass(frozen=True)
class ClaimPlan:
    chosen: NodeOffer | None
    """The cheapest type that fits. Of equals, the first by name."""
    rejected: Mapping[str, str]
    """Why each type that does not fit does not."""


def node_cost(spec: Manifest) -> int:
    """The given `cost`, or else 10 for each CPU, 2 for each GiB and 10000 for each other resource."""
    if cost := spec.get("cost"):
        return int(cost)
    amounts = _amounts(spec.get("resources"))
    cpu, memory = amounts.pop("cpu", 0), amounts.pop("memory", 0)
    return math.floor(10 * cpu + Fraction(2 * memory, 2**30)) + 10000 * sum(map(bool, amounts.values()))


def provider_offers(name: str, spec: Manifest) -> list[NodeOffer]:
    """The node types that a NodeProvider with this name and spec creates."""
    return [
        _entry_offer(name, spec, spec[provider_type], entry)
        for provider_type in PROVIDER_TYPES
        for entry in dig(spec, provider_type, "nodeTypes") or ()
    ]


def standalone_offer(name: str, spec: Manifest, provider_spec: Manifest) -> NodeOffer:
    properties = {**(provider_spec.get("properties") or {}), **(spec.get("properties") or {})}
    return NodeOffer(name, spec.get("providerRef") or "", {**spec, "properties": properties})


def _entry_offer(provider: str, spec: Manifest, settings: Manifest, entry: Manifest) -> NodeOffer:
    templates = effective_templates(settings, entry)
    resources = _machine_size(templates.get("virtualMachineTemplate")) | (entry.get("resources") or {})
    own: Manifest = {
        key: entry[key] for key in ("displayName", "cost", "overhead", "properties") if key in entry
    }
    offer = standalone_offer(
        f"{provider}.{entry['name']}", {**own, "providerRef": provider, "resources": resources}, spec
    )
    return NodeOffer(offer.name, provider, offer.spec, templates)


def effective_templates(settings: Manifest, entry: Manifest) -> dict[str, Any]:
    """What the nodes of one `nodeTypes` entry are made from. `settings` is the mapping that lists it."""
    templates = {"nodeTemplate": entry.get("nodeTemplate") or settings.get("nodeTemplate")}
    for name, overlay in MERGED_TEMPLATES.items():
        templates[name] = entry.get(name) or _merged(settings.get(name), entry.get(overlay) or {})
    size = {key: value for key, value in (entry.get("resources") or {}).items() if key in ("cpu", "memory")}
    if size and templates["virtualMachineTemplate"]:
        requests: Manifest = {"resources": {"requests": size}}
        for part in reversed(_DOMAIN):
            requests = {part: requests}
        templates["virtualMachineTemplate"] = _merged(templates["virtualMachineTemplate"], requests)
    return {name: template for name, template in templates.items() if template}


def _merged(base: Any, overlay: Any) -> Any:
    """Maps merge, a null removes a key, and anything else replaces."""
    if not isinstance(overlay, dict):
        return overlay
    result = dict(base) if isinstance(base, dict) else {}
    for key, value in overlay.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = _merged(result.get(key), value)
    return result


def _machine_size(template: Manifest | None) -> Manifest:
    domain = dig(template, *_DOMAIN)
    size = {
        "cpu": dig(domain, "resources", "requests", "cpu") or dig(domain, "cpu", "cores"),
        "memory": dig(domain, "resources", "requests", "memory") or dig(domain, "memory", "guest"),
    }
    return {name: amount for name, amount in size.items() if amount}


def is_allowed(names: Iterable[str], provider: str, allowed: Sequence[str] | None) -> bool:
    """`allowed` holds the names in a project's `allowedNodeTypes`: None allows all, and empty none."""
    return allowed is None or f"{provider}.*" in allowed or any(name in allowed for name in names)


def plan_claim(
    claim: Manifest, offers: Iterable[NodeOffer], allowed: Sequence[str] | None = None
) -> ClaimPlan:
    """Which of its provider's types a NodeClaim with this spec is expected to get."""
    pinned = claim.get("typeRef")
    fitting, rejected = [], {}
    for offer in offers:
        if offer.provider == claim.get("providerRef") and (not pinned or pinned in offer.names):
            if reasons := list(_misfits(claim, offer, allowed)):
                rejected[offer.name] = ", and ".join(reasons)
            else:
                fitting.append(offer)
    return ClaimPlan(min(fitting, key=lambda offer: (offer.cost, offer.name), default=None), rejected)


def _misfits(claim: Manifest, offer: NodeOffer, allowed: Sequence[str] | None) -> Iterator[str]:
    if not is_allowed(offer.names, offer.provider, allowed):
        yield "the project does not allow it"
    if offer.full:
        yield "it has no capacity left"
    resources, desired = offer.spec.get("resources") or {}, claim.get("desiredCapacity") or {}
    kept = dig(offer.spec, "overhead", "kubeReserved") or {}
    has, wants, reserved = _amounts(resources), _amounts(desired), _amounts(kept)
    for name, amount in wants.items():
        if amount and name not in has and name in _ORDINARY_RESOURCES:
            continue  # Every node has some, and a provider may discover how much.
        if amount > has.get(name, 0) - reserved.get(name, 0):
            less = f" less {kept[name]} reserved" if name in reserved else ""
            yield f"it has {name} {resources.get(name, 0)}{less} and the claim needs {desired[name]}"
    if not claim.get("typeRef"):
        for name, amount in has.items():
            if amount and name not in _ORDINARY_RESOURCES and not wants.get(name):
                yield f"it has {name}, which the claim does not ask for"
    properties = offered_properties(offer)
    for requirement in claim.get("requirements") or ():
        key, operator, values = requirement["key"], requirement["operator"], requirement.get("values") or ()
        offered = properties.get(key)
        if key in _NAME_PROPERTIES and offered == list(offer.names):
            offered = [name for name in offered if name in values] or offered  # One name, spelt two ways.
        if not _satisfies(offered, operator, values):
            found = f"{key}={','.join(properties[key])}" if key in properties else f"no {key}"
            yield f"it has {found} and the claim needs {operator} {','.join(values)}".rstrip()


def offered_properties(offer: NodeOffer) -> dict[str, list[str]]:
    given = _BUILT_IN_PROPERTIES | (offer.spec.get("properties") or {})
    listed = {key: [value.strip() for value in text.split(",")] for key, text in given.items()}
    return {key: list(offer.names) for key in _NAME_PROPERTIES} | listed


def _satisfies(offered: Sequence[str] | None, operator: str, values: Sequence[str]) -> bool:
    if offered is None:
        return operator in ("NotIn", "DoesNotExist", "NotExists")
    if operator in ("DoesNotExist", "NotExists"):
        return False
    if operator == "Exists" or "*" in offered:
        return True
    if operator in ("Gt", "Lt"):
        bound = parse_quantity(values[0]) if values else None
        numbers = [number for number in map(parse_quantity, offered) if number is not None]
        return bound is not None and any(n > bound if operator == "Gt" else n < bound for n in numbers)
    return any((value in values) == (operator == "In") for value in offered)


def _amounts(resources: Manifest | None) -> dict[str, Fraction]:
    # An unknown value must raise here, not be passed over as no quantity.
    return {name: parse_quantity(f"{value}") or Fraction(0) for name, value in (resources or {}).items()}
