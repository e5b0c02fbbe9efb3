"""Where an object lives: the namespace of its project, and the cluster that an instance runs on."""

import re
from collections.abc import Iterable, Iterator

from kubeplatform.families.vcluster.names import DEFAULT_PREFIX, LEGACY_PREFIX, MANAGEMENT
from kubeplatform.model.cluster import Cluster
from kubeplatform.model.errors import Denied, KindNotServed, PlatformError
from kubeplatform.model.kind import Options, Subject
from kubeplatform.model.values import UNKNOWN, Path, dig

_PREFIXES: dict[Cluster, str] = {}


def is_project_name(name: object) -> bool:
    return isinstance(name, str) and re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,59}[a-z0-9])?", name) is not None


def project_namespace(options: Options, cluster: Cluster) -> str | None:
    project = options.get("project")
    if not project:
        return None
    if cluster not in _PREFIXES:
        _PREFIXES[cluster] = _namespace_prefix(cluster)
    return f"{_PREFIXES[cluster]}{project}"


def _namespace_prefix(cluster: Cluster) -> str:
    try:
        # A Self is a question, like a SelfSubjectReview: nothing is stored.
        reply = cluster.create({"apiVersion": MANAGEMENT, "kind": "Self", "metadata": {}})
    except KindNotServed:
        cluster.resource(MANAGEMENT, "Project")  # Raises if there is no platform, so that nothing is cached.
        return DEFAULT_PREFIX
    except Denied as error:
        raise PlatformError(
            f"cannot ask the platform how it names project namespaces ({error}); "
            "allow creating selves, or give metadata.namespace in place of project="
        ) from error
    prefix: str | None = dig(reply, "status", "projectNamespacePrefix")
    return LEGACY_PREFIX if prefix is None else prefix


def project_of(subject: Subject) -> str | None:
    """The project that an object is declared in, as far as can be told offline. It may be UNKNOWN."""
    project: str | None = subject.options.get("project")
    if project is not None:
        return project if project is UNKNOWN or is_project_name(project) else None
    namespace: str | None = dig(subject.manifest, "metadata", "namespace")
    if namespace is None or namespace is UNKNOWN:
        return namespace
    prefix = next(filter(namespace.startswith, (LEGACY_PREFIX, DEFAULT_PREFIX)), None)
    return namespace.removeprefix(prefix) if prefix else None


def relocations(old: Subject, new: Subject) -> Iterator[Path]:
    paths = [("spec", "clusterRef", field) for field in ("cluster", "namespace", "virtualCluster")]
    return _moved(old, new, paths)


def provider_moves(old: Subject, new: Subject) -> Iterator[Path]:
    return _moved(old, new, [("spec", "kubeVirt", "clusterRef", field) for field in ("cluster", "namespace")])


def _moved(old: Subject, new: Subject, paths: Iterable[Path]) -> Iterator[Path]:
    """Naming a place that was left to the platform, or ceasing to, may be no move: the server judges."""
    for path in paths:
        was, will_be = dig(old.manifest, *path), dig(new.manifest, *path)
        if was and (will_be is UNKNOWN or (will_be and will_be != was)):
            yield path
