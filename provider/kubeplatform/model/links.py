"""What one object names and another supplies, which puts the two in order."""

from collections.abc import Iterator
from contextlib import suppress

from kubeplatform.model.kind import Link, Subject, kind_link, object_link
from kubeplatform.model.ref import group_of
from kubeplatform.model.values import NotKnownYet, dig


def _known(links: Iterator[Link]) -> Iterator[Link]:
    """Order is a help, not a check: a malformed or unknown name just gives no link."""
    with suppress(NotKnownYet, TypeError, AttributeError, KeyError):
        yield from (link for link in links if all(isinstance(part, str) for part in link))


def _own(subject: Subject) -> Iterator[Link]:
    manifest = subject.manifest
    group, kind, name = group_of(manifest["apiVersion"]), manifest["kind"], dig(manifest, "metadata", "name")
    yield object_link(group, kind, name)
    yield object_link(group, kind, name, dig(manifest, "metadata", "namespace"))


def _generic_needs(subject: Subject) -> Iterator[Link]:
    yield object_link("", "Namespace", dig(subject.manifest, "metadata", "namespace"))
    yield kind_link(group_of(subject.manifest["apiVersion"]), subject.manifest["kind"])


def _links(subject: Subject, hook: str) -> Iterator[Link]:
    if described := getattr(subject.kind, hook, None):
        yield from described(subject)


def supplies(subject: Subject) -> list[Link]:
    return [*_known(_own(subject)), *_known(_links(subject, "supplies"))]


def needs(subject: Subject) -> list[Link]:
    return [*_known(_generic_needs(subject)), *_known(_links(subject, "needs"))]
