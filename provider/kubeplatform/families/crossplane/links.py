"""What is created before what, and so deleted after it."""

from collections.abc import Iterator

from kubeplatform.families.crossplane.checks import steps_of
from kubeplatform.families.crossplane.definitions import defined_by
from kubeplatform.model.kind import Link, Subject, kind_link, object_link
from kubeplatform.model.ref import group_of
from kubeplatform.model.values import dig, known_items

# Which of these a composite uses is known only once its pipeline has run, so it waits for all.
# A Provider that went before the composite would leave its cloud resources behind.
_MACHINERY: Link = ("crossplane", "machinery")
# An XRD waits for these, and so does a composite declared as a plain object, which needs only its XRD.
_PROVIDERS: Link = ("crossplane", "providers")


def machinery(_: Subject) -> Iterator[Link]:
    yield _MACHINERY


def providers(_: Subject) -> Iterator[Link]:
    yield _PROVIDERS


def provider_supplies(_: Subject) -> Iterator[Link]:
    yield from (_MACHINERY, _PROVIDERS)


def defined_kinds(subject: Subject) -> Iterator[Link]:
    yield _MACHINERY
    yield from (kind_link(*key) for key, _ in defined_by(subject.manifest))


def pipeline_needs(subject: Subject) -> Iterator[Link]:
    for _, step in steps_of(subject.manifest):
        if isinstance(function := dig(step, "functionRef", "name"), str):
            yield object_link("pkg.crossplane.io", "Function", function)
        credentials = dig(step, "credentials")
        for _, each in known_items(credentials if isinstance(credentials, list) else None):
            name, namespace = (dig(each, "secretRef", part) for part in ("name", "namespace"))
            if isinstance(name, str) and isinstance(namespace, str):
                yield object_link("", "Secret", name, namespace)


def watch_needs(subject: Subject) -> Iterator[Link]:
    yield from pipeline_needs(subject)
    api_version, kind = (dig(subject.manifest, "spec", "watch", part) for part in ("apiVersion", "kind"))
    if isinstance(api_version, str) and isinstance(kind, str):
        yield kind_link(group_of(api_version), kind)
