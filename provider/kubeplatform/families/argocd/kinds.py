"""The kinds that Argo CD reads."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from kubeplatform.families import kind_named
from kubeplatform.families.argocd import links, names, readiness, stored, syncing, writers
from kubeplatform.families.argocd.checks import admission, application, credentials, project, settings
from kubeplatform.families.argocd.models.application import Application
from kubeplatform.families.argocd.models.project import AppProject
from kubeplatform.families.argocd.models.settings import (
    ClusterConfig,
    KnownTypeField,
    OverrideIgnoreDiff,
    ResourceActions,
)
from kubeplatform.model.kind import Check, Kind, Link, Subject
from kubeplatform.model.values import dig

APPLICATION = Kind(
    name="argocd:Application",
    api_version=names.API_VERSION,
    kind="Application",
    plural="applications",
    namespaced=True,
    status_subresource=False,
    model=Application,
    significant_empty=[
        ("spec", "revisionHistoryLimit"),
        ("spec", "source", "plugin"),
        ("spec", "sources", "*", "plugin"),
        ("spec", "sourceHydrator", "drySource", "plugin"),
        ("spec", "syncPolicy", "automated"),
        ("spec", "syncPolicy", "automated", "enabled"),
        ("spec", "syncPolicy", "managedNamespaceMetadata"),
        ("spec", "syncPolicy", "retry"),
    ],
    checks=[
        application.check_sources,
        application.check_destination,
        application.check_sync_settings,
        admission.check_admission,
    ],
    needs=links.application_needs,
    replacement_warning="If it cascades, deleting the old Application deletes its workloads too.",
    preserve=writers.preserve_application,
    stamp=syncing.request_refresh,
    after_write=syncing.start_sync,
    readiness=readiness.readiness,
    status=readiness.status,
)

APP_PROJECT = Kind(
    name="argocd:AppProject",
    api_version=names.API_VERSION,
    kind="AppProject",
    plural="appprojects",
    namespaced=True,
    status_subresource=False,
    model=AppProject,
    significant_empty=[("spec", "namespaceResourceWhitelist"), ("spec", "orphanedResources")],
    checks=[
        project.check_duplicates,
        project.check_patterns,
        project.check_negations,
        project.check_roles,
        project.check_windows,
        project.check_service_accounts,
        admission.check_blast_radius,
    ],
    preserve=writers.preserve_project,
)


def _secret(
    name: str, secret_type: str, checks: Sequence[Check], supplies: Callable[[Subject], Iterable[Link]]
) -> Kind:
    return replace(
        kind_named("core:Secret"),
        name=name,
        matches=lambda manifest: bool(stored.secret_type(manifest) == secret_type),
        secrets=stored.hidden_paths,
        checks=[*checks, credentials.check_key_spelling, credentials.check_registered_once],
        supplies=supplies,
    )


_REPOSITORY_CHECKS = (
    credentials.check_repository_values,
    credentials.check_repository_login,
    credentials.check_oci,
)
CLUSTER = _secret("argocd:Cluster", "cluster", [credentials.check_cluster], links.cluster_supplies)
REPOSITORY = _secret("argocd:Repository", "repository", _REPOSITORY_CHECKS, links.repository_supplies)
REPO_CREDS = _secret("argocd:RepoCreds", "repo-creds", _REPOSITORY_CHECKS, links.repo_creds_supplies)

_CHECKED_CONFIG_MAPS = (names.SETTINGS, names.TLS_CERTIFICATES, names.GPG_KEYS, names.KNOWN_HOSTS)
SETTINGS = replace(
    kind_named("core:ConfigMap"),
    name="argocd:Settings",
    matches=lambda manifest: dig(manifest, "metadata", "name") in _CHECKED_CONFIG_MAPS,
    checks=[settings.check_settings],
)

KINDS = (APPLICATION, APP_PROJECT, CLUSTER, REPOSITORY, REPO_CREDS, SETTINGS)
EXTRA_INPUTS = (ClusterConfig, KnownTypeField, OverrideIgnoreDiff, ResourceActions)
