"""The hooks of an Application, called as the lifecycle calls them, against the stand-in controller."""

import pytest

from kubeplatform.families.argocd import syncing
from kubeplatform.families.argocd.kinds import APPLICATION
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Observation
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import dig, with_metadata
from kubeplatform.sandbox.controllers import DELAY, FAIL, STALE
from kubeplatform.sandbox.controllers.argocd import FLAKY
from tests.argocd.objects import HERE, REPO, application, project
from tests.harness import eventually, unique
from tests.harness.proxy import FaultProxy, lose_reply

AUTOMATED = {"automated": {}}
V2 = {"repoURL": REPO, "path": "deploy", "targetRevision": "v2"}


class Deployment:
    def __init__(self, cluster, namespace):
        self.cluster = cluster
        self.ref = Ref("argoproj.io/v1alpha1", "Application", unique(), namespace)

    @property
    def live(self):
        return self.cluster.get(self.ref)

    def write(self, annotations=None, sync=False, **spec):
        desired = application(self.ref.name, self.ref.namespace, **spec)
        desired = with_metadata(desired, annotations=annotations or {})
        self.context = {"desired": desired, "options": {"sync": sync}, "before": self.live}
        self.cluster.apply(APPLICATION.stamp(desired, {}))
        return self.start()

    def start(self, cluster=None):
        self.memo = APPLICATION.after_write(
            Observation(self.live, cluster=cluster or self.cluster, **self.context)
        )
        return self

    def wait(self):
        def final():
            answer = APPLICATION.readiness(
                Observation(self.live, cluster=self.cluster, memo=self.memo, **self.context)
            )
            return answer.final and answer

        return eventually(final)


@pytest.fixture(scope="module")
def home(cluster, module_namespace):
    cluster.apply(project(namespace=module_namespace))
    return module_namespace


@pytest.fixture
def app(cluster, home):
    deployment = Deployment(cluster, home)
    yield deployment
    cluster.delete(deployment.ref, uid=deployment.live["metadata"]["uid"])


def test_the_old_green_status_does_not_end_the_wait_for_a_change_that_fails(app):
    assert app.write(syncPolicy=AUTOMATED).wait().state == "ready"
    app.write(
        {STALE: "1", FAIL: "the hook failed"}, source=V2, syncPolicy={**AUTOMATED, "retry": {"limit": 1}}
    )
    answer = app.wait()
    assert answer.state == "failed"
    assert "the hook failed" in answer.message
    assert app.write(source=V2, syncPolicy=AUTOMATED).wait().state == "ready"


def test_failed_attempts_are_waited_out(app):
    assert app.write({FLAKY: "3"}, syncPolicy=AUTOMATED).wait().state == "ready"
    assert app.live["status"]["operationState"]["retryCount"] == 3


def test_a_change_of_destination_alone_is_never_synced_and_does_not_hang(app):
    app.write(syncPolicy=AUTOMATED).wait()
    elsewhere = {"server": HERE, "namespace": "other"}
    assert "selfHeal" in app.write(syncPolicy=AUTOMATED, destination=elsewhere).wait().message
    assert app.write(syncPolicy=AUTOMATED, destination=elsewhere, sync=True).wait().state == "ready"


def test_a_refused_spec_ends_the_wait_with_the_controllers_words(app):
    answer = app.write(project="absent").wait()
    assert answer.state == "failed"
    assert "project absent which does not exist" in answer.message


def test_a_sync_copies_the_policy_and_is_not_started_twice(app):
    policy = {
        "automated": {"enabled": False, "prune": True},
        "syncOptions": ["Replace=true"],
        "retry": {"limit": 2},
    }
    first = app.write({DELAY: "1"}, sync=True, syncPolicy=policy).memo
    assert app.start().memo == first
    assert app.wait().state == "ready"
    assert app.start().memo == first
    status = app.live["status"]
    assert len(status["history"]) == 1
    assert status["operationState"]["operation"]["sync"] == {"prune": True, "syncOptions": ["Replace=true"]}
    assert status["operationState"]["operation"]["retry"] == {"limit": 2}
    assert app.write(sync=True, syncPolicy=policy, source=V2).memo != first


def test_a_failed_sync_is_started_again_by_the_next_run(app):
    assert app.write({FAIL: "no quota"}, sync=True).wait().message == "sync Failed: no quota"
    assert app.write(sync=True).wait().state == "ready"


def test_a_sync_starts_only_once_the_old_specs_refusal_has_gone(app):
    assert app.write(project="absent").wait().state == "failed"
    app.write({STALE: "1"}, sync=True)
    assert "conditions" not in app.live["status"]
    assert app.wait().state == "ready"


def test_a_rerun_syncs_a_commit_that_only_its_own_refresh_finds(app):
    first = app.write(sync=True).memo
    assert app.wait().state == "ready"
    app.cluster.patch(app.ref, {"status": {"operationState": {"finishedAt": "2025-01-01T00:00:00Z"}}})
    assert app.write({STALE: "1", FAIL: "a new commit"}, sync=True).memo != first


def test_a_hydrated_application_becomes_ready(app):
    hydrator = {"drySource": V2, "syncSource": {"path": "out", "targetBranch": "prod"}}
    answer = app.write(source=None, sourceHydrator=hydrator, syncPolicy=AUTOMATED).wait()
    assert (answer.state, answer.message) == ("ready", "")


def test_a_lost_reply_starts_no_second_sync(app, sandbox):
    app.write().wait()
    app.context["options"] = {"sync": True}
    with FaultProxy(sandbox) as proxy:
        fault = proxy.inject(lose_reply, method="PATCH")
        app.start(proxy.client())
    assert fault.hits == 1
    assert app.wait().state == "ready"
    assert len(app.live["status"]["history"]) == 1


def test_another_operation_is_never_overwritten(app, monkeypatch):
    app.write({DELAY: "forever"})
    theirs = {"sync": {}, "initiatedBy": {"username": "someone"}}
    app.cluster.patch(app.ref, {"operation": theirs})
    monkeypatch.setattr(syncing, "PATIENCE_SECONDS", -1)
    with pytest.raises(PlatformError, match="another operation"):
        app.write({DELAY: "forever"}, sync=True)
    assert app.live["operation"] == theirs


@pytest.mark.parametrize("how", [{"sync": True}, {"syncPolicy": AUTOMATED}], ids=["manual", "automated"])
def test_a_closed_window_does_not_hang(app, cluster, home, how):
    freeze = {"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": ["*"]}
    cluster.apply(project("frozen", home, syncWindows=[freeze]))
    answer = app.write(project="frozen", **how).wait()
    assert answer.state == "failed"
    assert "sync window" in answer.message
    assert dig(app.live, "status", "history") is None
