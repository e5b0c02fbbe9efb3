"""One Argo CD installation as a check sees it: its projects, clusters, repositories and settings."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kubeplatform.families.argocd import names
from kubeplatform.families.argocd.permissions import Answer, Target, namespace_listed, some
from kubeplatform.families.argocd.specs import items_at, text_at
from kubeplatform.families.argocd.stored import secret_type, value_of
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, dig


@dataclass(frozen=True, eq=False)
class Registration:
    """A cluster Secret. Any field may be UNKNOWN."""

    secret: Manifest
    name: str
    server: str
    project: str
    namespaces: str


@dataclass(frozen=True, eq=False)
class Project:
    """An AppProject with all that the controller adds to it. Any item may be UNKNOWN."""

    manifest: Manifest
    source_repos: Sequence[str]
    destinations: Sequence[Manifest]
    windows: Sequence[Manifest]
    own_clusters: Sequence[Registration]
    inherits: Sequence[str]

    @property
    def name(self) -> str:
        return text_at(self.manifest, "metadata", "name")

    @property
    def namespace(self) -> str:
        return text_at(self.manifest, "metadata", "namespace")


class Installation:
    """What Argo CD reads from one namespace: as it will be after this run, or as it is now.

    The namespace is empty for a project that does not state its own.
    """

    def __init__(self, inventory: Inventory, namespace: str, planned: bool) -> None:
        self._inventory = inventory
        self._namespace = namespace
        self._planned = planned
        self._projects: dict[str, Project] = {}
        self._config_maps: dict[str, Manifest | None] = {}
        self.sees_every_cluster = True

    @classmethod
    def of(cls, inventory: Inventory, namespace: str, *, planned: bool = True) -> "Installation":
        return inventory.memo((__name__, namespace, planned), lambda: cls(inventory, namespace, planned))

    def project(self, manifest: Manifest) -> Project:
        name = text_at(manifest, "metadata", "name")
        if name not in self._projects or self._projects[name].manifest is not manifest:
            self._projects[name] = self._extend(manifest, name)
        return self._projects[name]

    def find_project(self, name: str) -> Manifest | None:
        find = self._inventory.find if self._planned else self._inventory.find_live
        return find(names.API_VERSION, "AppProject", name, self._namespace)

    def registered(self, destination: Manifest) -> Sequence[Registration]:
        name, server = text_at(destination, "name"), text_at(destination, "server")
        return self._by_server.get(server.rstrip("/"), ()) if server else self._by_name.get(name, ())

    def target(self, destination: Manifest) -> Target:
        """The destination with both its name and its server, as far as they can be known."""
        name, server = text_at(destination, "name"), text_at(destination, "server")
        if name is UNKNOWN or server is UNKNOWN:
            return Target(UNKNOWN, UNKNOWN)
        found = self.registered(destination)
        if len(found) == 1:
            return Target(found[0].name, found[0].server)
        if found:
            return Target(name or UNKNOWN, server.rstrip("/") or UNKNOWN)
        return Target(name or UNKNOWN, server.rstrip("/") or UNKNOWN, *self._identified)

    def enables_namespace(self, namespace: str) -> Answer:
        """Whether the controller watches Applications there, going by its ConfigMap."""
        parameters = self._config_map(names.PARAMETERS)
        listed = text_at(parameters, "data", "application.namespaces")
        if parameters is None or listed is UNKNOWN:
            return None
        return namespace_listed([pattern.strip() for pattern in listed.split(",")], namespace)

    @cached_property
    def clusters(self) -> Sequence[Registration]:
        found = []
        for secret in self._secrets("cluster"):
            name, server, project, namespaces = (
                value_of(secret, key) for key in ("name", "server", "project", "namespaces")
            )
            server = server if server is UNKNOWN else server.rstrip("/")
            found.append(Registration(secret, name, server, project, namespaces))
            self.sees_every_cluster &= name is not UNKNOWN and server is not UNKNOWN
        replaced = any(it.server is not UNKNOWN and it.server == names.IN_CLUSTER_SERVER for it in found)
        enabled = text_at(self._config_map(names.SETTINGS), "data", "cluster.inClusterEnabled")
        if not replaced and (enabled is UNKNOWN or enabled != "false"):
            found.append(Registration({}, names.IN_CLUSTER_NAME, names.IN_CLUSTER_SERVER, "", ""))
        return found

    @cached_property
    def _by_name(self) -> Mapping[Any, Sequence[Registration]]:
        return _grouped(self.clusters, lambda cluster: cluster.name)

    @cached_property
    def _by_server(self) -> Mapping[Any, Sequence[Registration]]:
        return _grouped(self.clusters, lambda cluster: cluster.server)

    @cached_property
    def _identified(self) -> tuple[frozenset[str], frozenset[str]]:
        whole = [it for it in self.clusters if it.name is not UNKNOWN and it.server is not UNKNOWN]
        return frozenset(it.name for it in whole), frozenset(it.server for it in whole)

    @cached_property
    def _clusters_by_project(self) -> Mapping[Any, Sequence[Registration]]:
        return _grouped(self.clusters, lambda cluster: cluster.project)

    @cached_property
    def _repositories_by_project(self) -> Mapping[Any, Sequence[Manifest]]:
        return _grouped(self._secrets("repository"), lambda secret: value_of(secret, "project"))

    def _extend(self, manifest: Manifest, name: str) -> Project:
        inherited = self._global_projects(manifest, name)
        repositories, destinations, windows = (
            [item for project in (manifest, *inherited.values()) for item in items_at(project, "spec", key)]
            for key in ("sourceRepos", "destinations", "syncWindows")
        )
        repositories += [value_of(secret, "url") for secret in self._repositories_by_project.get(name, ())]
        clusters = list(self._clusters_by_project.get(name, ()))
        for cluster in clusters:
            destinations += [{"server": cluster.server, "namespace": it} for it in _namespaces(cluster)]
        # A Secret whose project is not known yet may belong to this one.
        if None in self._repositories_by_project:
            repositories.append(UNKNOWN)
        if None in self._clusters_by_project:
            destinations.append(UNKNOWN)
            clusters.append(Registration({}, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN))
        return Project(manifest, repositories, destinations, windows, clusters, list(inherited))

    def _global_projects(self, manifest: Manifest, name: str) -> Mapping[str, Manifest]:
        found: dict[str, Manifest] = {}
        try:
            for setting in self.global_project_settings:
                parent = text_at(setting, "projectName")
                labels = dig(manifest, "metadata", "labels")
                if parent != name and _selects(dig(setting, "labelSelector"), labels):
                    project = self.find_project(parent)
                    if project is None:
                        break  # Argo CD gives up on the rest of the list too.
                    found[parent] = project
        except NotKnownYet as unanswered:
            self._inventory.skip(unanswered)
            found[""] = UNKNOWN
        return found

    @cached_property
    def global_project_settings(self) -> Sequence[Manifest]:
        text = text_at(self._config_map(names.SETTINGS), "data", "globalProjects")
        if not text:
            return ()
        from kubeplatform.files import parse_yaml

        try:
            return items_at(next(iter(parse_yaml(text, "globalProjects")), None))
        except PlatformError:
            return ()  # Argo CD only logs it.

    def _config_map(self, name: str) -> Manifest | None:
        if name not in self._config_maps:
            declared = [
                subject.manifest
                for subject in (self._inventory.declared("v1", "ConfigMap") if self._planned else ())
                if _is(dig(subject.manifest, "metadata", "name"), name) and self._holds(subject.manifest)
            ]
            live = [it for it in self._live("ConfigMap", names.PART_OF_LABEL) if Ref.of(it).name == name]
            self._config_maps[name] = next(iter(declared + live), None)
        return self._config_maps[name]

    def _secrets(self, kind: str) -> Sequence[Manifest]:
        declared = []
        for subject in self._inventory.declared("v1", "Secret") if self._planned else ():
            own_type = secret_type(subject.manifest)
            if self._holds(subject.manifest) and (own_type is UNKNOWN or own_type == kind):
                declared.append({"stringData": UNKNOWN} if own_type is UNKNOWN else subject.manifest)
        replaced = _grouped(declared, lambda secret: text_at(secret, "metadata", "name"))
        live = self._live("Secret", {names.SECRET_TYPE_LABEL: kind})
        return declared + [secret for secret in live if Ref.of(secret).name not in replaced]

    def _holds(self, manifest: Manifest) -> bool:
        own = text_at(manifest, "metadata", "namespace")
        return own is UNKNOWN or not own or not self._namespace or own == self._namespace

    def _live(self, kind: str, labels: Mapping[str, str]) -> Sequence[Manifest]:
        try:
            namespace = self._namespace or self._inventory.cluster.default_namespace
            return self._inventory.live("v1", kind, namespace, labels)
        except NotKnownYet as unanswered:
            self._inventory.skip(unanswered)
            self.sees_every_cluster &= kind != "Secret"
            return ()


def project_of(application: Manifest, inventory: Inventory) -> Manifest | None:
    """The Application's project. Its namespace is Argo CD's, which need not be the Application's."""
    name = text_at(application, "spec", "project") or names.DEFAULT_PROJECT
    namespace = text_at(application, "metadata", "namespace")
    namespace = "" if namespace is UNKNOWN else namespace
    if beside := inventory.find_declared(names.API_VERSION, "AppProject", name, namespace):
        return beside.manifest
    elsewhere = inventory.find_declared(names.API_VERSION, "AppProject", name)
    try:
        namespace = namespace or inventory.cluster.default_namespace
        live = inventory.find_live(names.API_VERSION, "AppProject", name, namespace)
    except NotKnownYet:
        if elsewhere is None:
            raise
        live = None
    if live:
        return live
    if elsewhere:
        return elsewhere.manifest
    candidates = inventory.memo(project_of, lambda: _live_projects(inventory)).get(name, ())
    if len(candidates) > 1:
        raise NotKnownYet(f"Applications of project {name}, which several Argo CD installations have")
    return next(iter(candidates), None)


