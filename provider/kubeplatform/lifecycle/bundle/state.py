"""What a bundle declares, and what state remembers of it."""

import base64
import hashlib
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from kubeplatform.lifecycle.ownership import new_claim
from kubeplatform.lifecycle.records import DEFAULT_TIMEOUT, Record, from_stored, to_stored
from kubeplatform.model.authored import MARK_PREFIX
from kubeplatform.model.redaction import Redactor
from kubeplatform.model.values import Manifest, Path, dig

APP_LABEL = f"{MARK_PREFIX}bundle"


class Source(NamedTuple):
    """One object as the program gives it: not yet placed, labelled or versioned."""

    manifest: Manifest
    secret_paths: Sequence[Path] = ()
    incomplete: bool = False
    """In a preview, whether values that are not known yet have been left out."""


@dataclass(frozen=True, kw_only=True)
class Spec:
    sources: Mapping[str, Source] = field(default_factory=dict)
    """By the name that a diff shows."""
    rules: Sequence[Manifest] = ()
    namespace: str = ""
    scope_labels: bool = True
    remove_added: bool = False
    delete_timeout: float = DEFAULT_TIMEOUT

    def differs_from(self, other: "Spec") -> bool:
        return not same(vars(self), vars(other))


@dataclass(frozen=True, kw_only=True)
class State:
    """Its JSON is stored format: fields may be added, never renamed."""

    app: str
    """The value of the app label. It reaches immutable selectors, so it never changes."""
    claim: str
    home: str = ""
    """The connection's namespace at the first deploy. Objects that name none stay there."""
    spec: Spec = field(default_factory=Spec)
    records: Mapping[str, Record] = field(default_factory=dict)
    """By `Ref.key`. One with no UID stands for a write whose outcome is not known."""
    origins: Mapping[str, str] = field(default_factory=dict)
    """The source of each record that is kept in step with one. Old versions, for example, have none."""
    seen: Sequence[str] = ()
    """The keys of objects that were found there and left to whoever made them."""
    label_keys: Sequence[str] = ()
    """The keys of all `additionalLabels` so far. An immutable field keeps one that the rules drop."""
    renewed: Mapping[str, str] = field(default_factory=dict)
    pending: str = ""
    """What the last deploy left undone."""
    drifted: bool = False
    """Whether a refresh has written drift into the stored inputs."""

    @classmethod
    def new(cls, stack: str, name: str) -> Self:
        # Not random, so that a rerun after a kill arrives at the same label.
        return cls(app=hashlib.sha256(f"{stack}::{name}".encode()).hexdigest()[:16], claim=new_claim())

    @property
    def holds_secrets(self) -> bool:
        """Drift counts, since there is no telling what someone has put into a live object."""
        declared = any(source.secret_paths for source in self.spec.sources.values())
        recorded = any(record.desired.secret_paths or record.observed for record in self.records.values())
        return self.drifted or declared or recorded

    @property
    def witness(self) -> Record | None:
        """A record by which to recognise the cluster. A namespace is what the narrowest rights can see."""
        return min(self.records.values(), key=lambda one: (not one.namespace, not one.uid), default=None)

    def to_text(self) -> str:
        """Compressed, since the objects of a large bundle are much alike and the inputs show them anyway."""
        records = [record.to_data() for record in self.records.values()]
        text = to_stored({**vars(self), "spec": vars(self.spec), "records": records})
        return base64.b64encode(zlib.compress(text.encode())).decode()

    @classmethod
    def from_text(cls, text: str) -> Self:
        data = from_stored(zlib.decompress(base64.b64decode(text)).decode())
        sources = {
            name: Source(manifest, [tuple(path) for path in paths])
            for name, (manifest, paths, _) in data["spec"]["sources"].items()
        }
        stored = (Record.from_data({"uid": "", **record}) for record in data["records"])
        records = {record.ref.key: record for record in stored}
        return cls(**{**data, "spec": Spec(**{**data["spec"], "sources": sources}), "records": records})


def same(one: Any, other: Any) -> bool:
    """Unlike `==`, tells `true` from `1`, and takes a tuple for a list."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def redactor(state: State, spec: Spec | None = None) -> Redactor:
    sources = (spec or state.spec).sources.values()
    declared = [dig(source.manifest, *path) for source in sources for path in source.secret_paths]
    return Redactor([*declared, *(secret for record in state.records.values() for secret in record.secrets)])
