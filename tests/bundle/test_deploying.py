"""A bundle's lifecycle, called directly against the API server."""

import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from kubeplatform.kube import Client, Connection
from kubeplatform.lifecycle.bundle.deploying import deploy, destroy
from kubeplatform.lifecycle.bundle.plan import Plan
from kubeplatform.lifecycle.bundle.previewing import Forecast
from kubeplatform.lifecycle.bundle.refreshing import as_found, refresh
from kubeplatform.lifecycle.bundle.state import APP_LABEL, Source, Spec, State
from kubeplatform.lifecycle.ownership import STACK_LABEL, Claimant
from kubeplatform.lifecycle.session import Session
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import Ref, describe
from kubeplatform.model.values import with_metadata
from kubeplatform.sandbox.controllers import FAIL
from pulumi_kubeplatform import rules as r
from tests.bundle.manifests import config_map, crd, deployment, make
from tests.harness import eventually, grant, require_program, unique
from tests.harness.proxy import ALWAYS, FaultProxy, lose_reply, status

RBAC = "rbac.authorization.k8s.io"


class Deployer:
    """Keeps a bundle's state between deploys, through its stored form."""

    def __init__(self, client, namespace, claimant=None):
        self.said = []
        self.session = Session(client, self.said.append)
        self.namespace = namespace
        self.claimant = claimant or Claimant(stack="org/project/stack", instance=unique())
        self.state = State.new(self.claimant.stack, unique())

    def spec(self, manifests, rules=None, **settings):
        sources = {describe(manifest): Source(manifest) for manifest in manifests}
        return Spec(sources=sources, rules=[rules] if rules else [], namespace=self.namespace, **settings)

    def up(self, *manifests, fails=False, elsewhere=(), timeout=120, wait=True, **settings):
        spec = self.spec(manifests, **settings)
        state = deploy(self.session, spec, self.state, self.claimant, elsewhere, wait=wait, timeout=timeout)
        self.state = State.from_text(state.to_text())
        assert bool(state.pending) is fails, state.pending
        if not fails:
            for after in (self.state, refresh(self.session, self.state)):
                assert Plan(self.session, spec, after, elsewhere).steps == []
        return state.pending

    def preview(self, *manifests, **settings):
        plan = Plan(self.session, self.spec(manifests, **settings), self.state, preview=True)
        return [
            line.strip().replace(f"{self.namespace}/", "") for line in Forecast(plan, self.claimant).lines()
        ]

    def refresh(self):
        self.state = State.from_text(refresh(self.session, self.state).to_text())

    @property
    def names(self):
        return sorted(record.ref.name for record in self.state.records.values())


@pytest.fixture
def proxy(sandbox):
    with FaultProxy(sandbox) as made:
        yield made


@pytest.fixture
def bundle(proxy, namespace):
    return Deployer(proxy.client(), namespace)


@pytest.fixture
def ref(namespace):
    return lambda manifest: replace(Ref.of(manifest), namespace=namespace)


@pytest.fixture
def live(cluster, ref):
    return lambda manifest: cluster.get(ref(manifest))


@pytest.fixture
def plant(cluster, namespace):
    return lambda manifest: cluster.apply(with_metadata(manifest, namespace=namespace), manager="someone")


def written(proxy, method="PATCH"):
    return [request.path.rpartition("/")[2] for request in proxy.writes if request.method == method]


def test_a_crd_and_its_objects_come_and_go_in_order(bundle, proxy, cluster):
    group = f"{unique()}.example.com"
    widget, gadget = make(f"{group}/v1", "Widget", "w"), make(f"{group}/v1", "Gadget", "g")
    everything = [widget, gadget, crd(group), crd(group, "Gadget", "Cluster"), config_map("c")]
    bundle.up(*everything)
    order = written(proxy)
    assert order.index("w") > max(order.index("c"), order.index(f"widgets.{group}"))
    assert cluster.get(Ref.of(gadget))

    with pytest.raises(PlatformError, match=r"deleting it would delete Widget .*/w, which is to stay"):
        bundle.up(widget)
    destroy(bundle.session, bundle.state)
    order = written(proxy, "DELETE")
    assert (sorted(order[:2]), order[-1]) == (["g", "w"], "c")
    assert cluster.get(Ref.of(crd(group))) is None


