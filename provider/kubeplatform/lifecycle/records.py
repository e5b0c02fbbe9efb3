"""What the program asks for, and what state remembers of it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

from kubeplatform.families import kind_named, kind_of
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Kind, Options, Subject
from kubeplatform.model.redaction import Redactor
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, Path, dig

FORMAT_VERSION = 1
DEFAULT_TIMEOUT = 600.0


@dataclass(frozen=True, kw_only=True)
class Desired:
    """One object as declared. In a preview the manifest and options may hold UNKNOWN."""

    manifest: Manifest
    options: Options = field(default_factory=dict)
    secret_paths: Sequence[Path] = ()
    """Every value to hide: Pulumi secrets, fields that are secret by nature, and masked ones."""
    rules: Sequence[Manifest] = ()
    described_as: str = ""
    """The name of a `Kind` that the manifest alone does not lead to."""
    remove_added: bool = False
    delete_timeout: float = DEFAULT_TIMEOUT

    @cached_property
    def kind(self) -> Kind | None:
        return kind_named(self.described_as) if self.described_as else kind_of(self.manifest)

    @property
    def subject(self) -> Subject:
        return Subject(self.manifest, self.kind, self.options, secret_paths=self.secret_paths)

    @property
    def secrets(self) -> list[Any]:
        return [dig(self.manifest, *path) for path in self.secret_paths]


@dataclass(frozen=True, kw_only=True)
class Record:
    """What state holds of one object. Its JSON is stored format: fields may be added, never renamed."""

    desired: Desired
    namespace: str = ""
    uid: str
    claim: str
    """Tells this resource's hold on the object from that of a later one in the same stack."""
    owner: str
    """The value of the owner label."""
    cluster: Mapping[str, str]
    filled: Mapping[str, str] = field(default_factory=dict)
    """How the server's reply differed from what was sent: a digest for each path."""
    memo: Mapping[str, Any] = field(default_factory=dict)
    status: Mapping[str, Any] = field(default_factory=dict)
    secret_outputs: Mapping[str, Any] = field(default_factory=dict)
    touches: Sequence[str] = ()
    pending: str = ""
    """Why the object, though written, is not done."""
    observed: Manifest | None = None
    """The declared fields as the last refresh found them, if they had drifted."""
    added: Sequence[str] = ()
    """Fields that the last refresh found added by others."""

    @property
    def ref(self) -> Ref:
        manifest = self.desired.manifest
        return Ref(manifest["apiVersion"], manifest["kind"], manifest["metadata"]["name"], self.namespace)

    @property
    def secrets(self) -> list[Any]:
        return [*self.desired.secrets, *self.secret_outputs.values()]

    def to_data(self) -> dict[str, Any]:
        return {**_set_fields(self), "desired": _set_fields(self.desired)}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        paths = [tuple(path) for path in data["desired"].get("secret_paths", ())]
        return cls(**{**data, "desired": Desired(**{**data["desired"], "secret_paths": paths})})


def redactor_of(*holders: Desired | Record | None) -> Redactor:
    return Redactor(secret for holder in holders if holder for secret in holder.secrets)


def to_stored(data: Mapping[str, Any]) -> str:
    """One string: it keeps integers and nulls exact, and Pulumi handles it far faster than a tree."""
    return json.dumps({"format": FORMAT_VERSION, **data}, separators=(",", ":"), ensure_ascii=False)


def from_stored(text: str) -> dict[str, Any]:
    data: dict[str, Any] = json.loads(text)
    if (version := data.pop("format")) > FORMAT_VERSION:
        raise PlatformError(
            f"this stack was written in state format {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade pulumi-kubeplatform."
        )
    return data


def _set_fields(instance: Desired | Record) -> dict[str, Any]:
    """Defaults are left out, to keep state small."""
    return {
        known.name: value
        for known in fields(instance)
        if (value := getattr(instance, known.name)) != known.default and (value or known.name == "cluster")
    }
