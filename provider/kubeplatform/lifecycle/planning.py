"""What a write would do, found without writing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kubeplatform.checks.secrets import secret_paths
from kubeplatform.families import honours_dry_run
from kubeplatform.lifecycle.bodies import Target
from kubeplatform.lifecycle.ownership import Claimant, in_stack, is_held, require_consent
from kubeplatform.lifecycle.records import Desired, Record, redactor_of
from kubeplatform.lifecycle.right_cluster import WrongCluster, is_outage, require_same_cluster
from kubeplatform.lifecycle.session import Session
from kubeplatform.lifecycle.writing import refusal
from kubeplatform.model.changes import ABSENT, Change, field_changes
from kubeplatform.model.errors import ApiError, Denied, Invalid, KindNotServed, NotFound, PlatformError
from kubeplatform.model.kind import Subject, object_link
from kubeplatform.model.redaction import MASK
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import (
    UNKNOWN,
    Manifest,
    NotKnownYet,
    Path,
    dig,
    format_path,
    has_unknown,
    leaves,
    replaced,
)

_IMMUTABLE = re.compile(
    r"\bimmutable\b|may not change once set|cannot change roleRef"
    r"|updates to statefulset spec for fields other than|pod updates may not change fields other than",
    re.IGNORECASE,
)
_NO_RIGHTS = re.compile(r"cannot \w+ resource")


@dataclass(frozen=True)
class Replacement:
    fields: Sequence[str] = ()
    """The changes that need a new object. Empty if it can be updated in place."""
    delete_first: bool = True


def differs(old: object, new: object) -> bool:
    return any(field_changes(old, new))


def replacement(session: Session, record: Record, desired: Desired) -> Replacement:
    """What the kind's description says. It asks the cluster only to place a changed namespace."""
    kind = desired.kind
    if moved := _moved(session, record, desired):
        return Replacement(moved, delete_first=bool(kind and kind.singleton))
    if kind is None:
        return Replacement()
    old, new = record.desired.manifest, desired.manifest
    fields = [format_path(path) for path in kind.immutable if differs(dig(old, *path), dig(new, *path))]
    try:
        for path in kind.replacements(record.desired.subject, desired.subject) if kind.replacements else ():
            fields.append(format_path(path))
    except NotKnownYet:
        session.say_once(f"{record.ref}: values not known yet may turn this update into a replacement.")
    return Replacement(fields)


def _moved(session: Session, record: Record, desired: Desired) -> list[str]:
    old = record.ref
    for path in (("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace")):
        if has_unknown(dig(desired.manifest, *path)) and (old.namespace or path[-1] != "namespace"):
            return [format_path(path)]
    new = Ref.of(
        replaced(desired.manifest, ("metadata", "namespace"), lambda value: value if old.namespace else "")
    )
    if (old.group, old.kind) != (new.group, new.kind):
        return ["kind"]
    if old.name != new.name:
        return ["metadata.name"]
    if not old.namespace:
        return []
    try:
        namespace = new.namespace or session.target(desired, record).ref.namespace
    except NotKnownYet:
        return ["metadata.namespace"]
    return [] if namespace == old.namespace else ["metadata.namespace"]


def foresee(
    session: Session,
    desired: Desired,
    claimant: Claimant,
    record: Record | None = None,
    *,
    strict: bool = True,
    before_delete: bool = False,
) -> Sequence[str]:
    """Ask the cluster what it would say. Returns the immutable fields that the change touches.

    Raises what a write would: a foreign object, a body that the server refuses. Without `strict`
    the server's refusal is only a warning, for when this run will also change the kind's schema.
    With `before_delete` any refusal raises, since the old object would be lost for nothing.
    Raises `NotKnownYet` where the cluster cannot be asked.
    """
    try:
        target = session.target(desired, record)
        live = session.client.get(target.ref)
        if live and not (record and is_held(live, record.uid, record.claim)):
            foresee_takeover(session, target, live, claimant)
        return dry_run(session, target, live, record, strict=strict, before_delete=before_delete)
    except KindNotServed as error:
        raise NotKnownYet("the server's view of kinds whose CRD is not installed yet") from error
    except PlatformError as error:
        if is_outage(error):
            raise NotKnownYet(f"ownership and the server's dry run ({error})") from error
        raise


