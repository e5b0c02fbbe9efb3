"""A team's project, with its repositories, roles and Applications."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

import pulumi

from kubeplatform.families.argocd import names
from kubeplatform.families.argocd.syntax.globs import is_literal
from pulumi_kubeplatform._component import Component
from pulumi_kubeplatform._runtime import Common
from pulumi_kubeplatform.argocd.application import Application, AppProject
from pulumi_kubeplatform.argocd.repository import Repository, RepositoryArgs

if TYPE_CHECKING:
    from pulumi_kubeplatform.argocd import inputs

_GRANTS = {
    "admin": [("applications", "*"), ("logs", "get")],
    "deployer": [("applications", "get"), ("applications", "sync"), ("logs", "get")],
    "viewer": [("applications", "get")],
}
# A team that could write these could lift the limits that the platform sets on its namespaces.
_RESERVED_KINDS = ("LimitRange", "ResourceQuota")
# The keys of an application that are not its source's, in either spelling.
_SPEC_FIELDS = {
    "sources": "sources",
    **dict.fromkeys(("sync_policy", "syncPolicy"), "sync_policy"),
    **dict.fromkeys(("ignore_differences", "ignoreDifferences"), "ignore_differences"),
}


class GitOpsApplicationArgs(TypedDict, total=False):
    """An Application's source, and whatever else differs from its project's defaults."""

    repo_url: pulumi.Input[str]
    """Defaults to the project's first repository."""
    path: pulumi.Input[str]
    chart: pulumi.Input[str]
    target_revision: pulumi.Input[str]
    helm: pulumi.Input[inputs.ApplicationSourceHelmArgs]
    kustomize: pulumi.Input[inputs.ApplicationSourceKustomizeArgs]
    directory: pulumi.Input[inputs.ApplicationSourceDirectoryArgs]
    plugin: pulumi.Input[inputs.ApplicationSourcePluginArgs]
    sources: pulumi.Input[Sequence[pulumi.Input[inputs.ApplicationSourceArgs]]]
    """Several sources, instead of the keys above."""
    destination: inputs.ApplicationDestinationArgs
    """Defaults to the project's first."""
    namespace: pulumi.Input[str]
    """Replaces the destination's."""
    sync_policy: pulumi.Input[inputs.SyncPolicyArgs]
    """Defaults to automated sync that heals, and never prunes."""
    ignore_differences: pulumi.Input[Sequence[pulumi.Input[inputs.ResourceIgnoreDifferencesArgs]]]
    sync: bool


class GitOpsProject(Component):
    """An AppProject that permits only its own repositories and destinations, and its Applications.

    A repository given as a mapping is also registered, for this project alone. The destination
    defaults to the namespace of the project's name in Argo CD's own cluster. No cluster-scoped kind
    is permitted unless listed, nor are quotas and limit ranges. The roles `admin`, `deployer` and
    `viewer` always exist, and are held by the groups given. Applications are named `PROJECT-KEY`.
    """

    name: pulumi.Output[str]
    project: AppProject
    repositories: list[Repository]
    applications: dict[str, Application]

    def __init__(
        self,
        resource_name: str,
        opts: pulumi.ResourceOptions | None = None,
        *,
        repositories: Sequence[pulumi.Input[str] | RepositoryArgs],
        name: str | None = None,
        namespace: pulumi.Input[str] = names.DEFAULT_NAMESPACE,
        description: pulumi.Input[str] | None = None,
        destinations: Sequence[inputs.ApplicationDestinationArgs] | None = None,
        applications: Mapping[str, GitOpsApplicationArgs] | None = None,
        admins: pulumi.Input[Sequence[pulumi.Input[str]]] | None = None,
        deployers: pulumi.Input[Sequence[pulumi.Input[str]]] | None = None,
        viewers: pulumi.Input[Sequence[pulumi.Input[str]]] | None = None,
        cluster_resources: Sequence[inputs.ClusterResourceRestrictionArgs] = (),
        create_namespaces: bool = False,
        sync_windows: pulumi.Input[Sequence[pulumi.Input[inputs.SyncWindowArgs]]] | None = None,
        cascade: bool | Literal["background"] = False,
        **common: Unpack[Common],
    ) -> None:
        super().__init__("kubeplatform:argocd:GitOpsProject", resource_name, opts)
        name = name or resource_name
        if fault := _shape_fault(name, repositories, destinations, cluster_resources, applications):
            self._refuse(fault)
        if destinations is None:
            destinations = [{"server": names.IN_CLUSTER_SERVER, "namespace": name}]
        addresses = [it.get("url") if isinstance(it, Mapping) else it for it in repositories]
        whitelist = [*cluster_resources, *(_own_namespaces(destinations) if create_namespaces else ())]
        spec: Any = {
            "description": description,
            "source_repos": addresses,
            "destinations": list(destinations),
            "cluster_resource_whitelist": whitelist or None,
            "namespace_resource_blacklist": [{"group": "", "kind": kind} for kind in _RESERVED_KINDS],
            "roles": _roles(name, {"admin": admins, "deployer": deployers, "viewer": viewers}),
            "sync_windows": sync_windows,
        }
        self.project = AppProject(
            resource_name, self._child(), metadata={"name": name, "namespace": namespace}, spec=spec, **common
        )
        self.name = self.project.name

        self.repositories = []
        for repository in (it for it in repositories if isinstance(it, Mapping)):
            suffix = _repository_suffix(resource_name, repository)
            arguments: Any = {**repository, **common}
            self.repositories.append(
                Repository(
                    f"{resource_name}-{suffix}",
                    self._child(),
                    metadata={"name": f"{name}-{suffix}", "namespace": namespace},
                    project=name,
                    **arguments,
                )
            )

        self.applications = {}
        for key, application in (applications or {}).items():
            spec = {
                "project": name,
                **_application_spec(application, addresses, destinations, create_namespaces),
            }
            _refuse_patterns(f"{self._label}: applications[{key!r}]", spec)
            self.applications[key] = Application(
                f"{resource_name}-{key}",
                self._child(self.project, *self.repositories),
                metadata={"name": f"{name}-{key}", "namespace": namespace},
                spec=spec,
                sync=application.get("sync", False),
                cascade=cascade,
                **common,
            )
        self.register_outputs({"name": self.name})


