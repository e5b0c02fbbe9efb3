"""Node planning for programs. Each function takes plain values in either spelling, and no Outputs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import pulumi

from kubeplatform.checks.schema import fit, respell
from kubeplatform.families.vcluster import planning
from kubeplatform.families.vcluster.models.nodes import NodeClaimSpec, NodeProviderSpec, NodeTypeSpec
from kubeplatform.families.vcluster.planning import ClaimPlan, NodeOffer
from kubeplatform.model.base import Model
from kubeplatform.model.values import Manifest, format_path

if TYPE_CHECKING:
    from pulumi_kubeplatform.vcluster import inputs

__all__ = ["ClaimPlan", "NodeOffer", "node_cost", "node_types_of", "plan_claim"]


def node_cost(spec: inputs.NodeTypeSpecArgs) -> int:
    """The estimated cost of a node type with this spec."""
    return planning.node_cost(_checked("node_cost", NodeTypeSpec, spec))


def node_types_of(name: str, spec: inputs.NodeProviderSpecArgs) -> list[NodeOffer]:
    """The node types that a provider would create, each with its `name`, `cost` and effective `templates`."""
    return planning.provider_offers(name, _checked("node_types_of", NodeProviderSpec, spec))


def plan_claim(
    spec: inputs.NodeClaimSpecArgs, node_types: Iterable[NodeOffer], allowed: Sequence[str] | None = None
) -> ClaimPlan:
    """An estimate for a claim: the type `chosen`, if any, and for those `rejected` the reason.

    `allowed` holds the names in the project's `allowed_node_types`.
    """
    return planning.plan_claim(_checked("plan_claim", NodeClaimSpec, spec), node_types, allowed)


def _checked(function: str, model: type[Model], spec: object) -> Manifest:
    """A misspelt field or an Output would otherwise count as nothing, and give a plausible wrong answer."""
    if not isinstance(spec, dict):
        raise pulumi.RunError(f"vcluster.{function}: spec is not a plain mapping; give one, with no Outputs")
    usable, problems = fit(model, respell(model, spec))
    if problems:
        said = " ".join(f"{format_path(('spec', *each.path))}: {each.message}" for each in problems)
        raise pulumi.RunError(f"vcluster.{function} takes plain values, and no Outputs. {said}")
    return usable
