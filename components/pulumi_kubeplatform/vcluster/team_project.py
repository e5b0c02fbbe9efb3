"""A team with its project, quotas, templates and virtual clusters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Required, TypedDict, Unpack

import pulumi

from kubeplatform.families.vcluster.credentials import KUBECONFIG_DAYS
from kubeplatform.families.vcluster.names import LOCAL_CLUSTER, STORAGE_GROUP
from pulumi_kubeplatform._component import Component
from pulumi_kubeplatform._runtime import Common
from pulumi_kubeplatform.vcluster.resources import (
    Project,
    Team,
    VirtualClusterInstance,
    VirtualClusterTemplate,
)

if TYPE_CHECKING:
    from pulumi import Input

    from pulumi_kubeplatform.vcluster import inputs


class TeamVirtualClusterArgs(TypedDict, total=False):
    template: Required[Input[str]]
    version: Input[str] | None
    parameters: Input[str | Mapping[str, Any]] | None
    cluster: Input[str]
    """Defaults to the project's only one. Of several, the platform chooses."""
    kubeconfig_days: int


class TeamProject(Component):
    """A Team, and a Project of the same name in which it is a plain user.

    The project allows only `clusters`, and only these templates: its own `templates`, which are
    created under their keys, the `allowed_templates`, and those that its `virtual_clusters` use.
    `node_types` limits its claims too, and needs platform v4.10. The team owns the virtual clusters.
    """

    name: pulumi.Output[str]
    team: Team
    project: Project
    templates: dict[str, VirtualClusterTemplate]
    virtual_clusters: dict[str, VirtualClusterInstance]

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        name: str | None = None,
        display_name: Input[str] | None = None,
        users: Input[Sequence[Input[str]]] | None = None,
        groups: Input[Sequence[Input[str]]] | None = None,
        role: Input[str] = "loft-management-project-user",
        clusters: Sequence[Input[str]] = (LOCAL_CLUSTER,),
        quotas: Mapping[str, Input[int | str]] | None = None,
        user_quotas: Mapping[str, Input[int | str]] | None = None,
        node_types: Sequence[Input[str]] | None = None,
        templates: Mapping[str, Input[inputs.VirtualClusterTemplateSpecArgs]] | None = None,
        allowed_templates: Sequence[Input[str]] = (),
        virtual_clusters: Mapping[str, TeamVirtualClusterArgs] | None = None,
        **common: Unpack[Common],
    ) -> None:
        super().__init__("kubeplatform:vcluster:TeamProject", resource_name, opts)
        name, templates, virtual_clusters = name or resource_name, templates or {}, virtual_clusters or {}
        self._require_plain(str, {"name": name})
        self._require_plain(list, {"clusters": clusters, "allowed_templates": allowed_templates})
        self._require_plain(list, {"node_types": () if node_types is None else node_types})
        self._require_plain(dict, {"quotas": quotas or {}, "user_quotas": user_quotas or {}})
        self._require_plain(dict, {"templates": templates, "virtual_clusters": virtual_clusters})
        keys = TeamVirtualClusterArgs.__annotations__
        for key, wanted in virtual_clusters.items():
            if not isinstance(wanted, Mapping) or wanted.get("template") is None or wanted.keys() - keys:
                self._refuse(
                    f"virtual_clusters[{key!r}] must be a mapping with a template, "
                    f"and no keys but {', '.join(keys)}"
                )

        self.team = Team(
            f"{resource_name}-team",
            self._child(),
            metadata={"name": name},
            spec={"display_name": display_name, "users": users, "groups": groups},
            **common,
        )
        self.templates = {
            key: VirtualClusterTemplate(
                f"{resource_name}/{key}", self._child(), metadata={"name": key}, spec=spec, **common
            )
            for key, spec in templates.items()
        }
        used = (each["template"] for each in virtual_clusters.values())
        limits: Any = {"project": _as_text(quotas), "user": _as_text(user_quotas)}
        self.project = Project(
            resource_name,
            self._child(self.team, *self.templates.values()),
            metadata={"name": name},
            spec={
                "display_name": display_name,
                "members": [{"kind": "Team", "group": STORAGE_GROUP, "name": name, "cluster_role": role}],
                "quotas": limits if quotas or user_quotas else None,
                "allowed_clusters": [{"name": cluster} for cluster in clusters],
                "allowed_templates": [
                    {"kind": "VirtualClusterTemplate", "group": STORAGE_GROUP, "name": template}
                    for template in dict.fromkeys([*templates, *allowed_templates, *used])
                ],
                "allowed_node_types": None if node_types is None else [{"name": each} for each in node_types],
            },
            **common,
        )
        self.name = self.project.name
        self.virtual_clusters = {
            key: VirtualClusterInstance(
                f"{resource_name}/{key}",
                self._child(self.project),
                project=name,
                metadata={"name": key},
                spec=_instance_spec(name, wanted, clusters),
                kubeconfig_days=wanted.get("kubeconfig_days", KUBECONFIG_DAYS),
                **common,
            )
            for key, wanted in virtual_clusters.items()
        }
        self.register_outputs({"name": self.name})


def _instance_spec(
    team: str, wanted: TeamVirtualClusterArgs, clusters: Sequence[Input[str]]
) -> inputs.VirtualClusterInstanceSpecArgs:
    # Of several the platform chooses, so that reordering the list never replaces a virtual cluster.
    only = clusters[0] if len(clusters) == 1 and clusters[0] != "*" else None
    cluster = wanted.get("cluster", only)
    return {
        "owner": {"team": team},
        "template_ref": {"name": wanted["template"], "version": wanted.get("version")},
        "parameters": wanted.get("parameters"),
        "cluster_ref": None if cluster is None else {"cluster": cluster},
    }


def _as_text(quotas: Mapping[str, Input[int | str]] | None) -> dict[str, pulumi.Output[str]] | None:
    return (
        {key: pulumi.Output.from_input(limit).apply(str) for key, limit in quotas.items()} if quotas else None
    )