def dry_run(
    session: Session,
    target: Target,
    live: Manifest | None,
    record: Record | None,
    *,
    strict: bool = True,
    before_delete: bool = False,
) -> Sequence[str]:
    redact = redactor_of(target.desired, record)
    if not honours_dry_run(target.ref.group):
        return ()
    try:
        session.client.apply(target.rebased(live).body, dry_run=True)
    except KindNotServed:
        raise
    except NotFound as error:
        _warn_of_missing_namespace(session, target.ref.namespace)
        raise NotKnownYet("the server's dry run of objects whose namespace does not exist yet") from error
    except ApiError as error:
        if isinstance(error, Denied) and (error.status == 401 or _NO_RIGHTS.search(str(error))):
            raise NotKnownYet("the server's dry run, which needs the right to patch") from error
        if record and _is_about_immutability(session, target, error):
            return [cause.field for cause in error.causes]
        if before_delete and not error.causes and _IMMUTABLE.search(str(error)):
            return ()
        if strict and (before_delete or isinstance(error, Invalid)):
            raise PlatformError(redact(refusal(target.ref, error))) from error
        # Admission may yet be satisfied by another resource of this run.
        session.say_once(redact(f"{target.ref}: as things stand, the server would refuse it: {error}"))
    return ()


def _is_about_immutability(session: Session, target: Target, error: ApiError) -> bool:
    """The word may be in a mere typo's refusal, as one of a field's choices. A new object gets that too."""
    if not (error.causes and all(_IMMUTABLE.search(cause.message) for cause in error.causes)):
        return False
    try:
        session.client.create(target.rebased(None).body, dry_run=True)
    except ApiError as as_new:
        return not any(_IMMUTABLE.search(cause.message) for cause in as_new.causes)
    return True


def _warn_of_missing_namespace(session: Session, namespace: str) -> None:
    """No error, since another provider's resource or an operator may be about to make it."""
    if namespace and object_link("", "Namespace", namespace) not in session.foreseen:
        session.say_once(
            f'warning: the namespace "{namespace}" does not exist. Unless something in this run creates it, '
            "its objects will be refused: declare it, or correct the name."
        )


def assuming_unchanged(desired: Desired, record: Record) -> Desired:
    """With each unknown as it was last written, so that the known changes can be put to the server."""
    manifest = desired.manifest
    for path, value in leaves(manifest):
        if value is UNKNOWN and (old := dig(record.desired.manifest, *path)) is not None:
            manifest = replaced(manifest, path, lambda _, old=old: old)  # type: ignore[misc]
    hidden = [*desired.secret_paths, *record.desired.secret_paths]
    return replace(desired, manifest=manifest, secret_paths=hidden)


def verify_cluster(session: Session, record: Record) -> None:
    """Stops a run that is aimed at another cluster, even one that changes nothing that exists."""
    try:
        try:
            require_same_cluster(
                session.client, record.cluster, record.ref, record.namespace, doubt_passes=True
            )
        except WrongCluster:
            # A cluster's weaker marks can change, as when its authority is rotated. The UID cannot.
            if dig(session.client.get(record.ref), "metadata", "uid") != record.uid:
                raise
    except PlatformError as error:
        if not is_outage(error):
            raise
        raise NotKnownYet(f"ownership and the server's dry run ({error})") from error


def foresee_takeover(session: Session, target: Target, live: Manifest, claimant: Claimant) -> None:
    if in_stack(live, claimant):
        line = f"{target.ref} is this stack's already. It will be kept, and passed to this resource."
        # A provider cannot tell `--replace` from a rename.
        if claimant.deletes_first:
            warning = target.desired.kind.replacement_warning if target.desired.kind else ""
            line += f" But if Pulumi shows a replacement, it is deleted first. {warning}"
        session.say_once(line.strip())
        return
    require_consent(live, claimant)
    changes = [f"    {change}" for change in adoption_changes(target, live)]
    outcome = "These fields will change:" if changes else "No declared field will change."
    session.say_once(
        redactor_of(target.desired)("\n".join([f"{target.ref} will be adopted. {outcome}", *changes]))
    )


def adoption_changes(target: Target, live: Manifest) -> Iterator[Change]:
    """From the live object to the declared one, with secrets on either side masked."""
    declared, observed = target.desired.manifest, target.drift(live, {}).observed
    hidden = hidden_paths(target, observed)
    for change in field_changes(observed, declared):
        if any(_overlap(change.path, path) for path in hidden):
            change = replace(change, old=_masked(change.old), new=_masked(change.new))
        yield change


def hidden_paths(target: Target, observed: Manifest) -> list[Path]:
    """What to hide in a manifest that holds live values. A list goes whole: its items may have moved."""
    desired = target.desired
    found = secret_paths(Subject(observed, desired.kind, desired.options))
    paths = (*desired.secret_paths, *found, *target.rules.masked_paths(observed))
    return list(dict.fromkeys(_above_lists(path) for path in paths))


def _above_lists(path: Path) -> Path:
    return next((path[:at] for at, part in enumerate(path) if isinstance(part, int)), path)


def _overlap(a: Path, b: Path) -> bool:
    return a[: len(b)] == b[: len(a)]


def _masked(value: object) -> object:
    return value if value is ABSENT else MASK
