"""What a Go API server does to an object, and a CRD does not."""

import copy
from typing import Any

from kubeplatform.families import kind_of
from kubeplatform.families.vcluster.compatibility import EMPTY_MEANS_NONE
from kubeplatform.families.vcluster.walk import parts
from kubeplatform.model.base import Since
from kubeplatform.model.quantity import parse_quantity
from kubeplatform.model.shapes import fields_of
from kubeplatform.model.values import Manifest, dig
from kubeplatform.sandbox.controllers.vcluster import PROJECT_NAMESPACE

_POINTERS = ("min", "max", "replicas", "allowPrivilegeEscalation", "privileged", "runAsUser", "runAsNonRoot")
_QUANTITY_MAPS = ("resources", "kubeReserved", "desiredCapacity", "requests", "limits")
_ALWAYS_PRESENT: dict[str, dict[str, Any]] = {
    "Project": {"quotas": {}, "requireTemplate": {}, "requirePreset": {}, "vault": {}},
    "Cluster": {"config": {}},
    "NodeClaim": {"properties": None},
    "NodeEnvironment": {"properties": None},
}


def as_written(body: Manifest, *, version: str, prefix: str) -> Manifest:
    """Without the fields that this version lacks, and with the platform's defaults."""
    body = copy.deepcopy(body)
    if (kind := kind_of(body)) is None or kind.model is None:
        return body
    for _, model, part in parts(kind.model, body):
        for field in fields_of(model):
            if (since := field.marker(Since)) and _order(since.version) > _order(version):
                part.pop(field.json_name, None)
    if kind.kind in ("Project", "Team", "Cluster"):
        rules = body.setdefault("spec", {}).setdefault("access", [])
        if all(rule.get("name") != "loft-access" for rule in rules):
            rules.append({"name": "loft-access", "verbs": ["get"], "users": ["admin"]})
    if kind.kind == "Project":
        body["metadata"].setdefault("annotations", {})[PROJECT_NAMESPACE] = prefix + body["metadata"]["name"]
    return body


def as_read(live: Manifest) -> Manifest:
    """Without zero values or an owned key's value, with quantities as strings and structs never absent."""
    live = copy.deepcopy(live)
    if (kind := kind_of(live)) is None or kind.model is None:
        return live
    for path, model, part in parts(kind.model, live):
        for field in fields_of(model):
            key = field.json_name
            kept = field.required or key in _POINTERS or (*path, key) in EMPTY_MEANS_NONE
            if part.get(key) in (False, "", []) and not kept:
                del part[key]
            elif key in _QUANTITY_MAPS and isinstance(part.get(key), dict):
                part[key] = {resource: _canonical(amount) for resource, amount in part[key].items()}
    live["spec"] = _ALWAYS_PRESENT.get(kind.kind, {}) | (live.get("spec") or {})
    if kind.kind == "OwnedAccessKey" and dig(live, "spec", "key"):
        del live["spec"]["key"]
    return live


def _canonical(value: Any) -> Any:
    amount = parse_quantity(value)
    if amount is None or str(value).endswith("i"):
        return value
    return str(amount) if amount.denominator == 1 else f"{round(amount * 1000)}m"


def _order(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