def test_only_what_changed_is_written_and_what_left_is_pruned_last(bundle, proxy, live):
    bundle.up(config_map("same"), config_map("edited"), config_map("dropped"))
    after = [config_map("same"), config_map("edited", a="2"), config_map("added")]
    assert bundle.preview(*after) == [
        "1 to create, 1 to update, 1 to delete",
        "+ ConfigMap added",
        "~ ConfigMap edited",
        '~ data.a: "1" => "2"',
        "- ConfigMap dropped",
    ]
    proxy.reset()
    bundle.up(*after)
    assert sorted(written(proxy)) == ["added", "edited"]
    assert proxy.writes[-1].method == "DELETE"
    assert live(config_map("dropped")) is None


def test_a_failure_holds_back_dependants_and_pruning_and_forgets_nothing(bundle, live):
    bundle.up(config_map("old"))
    late = config_map("late", {"change-rule": "upsert after upserting web"})
    broken = deployment("web", {"change-group": "web", FAIL: "no image"})
    pending = bundle.up(broken, late, config_map("aside"), fails=True)
    assert "1 of the bundle's 4 changes are done, 1 failed, and 2 were held back" in pending
    assert "no image" in pending
    assert bundle.names == ["aside", "old", "web"]
    assert live(late) is None

    bundle.up(deployment("web", {"change-group": "web"}, replicas=2), late, config_map("aside"))
    assert bundle.names == ["aside", "late", "web"]
    assert live(config_map("old")) is None


def test_a_write_whose_reply_never_comes_is_still_deleted(bundle, proxy, live, monkeypatch):
    monkeypatch.setenv("KUBEPLATFORM_RETRY_SECONDS", "0")
    proxy.inject(lose_reply, method="PATCH", times=ALWAYS)
    bundle.up(config_map("c"), fails=True)
    assert live(config_map("c"))
    destroy(bundle.session, bundle.state)
    assert live(config_map("c")) is None


def test_refusals_of_every_write_end_the_run_early(bundle, proxy):
    proxy.inject(status(403), method="PATCH", times=ALWAYS)
    assert "were held back" in bundle.up(*(config_map(f"c{n}") for n in range(100)), fails=True)
    assert len(proxy.writes) < 50


def test_a_rerun_after_a_kill_takes_its_own_objects(bundle, live):
    empty = bundle.state
    bundle.up(deployment("web"), wait=False)
    before = live(deployment("web"))
    bundle.state = State.new("another", "name")
    bundle.up(deployment("web"), wait=False)
    assert live(deployment("web"))["metadata"]["uid"] == before["metadata"]["uid"]
    assert live(deployment("web"))["spec"] == before["spec"]
    assert bundle.state.app == empty.app


def test_unblock_changes_lets_dependants_start_during_the_wait(bundle, cluster, live, ref):
    group = f"{unique()}.example.com"
    bundle.up(crd(group))
    widget = make(f"{group}/v1", "Widget", "w", {"change-group": "w"})
    late = config_map("late", {"change-rule": "upsert after upserting w"})
    conditions = r.condition("Accepted", means="unblockChanges"), r.condition("Ready")
    rules = r.config(wait=[r.wait_for(*conditions, on=r.custom_resource())])
    seen = []

    def controller():
        for awaited, condition in ((widget, "Accepted"), (late, "Ready")):
            eventually(lambda awaited=awaited: live(awaited))
            seen.append(live(late) is not None)
            cluster.patch(ref(widget), {"status": {"conditions": [{"type": condition, "status": "True"}]}})

    thread = threading.Thread(target=controller)
    thread.start()
    bundle.up(crd(group), widget, late, rules=rules)
    thread.join()
    assert seen == [False, True]
    destroy(bundle.session, bundle.state)


def test_a_stuck_delete_names_the_finalizer_and_stays_in_state(bundle, cluster, ref):
    held = with_metadata(config_map("held"), finalizers=["example.com/hold"])
    bundle.up(held, config_map("c"))
    assert "example.com/hold" in bundle.up(config_map("c"), delete_timeout=1, fails=True)
    assert bundle.names == ["c", "held"]
    cluster.patch(ref(held), {"metadata": {"finalizers": None}})
    bundle.up(config_map("c"))
    assert bundle.names == ["c"]


