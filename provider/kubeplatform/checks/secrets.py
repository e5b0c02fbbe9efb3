"""Finds the secrets in a manifest."""

from collections.abc import Iterable

from kubeplatform.checks.schema import typed_fields
from kubeplatform.model.authored import content
from kubeplatform.model.base import Secret
from kubeplatform.model.kind import Subject
from kubeplatform.model.redaction import Redactor
from kubeplatform.model.values import NotKnownYet, Path, dig


def secret_paths(subject: Subject) -> list[Path]:
    """Where the program gave a Pulumi secret, and the fields that are secret by nature."""
    paths, kind = list(subject.secret_paths), subject.kind
    if kind and kind.model:
        paths.extend(
            path
            for path, _, field in typed_fields(kind.model, content(subject.manifest))
            if field and field.markers and field.marker(Secret)
        )
    if kind and kind.secrets:
        try:
            paths.extend(kind.secrets(subject.manifest))
        except (NotKnownYet, TypeError, AttributeError):
            # The manifest is partly unknown or malformed, so there is no telling: hide it all.
            paths.extend((key,) for key in content(subject.manifest))
    return [path for path in dict.fromkeys(paths) if dig(subject.manifest, *path) is not None]


def redactor_for(subjects: Iterable[Subject]) -> Redactor:
    return Redactor(dig(subject.manifest, *path) for subject in subjects for path in secret_paths(subject))
