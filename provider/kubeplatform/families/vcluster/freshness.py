"""Whether a status answers the last write. Nothing in it says which generation it is about.

Most edits that matter must show in the status: as another rendered template, or another cost. Such
an edit is awaited for as long as it takes, in later runs too. Any other may rightly leave the status
as it is, so the platform is given a quiet period in which to object.
"""

import hashlib
import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from kubeplatform.families.vcluster.names import RENDERED_FIELDS, TEMPLATE_KINDS
from kubeplatform.families.vcluster.parameters import effective_value, parse_values
from kubeplatform.families.vcluster.planning import node_cost
from kubeplatform.families.vcluster.versions import resolve
from kubeplatform.families.vcluster.walk import contains
from kubeplatform.model.errors import Denied
from kubeplatform.model.kind import Observation
from kubeplatform.model.readiness import Readiness
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig

QUIET_SECONDS = 10

_COSMETIC = ("displayName", "description", "owner", "access", "extraAccessRules")
_REPORTED_ON = {
    "Project": ("argoCD", "vault", "rancher", "namespaceTemplate"),
    "Cluster": ("config", "local", "networkPeer", "managementNamespace", "argoCD"),
}
"""For these kinds, the status speaks of only some of the spec."""
_VOLATILE = ("sleepModeConfig", "canUse", "canUpdate", "capacity", "quotas", "lastSeen")


def note_write(seen: Observation) -> Mapping[str, Any]:
    """Digests of the status that an edit must change, or nothing if there is no such edit."""
    if seen.before is None:
        return {}
    if not _edited(seen):
        return seen.memo if _lag(seen.memo, seen.before) else {}
    return _marks(seen.before) if _must_show(seen, seen.before) else {}


def unless_stale(seen: Observation, verdict: Readiness) -> Readiness:
    """`verdict`, unless the status that it rests on is from before the write."""
    if lag := _lag(seen.memo, seen.live):
        return Readiness.waiting(lag)
    if not _edited(seen) or _said(seen.before) != _said(seen.live) or _shown(seen.live):
        return verdict
    if verdict.state != "ready":
        return Readiness.waiting(f"the status is still from before the change: {verdict.message}")
    if seen.elapsed < QUIET_SECONDS:
        return Readiness.waiting("the status is still from before the change")
    return Readiness.ready(
        f"the status has not moved in the {QUIET_SECONDS}s since the change, and the platform does not "
        "say which version it has seen, so the change is not confirmed"
    )


def _lag(old: Mapping[str, Any], live: Manifest) -> str | None:
    if not old:
        return None
    new = _marks(live)
    if new["shown"] == old["shown"]:
        return "the status does not show the change yet"
    undeployed = old["deployed"] and new["deployed"] == old["deployed"] and new["values"] != old["values"]
    return (
        "the new values are rendered, but not yet deployed"
        if undeployed and _phase(live) == "Ready"
        else None
    )


def _marks(manifest: Manifest) -> dict[str, str]:
    status = manifest.get("status") or {}
    on_template = [each for each in status.get("conditions") or () if each["type"].startswith("Template")]
    shown = [status.get(field) for field in ("cost", "requirements", *RENDERED_FIELDS.values())]
    marks = {
        "shown": [shown, on_template, status.get("phase") == "Failed"],
        # Comments and layout may not count towards the hash, so the values are compared as data.
        "values": parse_values(dig(status, "virtualCluster", "helmRelease", "values")),
        "deployed": status.get("deployHash"),
    }
    salt = dig(manifest, "metadata", "uid") or ""
    digest = _digest if manifest["kind"] in RENDERED_FIELDS else _quick_digest
    return {name: digest(_canonical(value), salt) if value else "" for name, value in marks.items()}


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=str)


def _quick_digest(text: str, salt: str) -> str:
    return hashlib.sha256(f"{salt}{text}".encode()).hexdigest()[:12]


@lru_cache(maxsize=4096)
def _digest(text: str, salt: str) -> str:
    """Slow and salted, since it is stored in the clear and a rendered template may hold a password."""
    return hashlib.scrypt(text.encode(), salt=salt.encode(), n=2**13, r=8, p=1, dklen=6).hex()


def _edited(seen: Observation) -> bool:
    return seen.before is not None and _intent(seen.before) != _intent(seen.live)


def _intent(manifest: Manifest) -> Manifest:
    spec = manifest.get("spec") or {}
    reported = _REPORTED_ON.get(manifest["kind"], spec)
    return {key: value for key, value in spec.items() if key in reported and key not in _COSMETIC}


def _said(manifest: Manifest | None) -> Manifest:
    status = {key: value for key, value in (dig(manifest, "status") or {}).items() if key not in _VOLATILE}
    return status | {"phase": "Ready"} if status.get("phase") == "Sleeping" else status


def _shown(live: Manifest) -> bool:
    """Whether the status repeats the whole of an inline template, which proves it current."""
    template, rendered = dig(live, "spec", "template"), _rendered(live)
    return bool(template and rendered) and contains(rendered, template) and contains(template, rendered)


def _must_show(seen: Observation, before: Manifest) -> bool:
    old, new = before.get("spec") or {}, seen.live.get("spec") or {}
    if before["kind"] == "NodeType":
        cost = dig(before, "status", "cost")
        repriced = bool(cost) and node_cost(old) != node_cost(new) != cost
        redescribed = dig(before, "status", "requirements") and old.get("properties") != new.get("properties")
        return repriced or bool(redescribed)
    if not _rendered(before) or _phase(before) == "Sleeping" or new.get("external"):
        return False
    if template := new.get("template"):
        # One that is rendered already must show only if it takes something away from what was.
        previous, rendered = old.get("template") or {}, _rendered(before)
        reduced = contains(rendered, previous) and not contains(template, previous)
        return bool(template != previous) and (reduced or not contains(rendered, template))
    was, will_be = _source(seen, old), _source(seen, new)
    return None not in (was, will_be) and was != will_be


def _source(seen: Observation, spec: Manifest) -> object:
    """What an instance is rendered from: its template, and the parameters that this mentions."""
    name, values = dig(spec, "templateRef", "name"), parse_values(spec.get("parameters"))
    if not name or values is None:
        return None
    try:
        template = seen.cluster.get(Ref(seen.live["apiVersion"], TEMPLATE_KINDS[seen.live["kind"]], name))
    except Denied:
        return None
    definition = resolve(dig(template, "spec") or {}, dig(spec, "templateRef", "version"))
    if template is None or definition is None:
        return ()
    text = _canonical(definition.get("template"))
    used = [each for each in definition.get("parameters") or () if f".Values.{each.get('variable')}" in text]
    return text, [effective_value(values, parameter) for parameter in used]


def _rendered(manifest: Manifest) -> Any:
    field = RENDERED_FIELDS.get(manifest["kind"])
    return dig(manifest, "status", field) if field else None


def _phase(manifest: Manifest) -> Any:
    return dig(manifest, "status", "phase")