def test_a_foreign_object_stops_everything_until_it_is_adopted(bundle, proxy, plant, live):
    service = make("v1", "Service", "web", spec={"selector": {"run": "web"}, "ports": [{"port": 80}]})
    planted = [plant(deployment("web")), plant(service)]
    wanted = [deployment("web"), service, config_map("c")]
    for attempt in (bundle.preview, bundle.up):
        with pytest.raises(
            PlatformError, match=r"(?s)Deployment .*/web exists .* someone.*Service .*/web exists"
        ):
            attempt(*wanted)
    assert proxy.writes == []

    bundle.claimant = replace(bundle.claimant, adopt=True)
    assert bundle.preview(*wanted)[0] == "1 to create, 2 to update"
    bundle.up(*wanted)
    for before in planted:
        assert live(before)["metadata"]["uid"] == before["metadata"]["uid"]
        assert live(before)["spec"]["selector"] == before["spec"]["selector"]
    assert APP_LABEL in live(deployment("web"))["spec"]["template"]["metadata"]["labels"]


def test_a_new_workload_is_scoped_unless_that_is_turned_off(bundle, live):
    bundle.up(deployment("scoped"), wait=False)
    bundle.up(deployment("scoped"), deployment("plain"), scope_labels=False, wait=False)
    assert live(deployment("scoped"))["spec"]["selector"]["matchLabels"] == {
        "run": "web",
        APP_LABEL: bundle.state.app,
    }
    assert live(deployment("plain"))["spec"]["selector"]["matchLabels"] == {"run": "web"}


def test_an_object_that_moves_to_another_bundle_is_never_deleted(bundle, live, ref):
    moving = config_map("moving")
    bundle.up(moving, config_map("c"))
    uid = live(moving)["metadata"]["uid"]
    bundle.up(config_map("c"), elsewhere={ref(moving).key})
    assert bundle.names == ["c", "moving"]
    Deployer(bundle.session.client, bundle.namespace, bundle.claimant).up(moving)
    destroy(bundle.session, bundle.state)
    assert live(moving)["metadata"]["uid"] == uid


def test_a_move_that_is_reverted_takes_the_object_back(bundle, live, ref):
    moving = config_map("moving")
    bundle.up(moving, config_map("c"))
    bundle.up(config_map("c"), elsewhere={ref(moving).key})
    other = Deployer(bundle.session.client, bundle.namespace, bundle.claimant)
    other.up(moving)
    bundle.up(moving, config_map("c"))
    destroy(other.session, other.state)
    assert live(moving)


def test_a_rename_that_is_reverted_keeps_every_object_and_never_writes_a_skipped_one(
    bundle, cluster, live, ref
):
    objects = [config_map("c"), config_map("seed", {"update-strategy": "skip"})]
    bundle.up(*objects)
    cluster.patch(ref(objects[1]), {"data": {"a": "grown"}}, manager="someone")
    renamed = Deployer(bundle.session.client, bundle.namespace, bundle.claimant)
    renamed.up(*objects)
    assert renamed.names == ["c", "seed"]

    Plan(bundle.session, bundle.spec(objects), bundle.state).guard_what_stays()
    destroy(bundle.session, renamed.state)
    assert [live(one)["data"] for one in objects] == [{"a": "1"}, {"a": "grown"}]
    destroy(bundle.session, bundle.state)
    assert not any(map(live, objects))


def test_cancelling_stops_a_destroy(bundle, proxy):
    bundle.up(*(config_map(f"c{n}") for n in range(40)))
    # Never fires: the test only needs to hear of the first delete.
    proxy.inject(status(500), method="DELETE", when=lambda _: bundle.session.cancelled.set())
    with pytest.raises(PlatformError, match="cancelled"):
        destroy(bundle.session, bundle.state)
    assert 0 < len(written(proxy, "DELETE")) <= 8


@pytest.mark.parametrize("inhabitant", ["orphaned", "moved", "another resource's"])
def test_a_namespace_is_not_pruned_with_objects_that_are_to_stay(bundle, inhabitant):
    home = unique()
    notes = {"delete-strategy": "orphan"} if inhabitant == "orphaned" else None
    inside = with_metadata(config_map("inside", notes), namespace=home)
    bundle.up(make("v1", "Namespace", home), *([] if inhabitant == "another resource's" else [inside]))
    with pytest.raises(PlatformError, match=f"would delete ConfigMap {home}/inside"):
        bundle.up(config_map("c"), elsewhere=() if notes else {Ref.of(inside).key})


