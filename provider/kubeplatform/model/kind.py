"""The description of one kind: all that the shared lifecycle and the checks know of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from kubeplatform.model.ref import group_of

if TYPE_CHECKING:
    from kubeplatform.model.base import Model
    from kubeplatform.model.cluster import Cluster
    from kubeplatform.model.findings import Note, Problem
    from kubeplatform.model.inventory import Inventory
    from kubeplatform.model.readiness import Readiness
    from kubeplatform.model.values import Manifest, Path

Options: TypeAlias = Mapping[str, Any]
"""A typed resource's own keywords, such as `project=`, as JSON values. They are stored in state."""

Link: TypeAlias = tuple[str, ...]
"""Anything that one object can name and another can supply. Equal links order two resources."""

Check: TypeAlias = "Callable[[Subject, Inventory], Iterable[Problem | Note]]"


def object_link(group: str, kind: str, name: str, namespace: str = "") -> Link:
    """Every object supplies this link to itself, both with its namespace and without."""
    return ("object", group, kind, name, namespace)


def kind_link(group: str, kind: str) -> Link:
    """Every object needs this link to its own kind, which a CRD or an XRD supplies."""
    return ("kind", group, kind)


@dataclass(frozen=True, eq=False)
class Subject:
    """An object as declared, in the Kubernetes spelling. In a preview any value may be UNKNOWN."""

    manifest: Manifest
    kind: Kind | None = None
    options: Options = field(default_factory=dict)
    waive: frozenset[str] = frozenset()
    secret_paths: Sequence[Path] = ()
    """Where the program gave a Pulumi secret."""
    origin: str = ""
    """The file and line, or the Pulumi resource, that declares it."""


@dataclass(frozen=True)
class Observation:
    """A live object, and what led up to it."""

    live: Manifest
    desired: Manifest
    cluster: Cluster
    options: Options = field(default_factory=dict)
    before: Manifest | None = None
    """The object just before this run's write; None if the write created it, or on a refresh."""
    elapsed: float = 0.0
    """Seconds since the wait began."""
    memo: Mapping[str, Any] = field(default_factory=dict)
    """What `after_write` last returned. It is stored in state, in the clear."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Kind:
    name: str
    """`family:ClassName`, as in `argocd:Application`. State may hold it, so it never changes."""
    api_version: str
    """Empty, like `kind`, for a description that a typed resource lays over any kind."""
    kind: str
    plural: str = ""
    namespaced: bool | None = None
    """None leaves it to discovery."""
    custom: bool = True
    """Whether a CRD serves it, which the sandbox then generates."""
    status_subresource: bool = True
    matches: Callable[[Manifest], bool] | None = None
    """Narrows the description to some objects of the kind, such as Secrets with one label."""

    # What it looks like.
    model: type[Model] | None = None
    """The top-level fields besides `apiVersion`, `kind`, `metadata` and `status`."""
    secrets: Callable[[Manifest], Iterable[Path]] | None = None
    """Secret values that the model's `Secret` markers cannot point at."""
    significant_empty: Sequence[Path] = ()
    """Where an empty or zero value means something else than none, so that losing it is drift."""
    config: Sequence[Manifest] = ()
    """Built-in rules, as kapp Config documents."""

    # Before any write.
    checks: Sequence[Check] = ()
    """Run only on a manifest whose types fit the model. Each may yield, then hit an unknown."""
    needs: Callable[[Subject], Iterable[Link]] | None = None
    supplies: Callable[[Subject], Iterable[Link]] | None = None
    immutable: Sequence[Path] = ()
    replacements: Callable[[Subject, Subject], Iterable[Path]] | None = None
    """From the old declaration and the new, changes besides `immutable` that need a new object."""
    replacement_warning: str = ""
    singleton: bool = False
    """One to a cluster: a replacement deletes first even when the name changes."""
    dry_run: bool = True
    """False for an API that might carry out a dry run for real."""

    # Writing.
    create_by_post: bool = False
    """For an API whose reply to a POST says what an apply's may not."""
    home: Callable[[Options, Cluster], str | None] | None = None
    """The namespace of an object that names none. None falls back to the connection's."""
    preserve: Callable[[Manifest, Manifest], Manifest] | None = None
    """From the desired and the live object, the desired one with what others own copied in.
    It serves as a rebase rule does: the result is what is applied and what drift is judged by."""
    tolerates: Callable[[Manifest, Manifest], Iterable[Path]] | None = None
    """From the desired and the live object, where a difference is the server's doing and no drift."""
    stamp: Callable[[Manifest, Options], Manifest] | None = None
    """Adds what is sent with a change but is no part of desired state. Not for metadata edits."""
    after_write: Callable[[Observation], Mapping[str, Any]] | None = None
    """Runs after each write that is more than a metadata edit, and again when a wait is retried."""

    # Afterwards.
    readiness: Callable[[Observation], Readiness] | None = None
    """Asked at each change of the object, and every few seconds besides."""
    foreground_deletion: bool = False
    """Whether the object stays until all that it owns is gone, so that the wait for it covers those."""
    removal: Callable[[Observation], Readiness] | None = None
    """What else must go once the object has. `live` is the object as last seen."""
    status: Callable[[Manifest], Mapping[str, Any]] | None = None
    """The small `status` output, from the live object, in the Kubernetes spelling."""
    secret_outputs: Callable[[Observation, Mapping[str, Any]], Mapping[str, Any]] | None = None
    """From the stored secret outputs, the new ones. Called with the write's own reply, again once
    the object is ready, and on each refresh."""

    @property
    def group(self) -> str:
        return group_of(self.api_version)
