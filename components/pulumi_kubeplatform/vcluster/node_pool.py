"""A node provider with its node types."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import pulumi

from pulumi_kubeplatform._component import Component
from pulumi_kubeplatform._runtime import Common
from pulumi_kubeplatform.vcluster.resources import NodeProvider

if TYPE_CHECKING:
    from pulumi import Input

    from pulumi_kubeplatform.vcluster import inputs


class PoolNodeTypeArgs(TypedDict, total=False):
    """An entry of a provider's `node_types`, less its name. Keys of other providers are refused."""

    resources: Input[Mapping[str, Input[int | str]]]
    overhead: Input[inputs.NodeOverheadArgs]
    properties: Input[Mapping[str, Input[str]]]
    cost: Input[int]
    max_capacity: Input[int]
    display_name: Input[str]
    metadata: Input[inputs.TemplateMetadataArgs]
    nodes: Input[Sequence[Input[str]]]
    node_groups: Input[Sequence[Input[str]]]
    node_template: Input[inputs.TerraformTemplateArgs]
    virtual_machine_template: Input[Mapping[str, Any]]
    merge_virtual_machine_template: Input[Mapping[str, Any]]
    infrastructure_machine_template: Input[Mapping[str, Any]]
    merge_infrastructure_machine_template: Input[Mapping[str, Any]]
    bootstrap_config_template: Input[Mapping[str, Any]]
    merge_bootstrap_config_template: Input[Mapping[str, Any]]
    bare_metal_hosts: Input[inputs.BareMetalHostsArgs]


class NodePool(Component):
    """A NodeProvider of one type, with its node types given by name.

    Where nodes are made on demand, a type without a `max_capacity` gets the pool's, so that no
    tenant can order machines without limit. None lifts that.
    """

    name: pulumi.Output[str]
    node_provider: NodeProvider
    node_types: dict[str, pulumi.Output[str]]
    """The name on the platform of each type, for a claim's `type_ref` or a project's allowed list."""
    all_node_types: pulumi.Output[str]
    """The wildcard that allows a project every type of this pool."""

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        node_types: Mapping[str, PoolNodeTypeArgs],
        terraform: inputs.TerraformProviderArgs | None = None,
        kube_virt: inputs.KubeVirtProviderArgs | None = None,
        cluster_api: inputs.ClusterApiProviderArgs | None = None,
        bcm: inputs.BcmProviderArgs | None = None,
        metal3: inputs.Metal3ProviderArgs | None = None,
        name: str | None = None,
        display_name: Input[str] | None = None,
        properties: Input[Mapping[str, Input[str]]] | None = None,
        max_capacity: Input[int] | None = 10,
        **common: Unpack[Common],
    ) -> None:
        super().__init__("kubeplatform:vcluster:NodePool", resource_name, opts)
        on_demand = {"terraform": terraform, "kube_virt": kube_virt, "cluster_api": cluster_api}
        choices: dict[str, Any] = {**on_demand, "bcm": bcm, "metal3": metal3}
        given = [key for key, settings in choices.items() if settings is not None]
        if len(given) != 1:
            self._refuse(f"give exactly one of {', '.join(choices)}")
        provider_type, settings = given[0], choices[given[0]]
        self._require_plain(dict, {provider_type: settings, "node_types": node_types})
        if settings.keys() & {"node_types", "nodeTypes"}:
            self._refuse(f"{provider_type} has node_types; give those to the pool itself")
        self._require_plain(dict, {f"node_types[{key!r}]": entry for key, entry in node_types.items()})

        limit = {"max_capacity": max_capacity} if provider_type in on_demand else {}
        entries = [
            {**({} if "maxCapacity" in entry else limit), **entry, "name": key}
            for key, entry in node_types.items()
        ]
        spec: Any = {
            "display_name": display_name,
            "properties": properties,
            provider_type: {**settings, "node_types": entries},
        }
        self.node_provider = NodeProvider(
            resource_name,
            self._child(),
            metadata={"name": name or resource_name},
            spec=spec,
            **common,
        )
        self.name = self.node_provider.name
        self.node_types = {key: pulumi.Output.concat(self.name, ".", key) for key in node_types}
        self.all_node_types = pulumi.Output.concat(self.name, ".*")
        self.register_outputs({"name": self.name, "node_types": self.node_types})