def test_a_skipped_object_that_failed_is_waited_for_again(bundle):
    web = deployment("web", {"update-strategy": "skip", FAIL: "no image"})
    bundle.up(web, fails=True)
    assert "? Deployment web (is not updated, and is waited for again)" in bundle.preview(web)
    assert "no image" in bundle.up(web, fails=True)


def test_a_replacement_that_admission_refuses_deletes_nothing(bundle, proxy, live):
    strategy = {"update-strategy": "always-replace"}
    bundle.up(config_map("c", strategy))
    proxy.inject(status(403, message="denied by policy"), method="PATCH", times=ALWAYS)
    assert "denied by policy" in bundle.up(config_map("c", strategy, a="2"), fails=True)
    assert live(config_map("c"))["data"] == {"a": "1"}


def test_an_object_that_is_never_updated_can_still_become_an_orphan(bundle, live):
    bundle.up(config_map("seed", {"update-strategy": "skip"}))
    bundle.up(config_map("seed", {"update-strategy": "skip", "delete-strategy": "orphan"}))
    assert bundle.preview(config_map("c"))[0] == "1 to create, 1 to orphan"
    destroy(bundle.session, bundle.state)
    assert live(config_map("seed"))


def test_an_object_made_again_by_someone_else_is_not_pruned(bundle, cluster, plant, live, ref):
    bundle.up(config_map("taken"), config_map("c"))
    cluster.delete(ref(config_map("taken")), uid=live(config_map("taken"))["metadata"]["uid"])
    theirs = plant(config_map("taken"))
    bundle.up(config_map("c"))
    assert live(theirs) == theirs


def test_another_cluster_is_refused_before_any_write(bundle, proxy):
    bundle.up(config_map("c"))
    ((key, record),) = bundle.state.records.items()
    there = {mark: f"other-{value}" for mark, value in record.cluster.items()}
    bundle.state = replace(bundle.state, records={key: replace(record, cluster=there)})
    proxy.reset()
    for step in (
        lambda: bundle.up(config_map("d")),
        bundle.refresh,
        lambda: destroy(bundle.session, bundle.state),
    ):
        with pytest.raises(PlatformError, match="another cluster"):
            step()
    assert proxy.writes == []


def test_versions_follow_content_and_the_oldest_are_pruned(bundle, live):
    def release(value):
        settings = config_map("settings", {"versioned": "", "num-versions": "1"}, a=value)
        bundle.up(settings, deployment("web", settings="settings"), wait=False)
        return live(deployment("web"))["spec"]["template"]["spec"]["containers"][0]["envFrom"][0][
            "configMapRef"
        ]["name"]

    assert [release(value) for value in "abc"] == [f"settings-ver-{n}" for n in (1, 2, 3)]
    assert bundle.names == ["settings-ver-2", "settings-ver-3", "web"]
    assert live(config_map("settings-ver-2"))["data"] == {"a": "b"}
    bundle.up(deployment("web"), wait=False)
    assert live(config_map("settings-ver-2")) is live(config_map("settings-ver-3")) is None


@pytest.mark.parametrize(("value", "name"), [("kept", "settings-ver-7"), ("new", "settings-ver-8")])
def test_a_takeover_goes_on_from_the_latest_version_and_edits_none(bundle, plant, live, value, name):
    old, _ = (
        plant(config_map(f"settings-ver-{n}", {"versioned": ""}, a=a)) for n, a in ((1, "old"), (7, "kept"))
    )
    bundle.claimant = replace(bundle.claimant, adopt=True)
    bundle.up(config_map("settings", {"versioned": ""}, a=value))
    assert bundle.names == [name]
    assert (live(old), live(config_map("settings-ver-7"))["data"]) == (old, {"a": "kept"})


def test_an_object_that_becomes_versioned_is_pruned_though_the_program_declares_its_name(bundle, ref):
    bundle.up(config_map("settings"))
    bundle.up(config_map("settings", {"versioned": ""}), elsewhere={ref(config_map("settings")).key})
    assert bundle.names == ["settings-ver-1"]


