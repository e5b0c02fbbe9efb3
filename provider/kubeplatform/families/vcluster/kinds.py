"""The kinds of vCluster Platform, in its management API and in the storage group behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from kubeplatform.families.vcluster import credentials, drift, links, placement, readiness
from kubeplatform.families.vcluster.checks import common, nodes, projects, secrets, templates
from kubeplatform.families.vcluster.compatibility import EMPTY_MEANS_NONE, require_kept
from kubeplatform.families.vcluster.freshness import note_write
from kubeplatform.families.vcluster.models import apps, clusters, identity, instances
from kubeplatform.families.vcluster.models import nodes as node_models
from kubeplatform.families.vcluster.models import projects as project_models
from kubeplatform.families.vcluster.names import MANAGEMENT, STORAGE
from kubeplatform.model.base import Model
from kubeplatform.model.kind import Check, Kind, Observation


def _after_write(model: type[Model], seen: Observation) -> Mapping[str, Any]:
    require_kept(model, seen.desired, seen.live)
    return note_write(seen)


def _kind(kind: str, model: type[Model], *checks: Check, **traits: Any) -> Kind:
    described = Kind(
        name=f"vcluster:{kind}",
        api_version=MANAGEMENT,
        kind=kind,
        plural=kind.lower() + ("es" if kind.endswith("s") else "s"),
        namespaced=False,
        status_subresource=False,
        model=model,
        checks=(common.alternatives, common.named_objects, common.platform_version, *checks),
        needs=links.needs,
        supplies=links.supplies,
        # Each kind has a closed REST handler of its own, and nothing shows that they honour it.
        dry_run=False,
        tolerates=drift.platform_additions,
        after_write=partial(_after_write, model),
        status=readiness.summary if "readiness" in traits else None,
    )
    return replace(described, **traits)


def _in_project(kind: str, model: type[Model], *checks: Check, **traits: Any) -> Kind:
    return _kind(
        kind, model, common.own_project, *checks, namespaced=True, home=placement.project_namespace, **traits
    )


def _instance(kind: str, model: type[Model], **traits: Any) -> Kind:
    return _in_project(
        kind,
        model,
        projects.template_allowed,
        projects.cluster_allowed,
        templates.inline_template,
        templates.template_use,
        templates.app_uses,
        config=[drift.instance_rules(kind)],
        replacements=placement.relocations,
        replacement_warning="Everything inside it is deleted with it.",
        readiness=readiness.instance,
        **traits,
    )


def _catalogued(kind: str, model: type[Model], *checks: Check) -> Kind:
    return _kind(
        kind,
        model,
        templates.parameter_definitions,
        templates.version_entries,
        *checks,
        secrets=credentials.password_defaults,
    )


NODE_PROVIDER = _kind(
    "NodeProvider",
    node_models.NodeProvider,
    nodes.provider,
    nodes.amounts,
    nodes.provider_estimate,
    status_subresource=True,
    replacements=placement.provider_moves,
    replacement_warning="Its node types go with it, and so may their nodes.",
    readiness=readiness.node_provider,
)
NODE_TYPE = _kind(
    "NodeType",
    node_models.NodeType,
    nodes.amounts,
    nodes.node_type,
    nodes.node_type_estimate,
    status_subresource=True,
    readiness=readiness.node_type,
)
NODE_CLAIM = _in_project(
    "NodeClaim",
    node_models.NodeClaim,
    nodes.amounts,
    nodes.requirements,
    nodes.claim_allowed,
    nodes.claim_estimate,
    status_subresource=True,
    replacement_warning="Its machine is given up.",
    readiness=readiness.available,
)
NODE_ENVIRONMENT = _in_project(
    "NodeEnvironment", node_models.NodeEnvironment, status_subresource=True, readiness=readiness.available
)

CLUSTER = _kind(
    "Cluster",
    clusters.Cluster,
    status_subresource=True,
    readiness=readiness.cluster,
    secret_outputs=credentials.agent_credentials,
)
CLUSTER_ACCESS = _kind("ClusterAccess", clusters.ClusterAccess)
CLUSTER_ROLE_TEMPLATE = _kind("ClusterRoleTemplate", clusters.ClusterRoleTemplate)
NETWORK_PEER = _kind("NetworkPeer", clusters.NetworkPeer, readiness=readiness.network_peer)

PROJECT = _kind(
    "Project",
    project_models.Project,
    common.project_name,
    projects.members,
    projects.quotas,
    projects.usage,
    projects.traps,
    projects.argo_integration,
    status_subresource=True,
    significant_empty=EMPTY_MEANS_NONE,
    replacement_warning="Its instances and secrets go with it.",
    readiness=readiness.project,
    status=None,
)
TEAM = _kind("Team", identity.Team)
USER = _kind("User", identity.User)
OWNED_ACCESS_KEY = _kind(
    "OwnedAccessKey",
    identity.AccessKey,
    secrets.key_source,
    create_by_post=True,
    replacements=credentials.removed_fields,
    replacement_warning="Its value changes.",
    after_write=credentials.note_missing_key,
    readiness=readiness.owned_key,
    status=None,
    secret_outputs=credentials.access_key,
)
ACCESS_KEY = _kind("AccessKey", identity.AccessKey, secrets.key_source, api_version=STORAGE, dry_run=True)
SHARED_SECRET = _kind("SharedSecret", identity.PlatformSecret, secrets.secret_data, namespaced=True)
PROJECT_SECRET = _in_project(
    "ProjectSecret", identity.PlatformSecret, secrets.secret_data, secrets.synced_secret
)

APP = _catalogued("App", apps.App)
SPACE_TEMPLATE = _catalogued(
    "SpaceTemplate", instances.SpaceTemplate, templates.inline_template, templates.app_uses
)
VIRTUAL_CLUSTER_TEMPLATE = _catalogued(
    "VirtualClusterTemplate", instances.VirtualClusterTemplate, templates.inline_template, templates.app_uses
)
SPACE_INSTANCE = _instance("SpaceInstance", instances.SpaceInstance)
VIRTUAL_CLUSTER_INSTANCE = _instance(
    "VirtualClusterInstance", instances.VirtualClusterInstance, secret_outputs=credentials.kubeconfig
)
TASK = _kind(
    "Task",
    apps.Task,
    templates.task,
    templates.app_uses,
    # A task runs once, so an edit would do nothing.
    immutable=[("spec", "task"), ("spec", "target")],
    replacement_warning="The task runs again.",
    readiness=readiness.task,
)

_IN_BOTH_GROUPS = (
    *(NODE_PROVIDER, NODE_TYPE, NODE_CLAIM, NODE_ENVIRONMENT),
    *(CLUSTER, CLUSTER_ACCESS, CLUSTER_ROLE_TEMPLATE, NETWORK_PEER),
    *(PROJECT, TEAM, USER, SHARED_SECRET),
    *(APP, SPACE_TEMPLATE, VIRTUAL_CLUSTER_TEMPLATE, SPACE_INSTANCE, VIRTUAL_CLUSTER_INSTANCE, TASK),
)


def _stored(kind: Kind) -> Kind:
    """The same kind as a CRD, for manifests that name the storage group."""
    return replace(
        kind,
        name=f"vcluster:Stored{kind.kind}",
        api_version=STORAGE,
        status_subresource=kind in (NODE_CLAIM, NODE_ENVIRONMENT),
        dry_run=True,
        secret_outputs=None,
    )


KINDS: Sequence[Kind] = (
    *_IN_BOTH_GROUPS,
    *(OWNED_ACCESS_KEY, ACCESS_KEY, PROJECT_SECRET),
    *map(_stored, _IN_BOTH_GROUPS),
)
