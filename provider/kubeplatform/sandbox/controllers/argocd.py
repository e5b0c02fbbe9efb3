"""Stands in for Argo CD's application controller. It reads no repository and deploys nothing.

It is as awkward as the real one: it rewrites specs, leaves the old comparison when it refuses one,
retries failed syncs, and reports a finished sync one comparison late. A requested failure counts as
a broken commit: it fails the sync or, if it starts with `ComparisonError: `, the comparison.
"""

import hashlib
import json
import secrets
import time
from contextlib import suppress
from copy import deepcopy
from typing import Any

from kubeplatform.families.argocd import names, windows
from kubeplatform.families.argocd.checks import admission
from kubeplatform.families.argocd.installation import installation_of, project_of
from kubeplatform.families.argocd.specs import is_automated, records_sources, synced_sources, without_zeros
from kubeplatform.families.argocd.syntax.scalars import parse_bool
from kubeplatform.model.errors import Conflict
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.values import Manifest, dig
from kubeplatform.sandbox.controllers.stand_in import MANAGER, StandIn, Visit, timestamp

FLAKY = "sandbox.kubeplatform.dev/failed-attempts"
"""How many attempts of each sync fail before one succeeds."""

_LAG_SECONDS = 0.2
_RECHECK_SECONDS = 1.0
_UNCOMPARABLE = "ComparisonError: "
_KEPT_WHEN_ZERO = ("enabled", "path", "project", "repoURL", "value")


def _install(visit: Visit) -> None:
    """A namespace named `argocd` gets the objects that come with an installation."""
    if visit.ref.name != names.DEFAULT_NAMESPACE or visit.deleting or visit.memo.get("installed"):
        return
    config_maps = (names.SETTINGS, names.TLS_CERTIFICATES, names.KNOWN_HOSTS, names.GPG_KEYS)
    objects: dict[str, Manifest] = {name: {"kind": "ConfigMap"} for name in config_maps}
    objects[names.SERVER_SECRET] = {"kind": "Secret", "stringData": {"server.secretkey": secrets.token_hex()}}
    for name, body in objects.items():
        metadata = {"name": name, "namespace": visit.ref.name, "labels": names.PART_OF_LABEL}
        with suppress(Conflict):
            visit.cluster.create({"apiVersion": "v1", "metadata": metadata, **body}, manager=MANAGER)
    visit.memo["installed"] = True


def _release_project(visit: Visit) -> None:
    if visit.deleting:
        applications = visit.cluster.list(names.API_VERSION, "Application")
        if any(dig(it, "spec", "project") == visit.ref.name for it in applications):
            visit.again(_RECHECK_SECONDS)
        else:
            visit.set_finalizer(names.RESOURCES_FINALIZER, present=False)


def _reconcile(visit: Visit) -> None:
    if parse_bool(visit.annotation(names.SKIP_RECONCILE_ANNOTATION) or ""):
        return
    if (rest := visit.memo.get("not before", 0) - time.monotonic()) > 0:
        visit.again(rest)
        return
    app, memo = deepcopy(visit.live), dict(visit.memo)
    if visit.deleting:
        _finalise(visit, app)
    elif app.get("operation") and not visit.annotation(names.REFRESH_ANNOTATION):
        _operate(visit, app, memo)
    else:
        _compare(visit, app, memo)
    changes: list[Manifest] = [
        {"op": "add", "path": f"/{key}", "value": app[key]}
        if key in app
        else {"op": "remove", "path": f"/{key}"}
        for key in ("metadata", "spec", "operation", "status")
        if app.get(key) != visit.live.get(key)
    ]
    if changes:
        visit.patch(changes)
    visit.memo.update(memo)  # Only once the write has gone through.


def _finalise(visit: Visit, app: Manifest) -> None:
    finalizers = app["metadata"].get("finalizers", [])
    others = [name for name in finalizers if not name.startswith(names.RESOURCES_FINALIZER)]
    if others == finalizers or not visit.settled:
        return
    project = app["spec"]["project"] or names.DEFAULT_PROJECT
    if project == names.DEFAULT_PROJECT or project_of(app, Inventory(connect=lambda: visit.cluster)):
        app["metadata"]["finalizers"] = others
    else:
        _set_condition(app, "DeletionError", f"error getting app project {project!r}: not found")
        visit.again(_RECHECK_SECONDS)