def test_a_renewal_falls_due_with_time(bundle):
    token = config_map("token", {"versioned": "", "renew-duration": "1h"})
    bundle.up(token)
    later = datetime.now(UTC) + timedelta(minutes=61)
    (step,) = Plan(bundle.session, bundle.spec([token]), bundle.state, now=later).steps
    assert step.ref.name == "token-ver-2"


def test_an_immutable_field_changes_only_with_a_strategy_and_a_valid_manifest(bundle, live):
    bundle.up(deployment("web"), wait=False)
    uid = live(deployment("web"))["metadata"]["uid"]
    with pytest.raises(PlatformError, match=r"spec\.selector cannot change in place.*fallback-on-replace"):
        bundle.preview(deployment("web", selector="new"))
    assert "fallback-on-replace" in bundle.up(deployment("web", selector="new"), fails=True)

    strategy = {"update-strategy": "fallback-on-replace"}
    assert "replicas" in bundle.up(deployment("web", strategy, selector="new", replicas=-1), fails=True)
    assert live(deployment("web"))["metadata"]["uid"] == uid

    replaced = deployment("web", strategy, selector="new")
    assert bundle.preview(replaced)[1].startswith("+- Deployment web (deleted and then created again")
    bundle.up(replaced, wait=False)
    assert live(replaced)["metadata"]["uid"] != uid


def test_always_replace_and_skip(bundle, plant, live):
    def release(value):
        strategies = {"fresh": "always-replace", "seed": "skip", "theirs": "skip"}
        bundle.up(*(config_map(name, {"update-strategy": how}, a=value) for name, how in strategies.items()))
        return {name: live(config_map(name)) for name in strategies}

    theirs = plant(config_map("theirs"))
    first, second = release("x"), release("y")
    assert first["fresh"]["metadata"]["uid"] != second["fresh"]["metadata"]["uid"]
    assert (second["fresh"]["data"], second["seed"]["data"]) == ({"a": "y"}, {"a": "x"})
    destroy(bundle.session, bundle.state)
    assert live(theirs) == theirs


def test_exists_noop_disable_wait_and_create_strategy(bundle, plant, live):
    needed = config_map("needed", {"exists": "", "change-group": "needed"})
    late = config_map("late", {"change-rule": "upsert after upserting needed"})
    assert "has not appeared" in bundle.up(needed, late, timeout=1, fails=True)
    assert live(late) is None

    theirs, _ = plant(config_map("needed")), plant(config_map("shared"))
    shared = config_map("shared", {"create-strategy": "fallback-on-update"}, a="2")
    bundle.up(
        needed,
        late,
        shared,
        config_map("noop", {"noop": ""}),
        deployment("web", {"disable-wait": "", FAIL: "x"}),
    )
    assert bundle.names == ["late", "shared", "web"]
    assert (live(needed), live(shared)["data"], live(config_map("noop"))) == (theirs, {"a": "2"}, None)


def test_an_orphan_stays_and_loses_our_marks(bundle, live):
    orphan = config_map("orphan", {"delete-strategy": "orphan"})
    bundle.up(orphan, config_map("c"))
    assert bundle.preview(config_map("c"))[0] == "1 to orphan"
    bundle.up(config_map("c"))
    assert live(orphan)["metadata"]["labels"] == {"kapp.k14s.io/orphaned": ""}
    assert bundle.names == ["c"]


def test_an_overlay_can_call_off_an_update(bundle, live):
    require_program("ytt")
    overlay = (
        '#@ load("@ytt:overlay", "overlay")\n#@overlay/match by=overlay.all\n---\nmetadata:\n'
        '  #@overlay/match missing_ok=True\n  annotations: {kapp.k14s.io/noop: ""}\n'
    )
    for value in "xy":
        bundle.up(config_map("c", a=value), rules=r.config(rebase=[r.overlay(overlay)]))
    assert live(config_map("c"))["data"] == {"a": "x"}


