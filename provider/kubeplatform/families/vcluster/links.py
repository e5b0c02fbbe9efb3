"""What each object names, which orders creation and deletion and is checked at preview."""

from collections.abc import Iterator

from kubeplatform.families.vcluster.models.apps import AppReference
from kubeplatform.families.vcluster.names import MANAGEMENT_GROUP, TEMPLATE_KINDS
from kubeplatform.families.vcluster.placement import project_of
from kubeplatform.families.vcluster.walk import each, is_templated, parts_of
from kubeplatform.model.kind import Link, Subject, object_link
from kubeplatform.model.values import Path, dig

_ON_CLUSTERS = {"spec.clusters.*": "Cluster"}
_REFERENCES: dict[str, dict[str, str]] = {
    "NodeProvider": {"spec.*.clusterRef.cluster": "Cluster"},
    "NodeType": {"spec.providerRef": "NodeProvider"},
    "NodeClaim": {"spec.providerRef": "NodeProvider"},
    "NodeEnvironment": {"spec.providerRef": "NodeProvider"},
    "Project": {"spec.allowedClusters.*.name": "Cluster"},
    "ClusterAccess": _ON_CLUSTERS,
    "ClusterRoleTemplate": _ON_CLUSTERS,
    "VirtualClusterTemplate": {"spec.spaceTemplateRef.name": "SpaceTemplate"},
    "Task": {"spec.target.cluster.cluster": "Cluster"},
    **{
        instance: {"spec.templateRef.name": template, "spec.clusterRef.cluster": "Cluster"}
        for instance, template in TEMPLATE_KINDS.items()
    },
}
# These order resources but are not checked: accounts come and go with single sign-on, and the rest
# have checks of their own or are made by the platform.
_ACCOUNTS = {"spec.user": "User", "spec.team": "Team", "spec.owner.user": "User", "spec.owner.team": "Team"}
_ORDER_ONLY = {
    "spec.typeRef": "NodeType",
    "spec.vClusterRef": "VirtualClusterInstance",
    "spec.target.virtualClusterInstance.name": "VirtualClusterInstance",
    "spec.target.spaceInstance.name": "SpaceInstance",
    "spec.localClusterAccessTemplate.spec.clusterRoles.*.name": "ClusterRoleTemplate",
    "spec.members.*.clusterRole": "ClusterRoleTemplate",
}


def references(subject: Subject) -> Iterator[tuple[Path, str, str]]:
    """The path, kind and name of each cluster-scoped object that must exist for this one to work."""
    manifest = subject.manifest
    named = [
        (path, kind, name)
        for pattern, kind in _REFERENCES.get(manifest["kind"], {}).items()
        for path, name in each(manifest, pattern)
    ]
    for path, reference in parts_of(subject, AppReference):
        named += [(at, "App", name) for at, name in each(reference, "name", path)]
    for path, allowed in each(manifest, "spec.allowedTemplates.*"):
        if isinstance(kind := dig(allowed, "kind"), str) and kind in TEMPLATE_KINDS.values():
            named += [(at, kind, name) for at, name in each(allowed, "name", path)]
    for path, kind, name in named:
        if isinstance(name, str) and name not in ("", "*") and not is_templated(name):
            yield path, kind, name


def needs(subject: Subject) -> Iterator[Link]:
    manifest = subject.manifest
    named = [(kind, name) for _, kind, name in references(subject)]
    # Users and teams own each other, which must not become a cycle.
    patterns = {} if manifest["kind"] in ("User", "Team") else _ACCOUNTS | _ORDER_ONLY
    named += [(kind, name) for pattern, kind in patterns.items() for _, name in each(manifest, pattern)]
    named += [(dig(member, "kind"), dig(member, "name")) for _, member in each(manifest, "spec.members.*")]
    if subject.kind and subject.kind.home and (project := project_of(subject)) is not None:
        named.append(("Project", project))
    for kind, name in named:
        if isinstance(kind, str) and isinstance(name, str):
            yield object_link(MANAGEMENT_GROUP, kind, name)

    secrets = [(dig(manifest, "spec", "config"), "secretName", "secretNamespace")]
    secrets.append((dig(manifest, "spec", "bcm", "secretRef"), "name", "namespace"))
    for holder, *fields in secrets:
        name, namespace = (dig(holder, field) for field in fields)
        if isinstance(name, str) and isinstance(namespace, str):
            yield object_link("", "Secret", name, namespace)


def supplies(subject: Subject) -> Iterator[Link]:
    """An object written to the storage group is the same object in the management group."""
    if isinstance(name := dig(subject.manifest, "metadata", "name"), str):
        yield object_link(MANAGEMENT_GROUP, subject.manifest["kind"], name)