def _shape_fault(
    name: object, repositories: Any, destinations: Any, cluster_resources: Any, applications: Any
) -> str | None:
    """These decide which children there are and what they are called, so they cannot wait for an Output."""
    if not isinstance(name, str):
        return "name must be a plain string"
    lists = {"repositories": repositories, "cluster_resources": cluster_resources}
    for argument, value in {**lists, "destinations": () if destinations is None else destinations}.items():
        if isinstance(value, str) or not isinstance(value, Sequence):
            return f"{argument} must be a plain list; its values may be Outputs"
    if not isinstance(applications, Mapping | None):
        return "applications must be a plain mapping, from each one's name to its source"
    mappings = {f"destinations[{index}]": it for index, it in enumerate(destinations or ())}
    for key, application in (applications or {}).items():
        mappings[f"applications[{key!r}]"] = application
        if isinstance(application, Mapping) and "destination" in application:
            mappings[f"applications[{key!r}].destination"] = application["destination"]
    for where, value in mappings.items():
        if not isinstance(value, Mapping):
            return f"{where} must be a plain mapping; its values may be Outputs"
    for index, repository in enumerate(repositories):
        if isinstance(repository, Mapping) and (taken := repository.keys() & {"project", "metadata", "opts"}):
            return f"repositories[{index}] cannot set {min(taken)}; use an argocd.Repository for that"
    return None


def _roles(project: str, groups: Mapping[str, object]) -> list[dict[str, object]]:
    return [
        {
            "name": role,
            "policies": [
                f"p, proj:{project}:{role}, {what}, {verb}, {project}/*, allow" for what, verb in grants
            ],
            "groups": groups[role],
        }
        for role, grants in _GRANTS.items()
    ]


def _own_namespaces(destinations: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    # An entry with no name would permit every Namespace.
    listed = [it["namespace"] for it in destinations if it.get("namespace") not in (None, "")]
    return [{"group": "", "kind": "Namespace", "name": pattern} for pattern in listed]


def _repository_suffix(owner: str, repository: Mapping[str, Any]) -> str:
    """From what the repository is, not from its place in the list, so that reordering changes nothing."""
    label = next((it for key in ("url", "name") if isinstance(it := repository.get(key), str)), None)
    if label is None:
        raise pulumi.RunError(
            f"GitOpsProject {owner}: a repository needs a plain `url` or `name`; give it one"
        )
    words = re.findall(r"[a-z0-9]+", label.lower().removesuffix(".git").rpartition("/")[2])
    return "-".join([*words, hashlib.sha256(label.encode()).hexdigest()[:6]])


def _application_spec(
    application: Mapping[str, Any],
    addresses: Sequence[object],
    destinations: Sequence[Mapping[str, Any]],
    create_namespace: bool,
) -> dict[str, Any]:
    source = {key: value for key, value in application.items() if key != "sync"}
    destination = dict(source.pop("destination", next(iter(destinations), {})))
    if "namespace" in source:
        destination["namespace"] = source.pop("namespace")
    if "server" in destination and "destination" not in application:
        destination.pop("name", None)  # A project's entry may give both; an Application may not.
    options = ["CreateNamespace=true"] if create_namespace else None
    spec = {
        "destination": destination,
        "sync_policy": {"automated": {"self_heal": True}, "sync_options": options},
    }
    spec |= {field: source.pop(key) for key, field in _SPEC_FIELDS.items() if key in source}
    if source or "sources" not in spec:
        default = {} if "repoURL" in source else {"repo_url": next(iter(addresses), None)}
        spec["source"] = {**default, **source}
    return spec


def _refuse_patterns(where: str, spec: Mapping[str, Any]) -> None:
    """A default taken from the project may be a glob, which would match itself and so pass the checks."""
    values = {**spec["destination"], "repo_url": spec.get("source", {}).get("repo_url")}
    for field, value in values.items():
        is_pattern = isinstance(value, str) and ("*" in value or value.startswith("!"))
        if is_pattern or (field == "namespace" and isinstance(value, str) and not is_literal(value)):
            key = field if field in ("repo_url", "namespace") else "destination"
            raise pulumi.RunError(f"{where}: its {field} would be a pattern; give it its own `{key}`")
