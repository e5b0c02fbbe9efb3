"""Checks for every kind: fields that exclude each other, references, and the platform's version."""

from collections.abc import Iterator, Mapping, Sequence

from kubeplatform.families.vcluster.checks.lookup import declared, did_you_mean, find_spec, listed
from kubeplatform.families.vcluster.compatibility import schema_lacks, versioned_fields
from kubeplatform.families.vcluster.links import references
from kubeplatform.families.vcluster.models import apps, identity, instances, nodes, projects
from kubeplatform.families.vcluster.models.clusters import ClusterSpec
from kubeplatform.families.vcluster.models.common import UserOrTeam
from kubeplatform.families.vcluster.names import LOCAL_CLUSTER, PROVIDER_TYPES
from kubeplatform.families.vcluster.placement import is_project_name, project_of
from kubeplatform.families.vcluster.planning import MERGED_TEMPLATES
from kubeplatform.families.vcluster.walk import each, is_set, parts
from kubeplatform.model.base import Model
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.findings import Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, Path, dig

EXCLUSIVE = Rule("vcluster-exclusive-fields", "error", "Fields are given together that exclude each other.")
AMBIGUOUS = Rule(
    "vcluster-ambiguous-fields", "warning", "Fields are given together of which only one is likely to count."
)
MISSING_REFERENCE = Rule(
    "vcluster-missing-reference", "warning", "A name matches nothing that is declared or on the platform."
)
UNSUPPORTED = Rule("vcluster-unsupported-field", "error", "The platform's version does not have a field.")
PROJECT_NAME = Rule(
    "vcluster-invalid-project-name", "error", "A project's name cannot be part of a namespace."
)
NO_PROJECT = Rule("vcluster-no-project", "warning", "An object that belongs in a project names none.")

_ALTERNATIVES: Mapping[type[Model], tuple[Rule, Sequence[Sequence[str]]]] = {
    nodes.NodeProviderSpec: (EXCLUSIVE, [PROVIDER_TYPES]),
    nodes.KubeVirtNodeType: (EXCLUSIVE, [*MERGED_TEMPLATES.items()]),
    nodes.ClusterApiNodeType: (EXCLUSIVE, [*MERGED_TEMPLATES.items()]),
    instances.SpaceInstanceSpec: (EXCLUSIVE, [("template", "templateRef")]),
    instances.VirtualClusterInstanceSpec: (EXCLUSIVE, [("template", "templateRef")]),
    nodes.TerraformTemplate: (AMBIGUOUS, [("inline", "git")]),
    nodes.TerraformEnvironmentTemplate: (AMBIGUOUS, [("inline", "git")]),
    nodes.TerraformGit: (AMBIGUOUS, [("branch", "tag", "commit")]),
    UserOrTeam: (AMBIGUOUS, [("user", "team")]),
    ClusterSpec: (AMBIGUOUS, [("config", "networkPeer")]),
    identity.AccessKeySpec: (AMBIGUOUS, [("user", "team", "subject")]),
    apps.ReleaseConfig: (AMBIGUOUS, [("chart", "manifests", "bash")]),
    apps.TaskDefinition: (AMBIGUOUS, [("appTask", "helm")]),
    apps.TaskTarget: (AMBIGUOUS, [("cluster", "spaceInstance", "virtualClusterInstance")]),
    projects.ArgoIntegration: (AMBIGUOUS, [("virtualClusterInstance", "cluster")]),
    projects.VaultAuth: (AMBIGUOUS, [("token", "tokenSecretRef")]),
}
_MOST_SUGGESTIONS = 20
"""Each suggestion compares against every name, so only the first few misses get one."""


def alternatives(subject: Subject, _: Inventory) -> Iterator[Problem]:
    assert subject.kind and subject.kind.model
    for path, model, part in parts(subject.kind.model, subject.manifest):
        rule, groups = _ALTERNATIVES.get(model, (EXCLUSIVE, ()))
        for group in groups:
            if len(given := [name for name in group if is_set(part.get(name))]) > 1:
                cause = "exclude each other" if rule is EXCLUSIVE else "are alternatives, and only one counts"
                yield rule.at((*path, given[-1]), f"{' and '.join(given)} {cause}; keep one of them")


def named_objects(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    for path, kind, name in references(subject):
        yield from _existing(inventory, path, kind, name)


def project_name(subject: Subject, _: Inventory) -> Iterator[Problem]:
    for path, name in each(subject.manifest, "metadata.name"):
        if not is_project_name(name):
            yield PROJECT_NAME.at(
                path, "it becomes part of a namespace; use at most 61 lower-case letters, digits and dashes"
            )


def own_project(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    path = ("metadata", "namespace")
    given = subject.options.get("project")
    has_namespace, has_project = dig(subject.manifest, *path) is not None, given is not None
    if has_project and given is not UNKNOWN and not is_project_name(given):
        yield PROJECT_NAME.at(
            path, "project= is not the name of a project; give one, as in project=shop.name"
        )
    elif has_namespace and has_project:
        yield EXCLUSIVE.at(path, "project= and a namespace both say where it belongs; keep one of them")
    elif not has_namespace and not has_project:
        yield NO_PROJECT.at(
            path, "it will go into the connection's namespace; give project=, or the project's namespace"
        )
    elif project := project_of(subject):
        yield from _existing(inventory, path, "Project", project)


def _existing(inventory: Inventory, path: Path, kind: str, name: str) -> Iterator[Problem]:
    """Only a warning, since a Helm release in the same run may bring it, or it may be hidden from us."""
    if (kind, name) == ("Cluster", LOCAL_CLUSTER):
        return  # It comes with the platform.
    try:
        if find_spec(inventory, kind, name) is not None:
            return
    except NotKnownYet as reason:
        inventory.skip(reason)
        return
    hints: dict[tuple[str, str], str] = inventory.memo("vcluster hints", dict)
    if (kind, name) not in hints and len(hints) < _MOST_SUGGESTIONS:
        others = (*(other.manifest for other in declared(inventory, kind)), *listed(inventory, kind))
        names = (dig(other, "metadata", "name") for other in others)
        hints[kind, name] = did_you_mean(name, (known for known in names if isinstance(known, str)))
    yield MISSING_REFERENCE.at(
        path,
        f"no {kind} {name} is declared or on the platform{hints.get((kind, name), '')}; "
        "correct the name, or declare it",
    )


def platform_version(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    """The platform's own schema settles it, whatever its version is called."""
    kind = subject.kind
    assert kind and kind.model
    for path, complaint in versioned_fields(kind.model, subject.manifest):
        schemas, roots = inventory.memo(
            ("vcluster schemas", kind.api_version), lambda: _schemas(inventory, kind.api_version)
        )
        if kind.kind in roots and schema_lacks(schemas, roots[kind.kind], path):
            yield UNSUPPORTED.at(path, complaint)


def _schemas(inventory: Inventory, api_version: str) -> tuple[Manifest, Manifest]:
    """Every schema of the group by its name, and those of its kinds by kind."""
    try:
        document = inventory.cluster.request("GET", f"/openapi/v3/apis/{api_version}")
    except PlatformError as error:
        raise NotKnownYet(
            "whether vCluster Platform is new enough for every field, which the write itself will show"
        ) from error
    schemas = dig(document, "components", "schemas") or {}
    return schemas, {
        served["kind"]: schema
        for schema in schemas.values()
        for served in schema.get("x-kubernetes-group-version-kind", ())
        if f"{served['group']}/{served['version']}" == api_version
    }
