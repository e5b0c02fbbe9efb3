"""The marks that say whose an object is, and who may take it."""

import hashlib
import secrets
from dataclasses import dataclass

from kubeplatform.model.authored import MARK_PREFIX
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import describe
from kubeplatform.model.values import Manifest, dig, with_metadata

STACK_LABEL = f"{MARK_PREFIX}owner"
STACK_ANNOTATION = f"{MARK_PREFIX}stack"
CLAIM_ANNOTATION = f"{MARK_PREFIX}claim"

_OTHER_OWNERS = (
    ("annotations", "meta.helm.sh/release-name", "the Helm release"),
    ("annotations", "argocd.argoproj.io/tracking-id", "the Argo CD application"),
    ("labels", "kapp.k14s.io/app", "the kapp app"),
    ("labels", "kustomize.toolkit.fluxcd.io/name", "the Flux Kustomization"),
    ("labels", "app.kubernetes.io/managed-by", "the tool"),
)


@dataclass(frozen=True, kw_only=True)
class Claimant:
    """Who is writing, and what they have agreed to take over."""

    stack: str
    """`organization/project/stack`."""
    instance: str = ""
    """The ID of the Provider resource. Two backends can each hold a stack of one name, but Pulumi
    gives their Providers different IDs. Empty in the preview of a new stack."""
    adopt: bool = False
    take_from: str = ""
    deletes_first: bool = False
    """Whether the program has Pulumi delete the old object before any replacement."""

    @property
    def label(self) -> str:
        return hashlib.sha256(self.instance.encode()).hexdigest()[:16]


def new_claim() -> str:
    return secrets.token_hex(6)


def marked(manifest: Manifest, claimant: Claimant, claim: str) -> Manifest:
    return with_metadata(
        manifest,
        labels={STACK_LABEL: claimant.label},
        annotations={STACK_ANNOTATION: claimant.stack, CLAIM_ANNOTATION: claim},
    )


def claim_on(live: Manifest) -> str | None:
    claim: str | None = dig(live, "metadata", "annotations", CLAIM_ANNOTATION)
    return claim


def stack_of(live: Manifest) -> str | None:
    stack: str | None = dig(live, "metadata", "annotations", STACK_ANNOTATION)
    return stack


def is_held(live: Manifest, uid: str, claim: str) -> bool:
    """Whether `live` is the very object that a record names, and nobody has claimed it since."""
    return live["metadata"]["uid"] == uid and claim_on(live) in (claim, None)


def in_stack(live: Manifest, claimant: Claimant) -> bool:
    """True of an object that an interrupted run wrote, or that a renamed resource still holds."""
    return bool(claimant.instance) and dig(live, "metadata", "labels", STACK_LABEL) == claimant.label


def require_consent(live: Manifest, claimant: Claimant) -> None:
    """Refuse an object from outside this stack, unless the program has said to take it."""
    name, stack = describe(live), stack_of(live)
    if stack and claimant.take_from in (stack, stack.partition("/")[2]):
        return
    if stack and stack != claimant.stack:
        raise PlatformError(
            f"{name} belongs to the stack {stack}. Give yours another name, or move it to this stack "
            f'with take_from="{stack}"; that stack then leaves it alone.'
        )
    if claimant.adopt:
        return
    if stack:
        raise PlatformError(
            f"{name} exists, made by a stack of this name but through another Provider or backend. If you "
            "renamed or moved the Provider, give it an alias (opts.aliases). To take the object over, "
            "set adopt=True."
        )
    raise PlatformError(
        f"{name} exists and is not managed by this stack{_owner_of(live)}. Give yours another name, or "
        "set adopt=True to take it over."
    )


def _owner_of(live: Manifest) -> str:
    metadata = live["metadata"]
    for owner in metadata.get("ownerReferences") or ():
        return f": it belongs to {owner['kind']} {owner['name']}"
    for section, key, title in _OTHER_OWNERS:
        if value := dig(metadata, section, key):
            return f": it belongs to {title} {value}"
    managers = {entry["manager"]: None for entry in metadata.get("managedFields") or () if "manager" in entry}
    return f": it was written by {', '.join(managers)}" if managers else ""