def _admit(visit: Visit, app: Manifest) -> tuple[str, str | None, list[Manifest]]:
    """`watched`, `ignored` or the type of a refusal; its message; and the windows that apply."""
    inventory = Inventory(connect=lambda: visit.cluster)
    manifest, name = project_of(app, inventory), app["spec"]["project"]
    if manifest is None and name != names.DEFAULT_PROJECT:
        return "InvalidSpecError", f"Application referencing project {name} which does not exist", []
    # Argo CD's server would have made a default project that permits everything.
    anything = {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}
    manifest = manifest or {"metadata": {"name": name, "namespace": visit.ref.namespace}, "spec": anything}
    installation = installation_of(manifest, inventory)
    project = installation.project(manifest)
    if (
        project.namespace != visit.ref.namespace
        and installation.enables_namespace(visit.ref.namespace) is False
    ):
        return "ignored", None, []
    if not installation.registered(app["spec"]["destination"]):
        return "InvalidSpecError", "error getting cluster: the destination is not registered", []
    for problem in admission.refusals(app, project, installation, inventory):
        return (
            "UnknownError" if problem.rule is admission.NAMESPACE else "InvalidSpecError",
            problem.message,
            [],
        )
    return "watched", None, windows.applicable(project.windows, app)


def _compare(visit: Visit, app: Manifest, memo: dict[str, Any]) -> None:
    _normalise(app["spec"])
    refresh = app["metadata"].get("annotations", {}).pop(names.REFRESH_ANNOTATION, None)
    if refresh or memo.get("admitted") != without_zeros(app["spec"]):
        verdict, message, memo["windows"] = _admit(visit, app)
        if verdict != "watched":
            memo["admitted"] = None
            visit.again(_RECHECK_SECONDS)
            _refuse(visit, app, verdict, message or "")
            return
        memo["admitted"] = without_zeros(app["spec"])
    spec, status, failure = app["spec"], app.setdefault("status", {}), visit.failure or ""
    compared = {**synced_sources(spec), "destination": spec["destination"]}
    compared |= {key: spec[key] for key in ["ignoreDifferences"] if key in spec}
    deployed = memo.get("deployed") == _deployment(visit, spec)
    state = "Unknown" if failure.startswith(_UNCOMPARABLE) else "Synced" if deployed else "OutOfSync"
    status["sync"] = {
        "status": state,
        "comparedTo": {"source": {"repoURL": ""}, **compared},
        **_revision(visit),
    }
    # An Application that is behind is as healthy as what it deployed last.
    status["health"] = {"status": "Healthy" if "deployed" in memo else "Missing"}
    status["resources"] = [{"group": "apps", "kind": "Deployment", "name": visit.ref.name, "status": state}]
    status["summary"] = {"images": dig(spec, "source", "kustomize", "images") or []} if deployed else {}
    _set_condition(
        app, "ComparisonError" if state == "Unknown" else None, failure.removeprefix(_UNCOMPARABLE)
    )
    if "sourceHydrator" in spec:
        status["sourceHydrator"] = _hydrated(spec["sourceHydrator"], status.get("sourceHydrator"))
    if state == "OutOfSync" and is_automated(spec) and "operation" not in app:
        _sync_automatically(visit, app, memo)
    if refresh or memo.get("finished") or status != visit.live.get("status"):
        status["reconciledAt"] = timestamp()
    memo["finished"] = False


def _hydrated(hydrator: Manifest, before: Manifest | None) -> Manifest:
    if before and dig(before, "currentOperation", "sourceHydrator") == hydrator:
        return before
    done = {"phase": "Hydrated", "message": "", "finishedAt": timestamp(), "sourceHydrator": hydrator}
    return {"currentOperation": done}


def _refuse(visit: Visit, app: Manifest, verdict: str, message: str) -> None:
    if verdict == "ignored":
        app.update(deepcopy(visit.live))
        return
    _set_condition(app, verdict, message)
    app["status"].setdefault("sync", {})["status"] = "Unknown"
    app["status"]["health"] = {"status": "Unknown"}


def _sync_automatically(visit: Visit, app: Manifest, memo: dict[str, Any]) -> None:
    spec, last = app["spec"], app["status"].get("operationState") or {}
    policy, result = spec["syncPolicy"], last.get("syncResult") or {}
    if windows.why_closed(memo["windows"], Inventory().now, manual=False):
        memo["admitted"] = None
        visit.again(_RECHECK_SECONDS)
        return
    if records_sources(result, spec) and _revision(visit).items() <= result.items():
        if last["phase"] != "Succeeded":
            _set_condition(app, "SyncError", f"Failed last sync attempt: {last['message']}")
        if last["phase"] != "Succeeded" or not policy["automated"].get("selfHeal"):
            return
    app["operation"] = {
        "sync": {**synced_sources(spec), **_revision(visit), "prune": bool(policy["automated"].get("prune"))},
        "initiatedBy": {"automated": True},
        "retry": policy.get("retry", {"limit": 5}),
    }
    app["spec"] = _through_go_types(spec)
    app["status"].pop("operationState", None)


