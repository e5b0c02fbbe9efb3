from copy import deepcopy

import pytest

from kubeplatform.families.argocd.kinds import APP_PROJECT, APPLICATION
from kubeplatform.model.kind import Observation
from kubeplatform.model.values import with_metadata
from tests.argocd.objects import HERE, REPO, Listing, application, config_map, project

SOURCE = {"repoURL": REPO, "path": "deploy"}
OLD_SOURCE = {**SOURCE, "targetRevision": "v1"}
AUTOMATED = {"automated": {}}
REFRESH = {"argocd.argoproj.io/refresh": "normal"}
SKIP = {"argocd.argoproj.io/skip-reconcile": "true"}
EARLY, LATE = "2025-01-15T12:00:00Z", "2025-01-15T12:00:05Z"
FREEZE = {"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": ["*"]}
OURS = {"info": [{"name": "pulumi-kubeplatform/run", "value": "mine"}]}
ASKED = {"options": {"sync": True}, "memo": {"run": "mine"}}


def live(sync="Synced", health="Healthy", compared=None, spec=None, errors=(), **status):
    app = application(**{"syncPolicy": AUTOMATED, **(spec or {})})
    record = {"source": SOURCE, "destination": app["spec"]["destination"], **(compared or {})}
    app["status"] = {
        "sync": {"status": sync, "comparedTo": record, "revision": "new"},
        "health": {"status": health},
        "conditions": [{"type": kind, "message": "because"} for kind in errors],
        "reconciledAt": LATE,
        **status,
    }
    return app


def finished(phase, revision="new", at=EARLY, operation=None, source=SOURCE):
    result = {"revision": revision, "source": source}
    return {
        "phase": phase,
        "message": "hook died",
        "finishedAt": at,
        "syncResult": result,
        "operation": operation or {},
    }


def helm(values):
    return {"source": {**SOURCE, "helm": {"valuesObject": values}}}


def hydrated(revision, phase, errors=(), more=None, **operation):
    def hydrator(dry):
        return {
            "drySource": {**SOURCE, "targetRevision": dry},
            "syncSource": {"path": "deploy", "targetBranch": "v1"},
            **(more or {}),
        }

    current = {"phase": phase, "message": "no access", "sourceHydrator": hydrator(revision), **operation}
    return live(
        spec={"sourceHydrator": hydrator("new")},
        compared={"source": OLD_SOURCE},
        errors=errors,
        sourceHydrator={"currentOperation": current} if phase else {},
    )


