"""Whether a status answers the last write. Nothing in it says which generation it is about.

Most edits that matter must show in the status: as another rendered template, or another cost. Such
an edit is owed: awaited for as long as it takes, in later runs too. Any other may rightly leave the
status as it is, so the platform is given a quiet period in which to object.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from kubeplatform.families.vcluster.conditions import awaits_sync, conditions_of, is_false, phase_of
from kubeplatform.families.vcluster.names import RENDERED_FIELDS, TEMPLATE_KINDS
from kubeplatform.families.vcluster.parameters import effective_value, parse_values
from kubeplatform.families.vcluster.planning import node_cost
from kubeplatform.families.vcluster.versions import resolve
from kubeplatform.families.vcluster.walk import contains, reflects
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
_DERIVED = ("cost", "requirements", *RENDERED_FIELDS.values())
"""The fields of a status that are worked out from the spec."""
_ANSWERS = (*_DERIVED, "reason", "message", "deployHash", "podPhase", "observedGeneration")
"""With the phase and the conditions. The rest of a status moves by itself, and proves nothing."""


def note_write(seen: Observation) -> Mapping[str, Any]:
    """Digests of the status that an owed edit must change, or nothing if none is owed."""
    if seen.before is None:
        return {}
    # The reply has the status of the very moment of the write, which an earlier read may not.
    stale = {**seen.before, "status": seen.live.get("status")}
    owed = seen.memo if _lag(seen.memo, stale) else {}
    if not _edited(seen):
        return owed
    if owed and not _resynced(seen, stale) and owed.get("basis") == _basis(seen, seen.live):
        return {}  # This edit takes the owed one back.
    if _must_show(seen, stale):
        return _marks(stale) | {"basis": owed.get("basis") or _basis(seen, stale)}
    return owed


def unless_stale(seen: Observation, verdict: Readiness) -> Readiness:
    """`verdict`, unless the status that it rests on is from before the write."""
    answered = not _edited(seen) or _said(seen.before or {}) != _said(seen.live) or _repeats_spec(seen.live)
    if answered and verdict.state != "ready":
        return verdict
    besides = f"; {verdict.message}" if verdict.message else ""
    if lag := _lag(seen.memo, seen.live):
        return Readiness.waiting(lag + besides)
    if not answered:
        doubt = "the status is still from before the change"
    elif _chart_undeployed(seen):
        doubt = "the new chart is rendered, but the status does not show it deployed"
    else:
        return verdict
    if verdict.state != "ready" or seen.elapsed < QUIET_SECONDS:
        return Readiness.waiting(doubt + besides)
    return Readiness.ready(
        f"the change is not confirmed: after {QUIET_SECONDS}s {doubt}. That may be right, and the "
        f"platform does not say which version it has seen, so look at the object there{besides}"
    )


def _edited(seen: Observation) -> bool:
    return seen.before is not None and _intent(seen.before) != _intent(seen.live)


def _intent(manifest: Manifest) -> Manifest:
    spec = _spec(manifest)
    reported = _REPORTED_ON.get(manifest["kind"], spec)
    return {key: value for key, value in spec.items() if key in reported and key not in _COSMETIC}


def _said(manifest: Manifest) -> object:
    phase = "Ready" if phase_of(manifest) == "Sleeping" else phase_of(manifest)
    # That one answers edits of the template, which often come in the same run.
    conditions = conditions_of(manifest) | {"TemplateSynced": None}
    online = manifest.get("kind") == "NetworkPeer" and dig(manifest, "status", "online")
    return phase, conditions, online, [dig(manifest, "status", field) for field in _ANSWERS]


def _repeats_spec(live: Manifest) -> bool:
    """Whether the status repeats the whole of an inline template, which proves it current."""
    template, rendered = _spec(live).get("template"), _rendered(live)
    return bool(template and rendered) and contains(rendered, template) and contains(template, rendered)


def _chart_undeployed(seen: Observation) -> bool:
    """The hash is documented as that of the values, so a new chart alone need not change it."""
    old, new = (dig(each, "status") or {} for each in (seen.before, seen.live))
    was, now = (dig(status, "virtualCluster", "helmRelease", "chart") for status in (old, new))
    return bool(old.get("deployHash")) and old["deployHash"] == new.get("deployHash") and was != now


def _must_show(seen: Observation, stale: Manifest) -> bool:
    old, new = _spec(stale), _spec(seen.live)
    if stale["kind"] == "NodeType":
        cost = dig(stale, "status", "cost")
        repriced = cost and node_cost(old) != node_cost(new) != cost
        redescribed = (old.get("properties") or {}) != (new.get("properties") or {})
        return bool(repriced or (redescribed and dig(stale, "status", "requirements")))
    if not _rendered(stale) or phase_of(stale) == "Sleeping" or new.get("external"):
        return False
    if template := new.get("template"):
        previous = old.get("template") or {}
        return template != previous and not reflects(_rendered(stale), previous, template)
    was, will_be = _source(seen, old), _source(seen, new)
    return _resynced(seen, stale) or (None not in (was, will_be) and was != will_be)


def _resynced(seen: Observation, stale: Manifest) -> bool:
    return bool(dig(seen.live, "spec", "templateRef", "syncOnce")) and awaits_sync(stale)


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
    mentioned = set(re.findall(r"\.Values\.([\w.]+)", text))
    used = [each for each in definition.get("parameters") or () if each.get("variable") in mentioned]
    return text, [effective_value(values, parameter) for parameter in used]


def _lag(old: Mapping[str, Any], live: Manifest) -> str | None:
    """What is still owed, since the status had the marks `old`."""
    if not old:
        return None
    new = _marks(live)
    if new["shown"] == old["shown"]:
        return "the status does not show the change yet"
    undeployed = old["deployed"] and new["deployed"] == old["deployed"] and new["values"] != old["values"]
    if undeployed and phase_of(live) == "Ready":
        return "the new values are rendered, but not yet deployed"
    return None


def _marks(manifest: Manifest) -> dict[str, str]:
    status = manifest.get("status") or {}
    marks = {
        "shown": [*map(status.get, _DERIVED), is_false(manifest, "TemplateResolved")],
        # Comments and layout may not count towards the hash, so the values are compared as data.
        "values": parse_values(dig(status, "virtualCluster", "helmRelease", "values")),
        "deployed": status.get("deployHash"),
    }
    return {name: _digest(manifest, value) for name, value in marks.items()}


def _basis(seen: Observation, manifest: Manifest) -> str:
    """A digest of as much of the spec as the status is worked out from."""
    spec = _spec(manifest)
    if manifest["kind"] == "NodeType":
        return _digest(manifest, [node_cost(spec), spec.get("properties") or {}])
    return _digest(manifest, [spec.get("template") or _source(seen, spec)])


def _digest(manifest: Manifest, value: object) -> str:
    if not value:
        return ""
    text, salt = _canonical(value), dig(manifest, "metadata", "uid") or ""
    if manifest["kind"] in RENDERED_FIELDS:
        return _slow_digest(text, salt)
    return hashlib.sha256(f"{salt}{text}".encode()).hexdigest()[:12]


@lru_cache(maxsize=4096)
def _slow_digest(text: str, salt: str) -> str:
    """Slow and salted, since it is stored in the clear and a rendered template may hold a password."""
    return hashlib.scrypt(text.encode(), salt=salt.encode(), n=2**13, r=8, p=1, dklen=6).hex()


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=str)


def _spec(manifest: Manifest) -> Manifest:
    return manifest.get("spec") or {}


def _rendered(manifest: Manifest) -> Any:
    field = RENDERED_FIELDS.get(manifest["kind"])
    return dig(manifest, "status", field) if field else None