def _operate(visit: Visit, app: Manifest, memo: dict[str, Any]) -> None:
    operation, status = app["operation"], app.setdefault("status", {})
    state = status.get("operationState") or {}
    if state.get("phase") not in ("Running", "Terminating"):
        status["operationState"] = {"operation": operation, "phase": "Running", "startedAt": timestamp()}
        return
    manual = not dig(operation, "initiatedBy", "automated")
    verdict, failure, applicable = _admit(visit, app) if manual else ("watched", None, [])
    attempt = state.get("retryCount", 0)
    if state["phase"] == "Terminating":
        failure = "Operation terminated"
    elif windows.why_closed(applicable, Inventory().now, manual=True) or verdict == "ignored":
        state["message"] = "Sync operation blocked by sync window"
        visit.again(_RECHECK_SECONDS)
        return
    elif not visit.settled:
        state["message"] = f"waiting for healthy state of apps/Deployment/{visit.ref.name}"
        return
    failure = (
        failure or visit.failure or ("a hook failed" if attempt < int(visit.annotation(FLAKY) or 0) else None)
    )
    state |= {"finishedAt": timestamp(), "syncResult": {"revision": "", **synced_sources(app["spec"])}}
    state["syncResult"] |= _revision(visit)
    memo["not before"] = time.monotonic() + _LAG_SECONDS
    limit = dig(operation, "retry", "limit") or 0
    if failure and state["phase"] == "Running" and (limit < 0 or attempt < limit):
        state |= {"retryCount": attempt + 1, "message": f"{failure}. Retrying attempt #{attempt + 1}."}
        return
    state |= {"phase": "Failed" if failure else "Succeeded", "message": failure or "successfully synced"}
    del app["operation"]
    memo["finished"] = True
    if not failure:
        memo["deployed"] = _deployment(visit, app["spec"])
        history = status.setdefault("history", [])
        history.append({"id": len(history), "deployedAt": timestamp(), **_revision(visit)})


def _revision(visit: Visit) -> Manifest:
    def of(source: Manifest | None) -> str:
        commit = json.dumps([dig(source, "repoURL"), dig(source, "targetRevision"), visit.failure])
        version: str = dig(source, "targetRevision") if dig(source, "chart") and not visit.failure else ""
        return version or hashlib.sha256(commit.encode()).hexdigest()[:40]

    synced = synced_sources(visit.live["spec"])
    return (
        {"revisions": list(map(of, synced["sources"]))}
        if "sources" in synced
        else {"revision": of(synced["source"])}
    )


def _deployment(visit: Visit, spec: Manifest) -> object:
    return without_zeros({**synced_sources(spec), **_revision(visit), "destination": spec["destination"]})


def _set_condition(app: Manifest, kind: str | None, message: str) -> None:
    status = app.setdefault("status", {})
    status.pop("conditions", None)
    if kind:
        status["conditions"] = [{"type": kind, "message": message}]


def _normalise(spec: Manifest) -> None:
    spec["project"] = spec["project"] or names.DEFAULT_PROJECT
    if spec.get("syncPolicy") == {}:
        del spec["syncPolicy"]
    for tool in ("helm", "kustomize", "directory"):
        if not spec.get("sources") and not without_zeros(dig(spec, "source", tool)):
            spec.get("source", {}).pop(tool, None)


def _through_go_types(value: Any) -> Any:
    """Starting a sync rewrites the whole object, which loses most zero values."""
    if isinstance(value, list):
        return [_through_go_types(item) for item in value]
    if not isinstance(value, dict):
        return value
    is_free_form = (
        "valuesObject",
        "commonLabels",
        "commonAnnotations",
        "labels",
        "annotations",
        "map",
        "options",
    )
    return {
        key: item if key in is_free_form else _through_go_types(item)
        for key, item in value.items()
        if key in _KEPT_WHEN_ZERO or not (item is False or item in ("", []))
    }


STAND_INS = [
    StandIn("v1", "Namespace", _install),
    StandIn(names.API_VERSION, "AppProject", _release_project),
    StandIn(names.API_VERSION, "Application", _reconcile),
]
