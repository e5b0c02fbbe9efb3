"""Whether a status answers the last write. Nothing in it says which generation it is about.

Most edits that matter must show in the status: as another rendered template, or another cost. Such
an edit is awaited for as long as it takes, in later runs too. Any other may rightly leave the status
as it is, so the platform is given a quiet period in which to object.
"""

import json
from collections.abc import Mapping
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
_UNANSWERED = "unansweredAt"


def note_write(seen: Observation) -> Mapping[str, Any]:
    """Remembers the version of an object whose status has yet to show an edit. It holds no content."""
    if seen.before is None:
        return {}
    still_unanswered = _UNANSWERED in seen.memo and seen.memo[_UNANSWERED] == _version(seen.before)
    awaited = _must_show(seen, seen.before) if _edited(seen) else still_unanswered
    return {_UNANSWERED: _version(seen.live)} if awaited else {}


def unless_stale(seen: Observation, verdict: Readiness) -> Readiness:
    """`verdict`, unless the status that it rests on is from before the write."""
    if _UNANSWERED in seen.memo and (lag := _lag(seen)):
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


def _lag(seen: Observation) -> str | None:
    unanswered = "the status does not show the change yet"
    if not _edited(seen):
        return unanswered if seen.memo[_UNANSWERED] == _version(seen.live) else None
    if _evidence(seen.before) == _evidence(seen.live):
        return unanswered
    (old_release, old_hash), (new_release, new_hash) = map(_deployment, (seen.before, seen.live))
    if old_hash and old_hash == new_hash and old_release != new_release and _phase(seen.live) == "Ready":
        return "the new values are rendered, but not yet deployed"
    return None


def _edited(seen: Observation) -> bool:
    return seen.before is not None and _intent(seen.before) != _intent(seen.live)


def _intent(manifest: Manifest) -> Manifest:
    spec = manifest.get("spec") or {}
    reported = _REPORTED_ON.get(manifest["kind"], spec)
    return {key: value for key, value in spec.items() if key in reported and key not in _COSMETIC}


def _said(manifest: Manifest | None) -> Manifest:
    status = {key: value for key, value in (dig(manifest, "status") or {}).items() if key not in _VOLATILE}
    return status | {"phase": "Ready"} if status.get("phase") == "Sleeping" else status


def _evidence(manifest: Manifest | None) -> object:
    status = dig(manifest, "status") or {}
    on_template = [each for each in status.get("conditions") or () if each["type"].startswith("Template")]
    fields = ("cost", "requirements", *RENDERED_FIELDS.values())
    return [status.get(field) for field in fields], on_template, status.get("phase") == "Failed"


def _deployment(manifest: Manifest | None) -> tuple[object, object]:
    """Comments and layout may not count towards the hash, so the values are compared as data."""
    release = dig(manifest, "status", "virtualCluster", "helmRelease")
    return parse_values(dig(release, "values")), dig(manifest, "status", "deployHash")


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
        if contains(_rendered(before), template):
            # Something was taken away, or else an edit that was never acted on has been undone.
            return contains(_rendered(before), old.get("template") or {}) and not contains(
                template, old.get("template") or {}
            )
        return bool(template != old.get("template"))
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
    text = json.dumps(definition.get("template"), sort_keys=True)
    used = [each for each in definition.get("parameters") or () if f".Values.{each.get('variable')}" in text]
    return text, [effective_value(values, parameter) for parameter in used]


def _rendered(manifest: Manifest) -> Any:
    field = RENDERED_FIELDS.get(manifest["kind"])
    return dig(manifest, "status", field) if field else None


def _phase(manifest: Manifest) -> Any:
    return dig(manifest, "status", "phase")


def _version(manifest: Manifest) -> Any:
    return dig(manifest, "metadata", "resourceVersion")