CASCADING = with_metadata(live(), finalizers=["resources-finalizer.argocd.argoproj.io/background"])
RELABELLED = {"automated": {"selfHeal": True}, "managedNamespaceMetadata": {"labels": {"tier": "a"}}}
BEFORE_WITH_ERROR = live(spec={"source": OLD_SOURCE}, errors=["InvalidSpecError", "ComparisonError"])
CASES = {
    "done": (live(), {}, "ready", ""),
    "no status": (application(), {}, "waiting", "no status"),
    "refresh pending": (
        with_metadata(live(errors=["ComparisonError"]), annotations=REFRESH),
        {},
        "waiting",
        "compare",
    ),
    "old source": (live(compared={"source": OLD_SOURCE}), {}, "waiting", "old spec"),
    "old destination": (live(compared={"destination": {"server": HERE}}), {}, "waiting", "old spec"),
    "old ignoreDifferences": (live(spec={"ignoreDifferences": [{"kind": "Job"}]}), {}, "waiting", "old spec"),
    "zeros dropped": (
        live(spec={"source": {**SOURCE, "chart": "", "directory": {"recurse": False}}}),
        {},
        "ready",
        "",
    ),
    "zero Helm value": (
        live(spec=helm({"a": 1, "on": False}), compared=helm({"a": 1})),
        {},
        "waiting",
        "old spec",
    ),
    "null Helm value": (live(spec=helm({"a": 1, "b": None}), compared=helm({"a": 1})), {}, "ready", ""),
    "stub beside sources": (
        live(spec={"sources": [SOURCE]}, compared={"source": {"repoURL": ""}, "sources": [SOURCE]}),
        {},
        "ready",
        "",
    ),
    "old dry source": (hydrated("old", "Hydrated"), {}, "waiting", "hydrated"),
    "hydrated": (hydrated("new", "Hydrated"), {}, "ready", ""),
    "hydration failed": (hydrated("new", "Failed"), {}, "failed", "no access"),
    "an old hydration failed": (
        hydrated("new", "Failed"),
        {"before": hydrated("new", "Failed")},
        "waiting",
        "earlier",
    ),
    "an old hydration failed for good": (
        hydrated("new", "Failed"),
        {"before": hydrated("new", "Failed"), "elapsed": 60},
        "failed",
        "no access",
    ),
    "hydration has yet to begin": (hydrated("new", None), {}, "waiting", "hydrated"),
    "the hydrator is off": (hydrated("new", None), {"elapsed": 60}, "ready", "hydrator.enabled"),
    "the branch has yet to be written": (
        hydrated("new", "Hydrating", ["ComparisonError"]),
        {},
        "waiting",
        "hydrated",
    ),
    "the written branch is broken": (
        hydrated("new", "Hydrated", ["ComparisonError"]),
        {},
        "failed",
        "because",
    ),
    "compared just before the push": (
        hydrated("new", "Hydrated", hydratedSHA="newer", finishedAt=LATE),
        {},
        "waiting",
        "hydrated",
    ),
    "compared just after the push": (
        hydrated("new", "Hydrated", hydratedSHA="new", finishedAt=LATE),
        {},
        "ready",
        "",
    ),
    "hydrated to a staging branch": (
        hydrated("new", "Hydrated", more={"hydrateTo": {"targetBranch": "next"}}),
        {},
        "ready",
        "promoted",
    ),
    "cascades as declared": (CASCADING, {}, "ready", ""),
    "cascades by another's finalizer": (
        CASCADING,
        {"desired": application()},
        "ready",
        "delete its workloads",
    ),
    "refused, so never compared": (
        live(compared={"source": OLD_SOURCE}, errors=["InvalidSpecError"]),
        {},
        "failed",
        "InvalidSpecError: because",
    ),
    "warning": (live(errors=["OrphanedResourceWarning"]), {}, "ready", ""),
    "inherited error": (
        live(errors=["InvalidSpecError"]),
        {"before": BEFORE_WITH_ERROR},
        "waiting",
        "old spec",
    ),
    "inherited error that stays": (
        live(errors=["InvalidSpecError"]),
        {"before": BEFORE_WITH_ERROR, "elapsed": 60},
        "failed",
        "because",
    ),
    "error of the old comparison": (
        live(compared={"source": OLD_SOURCE}, errors=["ComparisonError"]),
        {"before": BEFORE_WITH_ERROR, "elapsed": 60},
        "waiting",
        "old spec",
    ),
    "refresh was in flight": (
        live(),
        {"before": with_metadata(live(spec={"project": "old"}), annotations=REFRESH)},
        "waiting",
        "earlier",
    ),
    "operation queued": ({**live(), "operation": {"sync": {}}}, {}, "waiting", "yet to start"),
    "retry pending": (live("OutOfSync", operationState=finished("Running")), {}, "waiting", "retried"),
    "this revision failed": (live("OutOfSync", operationState=finished("Failed")), {}, "failed", "hook died"),
    "an old revision failed": (
        live("OutOfSync", operationState=finished("Failed", "old")),
        {},
        "waiting",
        "OutOfSync",
    ),
    "an old source failed": (live(operationState=finished("Error", source=OLD_SOURCE)), {}, "ready", ""),
    "our sync failed": (
        live(operationState=finished("Error", "", operation=OURS)),
        ASKED,
        "failed",
        "hook died",
    ),
    "our sync outranks a SyncError": (
        {**live(errors=["SyncError"]), "operation": OURS},
        ASKED,
        "waiting",
        "yet to start",
    ),
    "our sync is not compared yet": (
        live(operationState=finished("Succeeded", at=LATE, operation=OURS), reconciledAt=EARLY),
        ASKED,
        "waiting",
        "compared",
    ),
    "status lags the sync": (
        live("OutOfSync", operationState=finished("Succeeded", at=LATE)),
        {},
        "waiting",
        "OutOfSync",
    ),
    "degraded": (live(health="Degraded"), {}, "waiting", "Degraded"),
    "manual": (live("OutOfSync", "Missing", spec={"syncPolicy": None}), {}, "ready", "automated sync off"),
    "disabled": (
        live("OutOfSync", spec={"syncPolicy": {"automated": {"enabled": False}}}),
        {},
        "ready",
        "automated sync off",
    ),
    "only pruning": (
        live("OutOfSync", resources=[{"status": "OutOfSync", "requiresPruning": True}]),
        {},
        "ready",
        "pruning is off",
    ),
    "already tried": (live("OutOfSync", operationState=finished("Succeeded")), {}, "failed", "selfHeal"),
    "will heal": (
        live(
            "OutOfSync",
            spec={"syncPolicy": {"automated": {"selfHeal": True}}},
            operationState=finished("Succeeded"),
        ),
        {},
        "waiting",
        "OutOfSync",
    ),
    "closed window": (
        live("OutOfSync"),
        {"cluster": Listing(project(syncWindows=[FREEZE]))},
        "failed",
        "sync window",
    ),
    "window closed as the sync ended": (
        live("OutOfSync", operationState=finished("Succeeded", at=LATE)),
        {"cluster": Listing(project(syncWindows=[FREEZE]))},
        "waiting",
        "OutOfSync",
    ),
    "our sync did not help": (
        live("OutOfSync", spec={"syncPolicy": None}, operationState=finished("Succeeded", operation=OURS)),
        ASKED,
        "failed",
        "ignoreDifferences",
    ),
    "only the namespace's labels": (
        live(
            "OutOfSync",
            spec={"syncPolicy": RELABELLED},
            operationState=finished("Succeeded"),
            resources=[{"status": "Synced"}],
        ),
        {},
        "failed",
        "managedNamespaceMetadata",
    ),
    "the namespace's labels and more": (
        live(
            "OutOfSync",
            spec={"syncPolicy": RELABELLED},
            operationState=finished("Succeeded"),
            resources=[{"status": "OutOfSync"}],
        ),
        {},
        "waiting",
        "OutOfSync",
    ),
    "closed window, nothing to do": (
        live(),
        {"cluster": Listing(project(syncWindows=[FREEZE]))},
        "ready",
        "",
    ),
    "skipped by us": (with_metadata(live(), annotations=SKIP), {}, "ready", "skip-reconcile"),
    "skipped by another": (
        with_metadata(live(), annotations=SKIP),
        {"desired": application()},
        "failed",
        "skip-reconcile",
    ),
    "namespace not enabled": (
        application(namespace="team"),
        {"cluster": Listing(project(), config_map({}, "argocd-cmd-params-cm")), "elapsed": 60},
        "failed",
        "application.namespaces",
    ),
}


