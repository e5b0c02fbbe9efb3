"""What an Application names, so that it is created after those things and deleted before them.

Without its project an Application's finalizer never goes; without its cluster, Argo CD drops the
finalizer and leaves the workloads running.
"""

from collections.abc import Iterator
from contextlib import suppress

from kubeplatform.families.argocd import names
from kubeplatform.families.argocd.specs import effective_sources, text_at
from kubeplatform.families.argocd.stored import value_of
from kubeplatform.families.argocd.syntax import urls
from kubeplatform.model.kind import Link, Subject, object_link
from kubeplatform.model.values import NotKnownYet, dig

_SETTINGS: Link = ("argocd-settings",)


def project_link(name: str) -> Link:
    return object_link(names.GROUP, "AppProject", name)


def host_link(host: str) -> Link:
    return ("argocd-host", host.lower())


def application_needs(subject: Subject) -> Iterator[Link]:
    yield _SETTINGS
    spec = subject.manifest.get("spec")
    with suppress(NotKnownYet):
        yield project_link(text_at(spec, "project") or names.DEFAULT_PROJECT)
    for key in ("name", "server"):
        with suppress(NotKnownYet):
            if value := text_at(spec, "destination", key):
                yield ("argocd-cluster", key, value.rstrip("/"))
    addresses = [text_at(spec, "sourceHydrator", "syncSource", "repoURL")]
    with suppress(NotKnownYet):
        if isinstance(spec, dict) and isinstance(dig(spec, "sourceHydrator") or {}, dict):
            addresses += [text_at(source, "repoURL") for _, source in effective_sources(spec)]
    for address in addresses:
        with suppress(NotKnownYet):
            if url := urls.normalise(address):
                yield ("argocd-repository", url)
                yield host_link(urls.host_of(address))
                yield from (("argocd-repo-creds", url[: end + 1]) for end in range(len(url)))


def setting_supplies(subject: Subject) -> Iterator[Link]:
    """Any Application may be rendered, verified or judged healthy by it, so all of them come after."""
    yield _SETTINGS


def cluster_supplies(subject: Subject) -> Iterator[Link]:
    for key in ("name", "server"):
        with suppress(NotKnownYet):
            yield ("argocd-cluster", key, value_of(subject.manifest, key).rstrip("/"))


def repository_supplies(subject: Subject) -> Iterator[Link]:
    with suppress(NotKnownYet):
        yield ("argocd-repository", urls.normalise(value_of(subject.manifest, "url")))


def repo_creds_supplies(subject: Subject) -> Iterator[Link]:
    with suppress(NotKnownYet):
        yield ("argocd-repo-creds", urls.normalise(value_of(subject.manifest, "url")))
