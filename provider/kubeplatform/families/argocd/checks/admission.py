"""An Application against its project, and a project's change against its live Applications."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from kubeplatform.families.argocd import names, windows
from kubeplatform.families.argocd.checks.support import listing, where_known
from kubeplatform.families.argocd.installation import (
    Installation,
    Project,
    installation_of,
    project_of,
    scoped_to,
)
from kubeplatform.families.argocd.permissions import (
    Answer,
    covers_source,
    destination_permitted,
    namespace_listed,
    source_permitted,
)
from kubeplatform.families.argocd.specs import effective_sources, is_automated, items_at, text_at
from kubeplatform.families.argocd.syntax.urls import shown
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.findings import Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, Path, dig

SOURCE = Rule("argocd-source-not-permitted", "error", "The project does not permit this repository.")
DESTINATION = Rule(
    "argocd-destination-not-permitted", "error", "The project does not permit this destination."
)
NAMESPACE = Rule(
    "argocd-namespace-not-permitted", "error", "The project takes no Applications from this namespace."
)
AMBIGUOUS = Rule(
    "argocd-ambiguous-cluster", "error", "Several registered clusters have the destination's name."
)
NO_PROJECT = Rule("argocd-unknown-project", "warning", "The project is neither declared nor in the cluster.")
NO_CLUSTER = Rule("argocd-unknown-cluster", "warning", "The destination is not a registered cluster.")
UNWATCHED = Rule(
    "argocd-namespace-not-enabled", "warning", "Argo CD is not set to watch the Application's namespace."
)
WINDOW = Rule("argocd-sync-window-closed", "warning", "A sync window keeps the Application from syncing now.")
BLAST_RADIUS = Rule(
    "argocd-blast-radius", "warning", "A change to a project stops it permitting live Applications."
)


def check_admission(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    application = subject.manifest
    manifest = project_of(application, inventory)
    if manifest is None:
        name = application["spec"]["project"] or names.DEFAULT_PROJECT
        message = f"there is no project {name}, so Argo CD will refuse this; declare it, or correct the name"
        yield NO_PROJECT.at(("spec", "project"), message)
        return
    installation = installation_of(manifest, inventory)
    project = installation.project(manifest)
    yield from refusals(application, project, installation, inventory)
    with where_known(inventory):
        yield from _check_cluster(application["spec"]["destination"], installation)
    with where_known(inventory):
        namespace = _foreign_namespace(application, project, inventory)
        if namespace and installation.enables_namespace(namespace) is False:
            yield UNWATCHED.at(
                ("metadata", "namespace"),
                f"Argo CD will ignore it; add {namespace} to application.namespaces in {names.PARAMETERS}",
            )
    manual = bool(subject.options.get("sync")) or not is_automated(application["spec"])
    until = windows.why_closed(windows.applicable(project.windows, application), inventory.now, manual=manual)
    if until:
        yield WINDOW.at(
            ("spec", "project"),
            f"the sync windows of project {project.name} block {'manual' if manual else 'automated'} syncs "
            f"{until}; deploy then, or change the windows",
        )


def refusals(
    application: Manifest, project: Project, installation: Installation, inventory: Inventory
) -> Iterator[Problem]:
    """Why the controller would refuse the Application. Nothing, if it would not or might not."""

    def refused(answer: Answer, question: str) -> bool:
        if answer is None:
            inventory.skip(f"whether projects permit {question} that depend on something not known yet")
        return answer is False

    with where_known(inventory):
        namespace = _foreign_namespace(application, project, inventory)
        listed = items_at(project.manifest, "spec", "sourceNamespaces")
        if namespace and refused(namespace_listed(listed, namespace), "namespaces"):
            yield NAMESPACE.at(
                ("metadata", "namespace"),
                f"project {project.name}, in namespace {_namespace_of(project.manifest, inventory)}, "
                f"takes no Applications from namespace {namespace}; put both in Argo CD's namespace, "
                f"or add {namespace} to the project's sourceNamespaces",
            )
    with where_known(inventory):
        for path, url in _repositories(application["spec"]):
            if refused(source_permitted(project.source_repos, url), "repositories"):
                yield SOURCE.at(path, _source_refusal(project, url))
    with where_known(inventory):
        destination = application["spec"]["destination"]
        cluster, namespace = installation.target(destination), text_at(destination, "namespace")
        if refused(destination_permitted(project.destinations, cluster, namespace), "destinations"):
            yield DESTINATION.at(
                ("spec", "destination"),
                f"project {project.name} does not permit {_place(destination)} (it lists "
                f"{listing(map(_place, project.destinations))}); change the destination, or the project's",
            )
        elif dig(project.manifest, "spec", "permitOnlyProjectScopedClusters") and refused(
            # Unless every cluster can be seen, the project's own may be among those that cannot.
            scoped_to(project, cluster) or (False if _is_certain(installation, destination) else None),
            "destinations",
        ):
            yield DESTINATION.at(
                ("spec", "destination"),
                f"project {project.name} permits only its own clusters, and this is not one; "
                f"register the cluster with project {project.name}, or choose another",
            )


def _is_certain(installation: Installation, destination: Manifest) -> bool:
    found = installation.registered(destination)
    return all(it.project is not UNKNOWN for it in found) and (bool(found) or installation.sees_every_cluster)


def _foreign_namespace(application: Manifest, project: Project, inventory: Inventory) -> str:
    """The Application's namespace, if it is known not to be Argo CD's own."""
    own, home = (_namespace_of(manifest, inventory) for manifest in (application, project.manifest))
    return own if own and home and own != home else ""


def _namespace_of(manifest: Manifest, inventory: Inventory) -> str:
    """An object that names none goes in the connection's. Empty if there is no connection."""
    if stated := text_at(manifest, "metadata", "namespace"):
        return stated
    try:
        return inventory.cluster.default_namespace
    except (NotKnownYet, PlatformError):
        return ""