def installation_of(project: Manifest, inventory: Inventory, *, planned: bool = True) -> Installation:
    namespace = text_at(project, "metadata", "namespace")
    return Installation.of(inventory, "" if namespace is UNKNOWN else namespace, planned=planned)


def scoped_to(project: Project, cluster: Target) -> Answer:
    def same(left: str, right: str) -> Answer:
        return None if left is UNKNOWN or right is UNKNOWN else left == right

    def is_it(own: Registration) -> Answer:
        by_name, by_server = same(own.name, cluster.name), same(own.server, cluster.server)
        return bool(by_name or by_server) if (by_name, by_server) != (None, None) else None

    return some(map(is_it, project.own_clusters))


def _live_projects(inventory: Inventory) -> Mapping[Any, Sequence[Manifest]]:
    return _grouped(inventory.live(names.API_VERSION, "AppProject"), lambda it: Ref.of(it).name)


def _grouped(items: Sequence[Any], key: Callable[[Any], str]) -> Mapping[str | None, Sequence[Any]]:
    """Items whose key is unknown go under None."""
    groups: dict[str | None, list[Any]] = defaultdict(list)
    for item in items:
        value = key(item)
        groups[None if value is UNKNOWN else value].append(item)
    return dict(groups)


def _is(value: object, text: str) -> bool:
    return isinstance(value, str) and value == text


def _namespaces(cluster: Registration) -> Sequence[str]:
    if cluster.namespaces is UNKNOWN:
        return [UNKNOWN]
    return [name for part in cluster.namespaces.split(",") if (name := part.strip())] or ["*"]


def _selects(selector: object, labels: Mapping[str, str] | None) -> bool:
    """An empty selector selects everything."""
    labels = labels or {}

    def holds(expression: object) -> bool:
        key, operator = text_at(expression, "key"), text_at(expression, "operator")
        listed = key in labels and labels[key] in items_at(expression, "values")
        outcomes = {"In": listed, "NotIn": not listed, "Exists": key in labels}
        return {**outcomes, "DoesNotExist": key not in labels}.get(operator, False)

    wanted = dig(selector, "matchLabels")
    equal = not isinstance(wanted, dict) or all(labels.get(key) == value for key, value in wanted.items())
    return equal and all(map(holds, items_at(selector, "matchExpressions")))