def test_drift_is_shown_in_the_declaration_and_repaired(bundle, cluster, live, ref):
    declared = [config_map("edited"), config_map("deleted"), config_map("same")]
    bundle.up(*declared)
    cluster.patch(ref(declared[0]), {"data": {"a": "9"}}, manager="someone")
    cluster.delete(ref(declared[1]), uid=live(declared[1])["metadata"]["uid"])
    bundle.refresh()
    assert any("data.a was changed by someone" in line for line in bundle.said)
    found = [source.manifest for source in as_found(bundle.session, bundle.state).sources.values()]
    assert found == [config_map("edited", a="9"), config_map("same")]
    assert bundle.preview(*declared)[1:] == [
        "+ ConfigMap deleted",
        "~ ConfigMap edited",
        '~ data.a: "9" => "1"',
    ]
    bundle.up(*declared)
    assert [live(one)["data"] for one in declared] == [{"a": "1"}] * 3


def test_dropping_a_rule_puts_the_declared_value_back(bundle, cluster, live, ref):
    web, keep = deployment("web", replicas=1), r.keep(["spec", "replicas"], on=r.kind("apps", "Deployment"))
    bundle.up(web, config_map("c"), rules=r.config(rebase=[keep]), wait=False)
    cluster.patch(ref(web), {"spec": {"replicas": 5}}, manager="autoscaler")
    web["spec"]["minReadySeconds"] = 1
    bundle.up(web, config_map("c"), rules=r.config(rebase=[keep]), wait=False)
    assert live(web)["spec"]["replicas"] == 5
    assert bundle.preview(web, config_map("c"))[0] == "1 to update"
    bundle.up(web, config_map("c"), wait=False)
    assert live(web)["spec"]["replicas"] == 1


def test_crd_upgrade_safety_stops_the_deploy(bundle, proxy):
    group, rules = f"{unique()}.example.com", r.config(preflight=["CRDUpgradeSafety"])
    bundle.up(crd(group), rules=rules)
    proxy.reset()
    for attempt in (bundle.preview, bundle.up):
        with pytest.raises(PlatformError, match=r"would lose v1.*\[CRDUpgradeSafety\]"):
            attempt(crd(group, versions=["v2"]), config_map("c"), rules=rules)
    assert proxy.writes == []
    destroy(bundle.session, bundle.state)


def test_permission_validation_lists_all_that_is_missing(sandbox, cluster, namespace, live):
    user = unique("tenant")
    verbs = ["get", "list", "create", "patch"]
    grant(
        cluster,
        user,
        [{"apiGroups": ["", RBAC], "resources": ["configmaps", "roles", "rolebindings"], "verbs": verbs}],
        namespace,
    )
    bundle = Deployer(
        Client(Connection(kubeconfig=sandbox.user_kubeconfig(user), namespace=namespace)), namespace
    )
    rules = r.config(preflight=["PermissionValidation"])

    def rbac(resource):
        policy = [{"apiGroups": [""], "resources": [resource], "verbs": ["get"]}]
        role = {"apiGroup": RBAC, "kind": "Role", "name": "reader"}
        return make(f"{RBAC}/v1", "Role", "reader", rules=policy), make(
            f"{RBAC}/v1", "RoleBinding", "reader", roleRef=role
        )

    with pytest.raises(PlatformError) as raised:
        bundle.up(
            config_map("c"), make("v1", "ServiceAccount", "ci", {"exists": ""}), *rbac("secrets"), rules=rules
        )
    for missing in ("get serviceaccounts ci", "escalate roles", "bind roles", "grants: get secrets"):
        assert missing in str(raised.value)
    assert live(config_map("c")) is None

    bundle.up(config_map("c"), *rbac("configmaps"), rules=rules)
    with pytest.raises(PlatformError, match="you may not delete configmaps c"):
        bundle.up(*rbac("configmaps"), rules=rules)


def test_requests_grow_by_one_for_each_object_written_and_none_for_one_read(bundle, proxy, cluster):
    many = [config_map(f"c{n}") for n in range(60)]
    bundle.state = deploy(bundle.session, bundle.spec(many), bundle.state, bundle.claimant)
    assert len(proxy.writes) == 60
    assert len(proxy.requests) < 70
    assert (
        len(cluster.list("v1", "ConfigMap", bundle.namespace, labels={STACK_LABEL: bundle.claimant.label}))
        == 60
    )
    proxy.reset()
    assert Plan(bundle.session, bundle.spec(many), bundle.state, preview=True).steps == []
    assert proxy.requests == []
    bundle.refresh()
    assert len(proxy.requests) == 1