@pytest.mark.parametrize(("app", "context", "state", "words"), CASES.values(), ids=CASES)
def test_readiness(app, context, state, words):
    answer = APPLICATION.readiness(
        Observation(app, **{"desired": app, "cluster": Listing(project()), **context})
    )
    assert answer.state == state, answer
    assert words in answer.message if words else not answer.message


def test_a_project_keeps_what_argo_cd_wrote_into_it():
    desired = project(
        roles=[{"name": "ci", "policies": ["p,a,b", "p,new"], "jwtTokens": [{"iat": 1}]}, {"name": "new"}],
        syncWindows=[FREEZE],
    )
    tokens = [{"iat": 2, "id": "theirs"}, {"iat": 1, "id": "1"}]
    stored = project(
        roles=[
            {"name": "gone", "jwtTokens": tokens},
            {"name": "ci", "policies": ["p, a, b"], "jwtTokens": tokens},
        ],
        syncWindows=[{**FREEZE, "timeZone": "UTC"}],
    )
    untouched = deepcopy(desired)
    assert APP_PROJECT.preserve(desired, stored) == project(
        roles=[{"name": "ci", "policies": ["p, a, b", "p,new"], "jwtTokens": tokens}, {"name": "new"}],
        syncWindows=[{**FREEZE, "timeZone": "UTC"}],
    )
    assert desired == untouched


@pytest.mark.parametrize("app", [live("OutOfSync"), application()], ids=["behind", "no status"])
def test_waiting_applications_share_their_reads_of_the_project(app):
    cluster = Listing(project())
    states = {APPLICATION.readiness(Observation(app, app, cluster, elapsed=60)).state for _ in range(100)}
    assert states == {"waiting"}
    assert cluster.requests < 20
