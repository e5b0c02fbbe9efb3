"""What every step needs: the cluster, the Provider's rules, and a way to tell the user."""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from kubeplatform.kube import Client
from kubeplatform.lifecycle.bodies import Target
from kubeplatform.lifecycle.records import Desired, Record
from kubeplatform.model.kind import Kind, Link, kind_link, object_link
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest
from kubeplatform.rules import RuleSet


class RuleSets:
    """The rules for any object under one Provider, each combination loaded once."""

    def __init__(self, configs: Sequence[Manifest] = ()) -> None:
        self.configs = configs
        self._loaded: dict[tuple[str, str], RuleSet] = {}

    def of(self, kind: Kind | None, own: Sequence[Manifest]) -> RuleSet:
        """The kind's built-in rules, then the Provider's, then the resource's own."""
        key = (kind.name if kind and kind.config else "", json.dumps(own) if own else "")
        if key not in self._loaded:
            self._loaded[key] = RuleSet.load([*(kind.config if kind else ()), *self.configs, *own])
        return self._loaded[key]


@dataclass
class Session:
    client: Client
    say: Callable[[str], None]
    """Shows a line to the user. Whoever calls it has redacted the line."""
    rules: RuleSets = field(default_factory=RuleSets)
    cancelled: threading.Event = field(default_factory=threading.Event)
    still_declared: dict[str, str] = field(default_factory=dict)
    """By UID, the claim of each resource that this run's program keeps. See `keep`."""
    housed: dict[Link, Ref] = field(default_factory=dict)
    """For each namespace and kind, an object of it that this run's program keeps."""
    foreseen: set[Link] = field(default_factory=set)
    """What the objects that this preview has met so far will supply."""
    _said: set[str] = field(default_factory=set)

    def say_once(self, line: str, *, topic: str = "") -> None:
        if (topic := topic or line) not in self._said:
            self._said.add(topic)
            self.say(line)

    def keep(self, record: Record) -> None:
        """Have no other resource delete this object, even one that took it over in a run that failed."""
        self.still_declared[record.uid] = record.claim
        self.housed.update(dict.fromkeys(homes_of(ref := record.ref), ref))

    def target(self, desired: Desired, record: Record | None = None) -> Target:
        """An object that names no namespace stays where it was made, whatever the default is now."""
        ref = Ref.of(desired.manifest)
        if record and _placed_alike(record.desired, desired):
            namespace = record.namespace
        else:
            namespace = namespace_of(desired, self.client)
        return Target(
            desired,
            Ref(ref.api_version, ref.kind, ref.name, namespace),
            self.rules.of(desired.kind, desired.rules),
        )


def homes_of(ref: Ref) -> tuple[Link, Link]:
    """Deleting whatever supplies one of these deletes the object too."""
    return kind_link(ref.group, ref.kind), object_link("", "Namespace", ref.namespace)


def _placed_alike(old: Desired, new: Desired) -> bool:
    before, after = Ref.of(old.manifest), Ref.of(new.manifest)
    by_options = new.kind and new.kind.home and old.options != new.options
    return (before.group, before.kind, before.namespace) == (
        after.group,
        after.kind,
        after.namespace,
    ) and not by_options


def namespace_of(desired: Desired, client: Client) -> str:
    """Empty for a cluster-scoped kind."""
    manifest, kind = desired.manifest, desired.kind
    namespaced = kind.namespaced if kind else None
    if namespaced is None:
        namespaced = client.resource(manifest["apiVersion"], manifest["kind"]).namespaced
    if not namespaced:
        return ""
    named: str | None = manifest["metadata"].get("namespace")
    return named or (kind and kind.home and kind.home(desired.options, client)) or client.default_namespace