def _repositories(spec: Manifest) -> Iterator[tuple[Path, str]]:
    paths = [(*path, "repoURL") for path, _ in effective_sources(spec)]
    for path in [*paths, ("sourceHydrator", "syncSource", "repoURL")]:
        url = text_at(spec, *path)
        if url is UNKNOWN or url:
            yield ("spec", *path), url


def _source_refusal(project: Project, url: str) -> str:
    patterns = [pattern for pattern in project.source_repos if pattern is not UNKNOWN]
    start = f"project {project.name} does not permit {'any repository' if url is UNKNOWN else shown(url)}"
    for pattern in patterns:
        if pattern.startswith("!") and covers_source(pattern, url):
            return f"{start}, because of {shown(pattern)}; use another repository, or remove that entry"
    return f"{start} (it lists {listing(map(shown, patterns))}); use one of those, or add it to sourceRepos"


def _place(destination: Manifest) -> str:
    name, server, namespace = (
        "<unknown>" if (text := text_at(destination, key)) is UNKNOWN else shown(text)
        for key in ("name", "server", "namespace")
    )
    cluster = " or ".join(filter(None, (name, server))) or "no cluster"
    return f"{f'namespace {namespace}' if namespace else 'no namespace'} on {cluster}"


def _check_cluster(destination: Manifest, installation: Installation) -> Iterator[Problem]:
    field = "server" if destination.get("server") else "name"
    found = installation.registered(destination)
    if field == "name" and destination.get("name") and len({cluster.server for cluster in found}) > 1:
        servers = listing(shown(cluster.server) for cluster in found)
        message = f"it is the name of several clusters ({servers}); rename all but one, or give server"
        yield AMBIGUOUS.at(("spec", "destination", "name"), message)
    elif not found and destination.get(field) and installation.sees_every_cluster:
        yield NO_CLUSTER.at(
            ("spec", "destination", field),
            f"Argo CD has no cluster {shown(destination[field])}, and will refuse this until it has; "
            f"declare an argocd.Cluster, or correct the {field}",
        )


def check_blast_radius(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    name = text_at(subject.manifest, "metadata", "name")
    namespace = text_at(subject.manifest, "metadata", "namespace") or inventory.cluster.default_namespace
    now, then = (Installation.of(inventory, namespace, planned=planned) for planned in (False, True))
    if now.find_project(name) is None:
        return
    by_project = inventory.memo((BLAST_RADIUS, namespace), lambda: _live_applications(inventory, namespace))
    is_global = any(text_at(setting, "projectName") == name for setting in then.global_project_settings)
    lost = []
    for member in by_project if is_global else [name]:
        old, new = now.find_project(member), then.find_project(member)
        if old is None or new is None or (member != name and name not in then.project(new).inherits):
            continue
        for live in by_project.get(member, ()):
            ref = Ref.of(live)
            declared = inventory.find_declared(ref.api_version, ref.kind, ref.name, ref.namespace)
            planned = {**live, "spec": declared.manifest.get("spec")} if declared else live
            with where_known(inventory):
                if (text_at(planned, "spec", "project") or names.DEFAULT_PROJECT) != member:
                    continue
                # A fault that comes with the Application's own change is not the project's doing.
                reason = next(refusals(live, then.project(new), then, inventory), None)
                stays = reason and any(refusals(planned, then.project(new), then, inventory))
                if reason and stays and not any(refusals(live, now.project(old), now, inventory)):
                    lost.append(f"{ref.namespace}/{ref.name} ({_LOST[reason.rule]})")
    if lost:
        yield BLAST_RADIUS.at(
            ("spec",),
            f"this change stops Argo CD syncing {len(lost)} live Application{'s' * (len(lost) > 1)}: "
            f"{listing(sorted(lost))}; move them first, or keep what they need",
        )


_LOST = {SOURCE: "repository", DESTINATION: "destination", NAMESPACE: "namespace"}


def _live_applications(inventory: Inventory, namespace: str) -> Mapping[str, Sequence[Manifest]]:
    try:
        applications = inventory.live(names.API_VERSION, "Application")
    except NotKnownYet:
        applications = inventory.live(names.API_VERSION, "Application", namespace)
        inventory.skip(f"Applications outside namespace {namespace}, which this identity may not list")
    by_project = defaultdict(list)
    for application in applications:
        if dig(application, "status", "controllerNamespace") in (None, "", namespace):
            by_project[text_at(application, "spec", "project") or names.DEFAULT_PROJECT].append(application)
    return by_project
