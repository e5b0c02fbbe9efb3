"""Forecasts against a real API server, on which the stand-in has composed through the same function."""

import base64
import hashlib
from copy import deepcopy

import pytest

from kubeplatform.checks import run_checks
from kubeplatform.families import kind_of
from kubeplatform.families.crossplane.kinds import COMPOSITE
from kubeplatform.kube import Client, Connection
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import UNKNOWN, dig
from kubeplatform.render.objects import condition_of
from tests.crossplane.functions import FunctionServer, dead_address, desiring, relay
from tests.crossplane.manifests import composition, config_map, function, manifest, operation, step, xrd
from tests.harness import create_namespace, eventually, grant, unique

PASSWORD = "correct-horse-7c1e"


def respond(request):
    """`relay`, but with credentials it also composes from the password, as careless functions do."""
    response = relay(request)
    if encoded := dig(request, "credentials", "db", "credentialData", "data", "password"):
        password, spec = (
            base64.b64decode(encoded).decode(),
            request["observed"]["composite"]["resource"]["spec"],
        )
        if spec.get("complain"):
            digest = hashlib.sha1(password.encode()).hexdigest()
            return relay({"input": {"fatal": f"cannot log in with {password} ({encoded}, {digest})"}})
        derived = {
            "url": f"postgres://app:{password}@{spec['host']}",
            "digest": hashlib.sha256(f"{password}{spec['host']}".encode()).hexdigest(),
            "backwards": f"{password[::-1]} {spec['host']}",
            "host": spec["host"],
        }
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "stringData": derived}
        return desiring({"derived": config_map("derived", **derived, zone=spec["zone"]), "login": secret})
    if wanted := dig(request, "input", "copy"):
        selector = {"apiVersion": "v1", "kind": "ConfigMap", **wanted}
        found = dig(request, "requiredResources", "source", "items", 0, "resource", "data") or {}
        return desiring(
            {"copy": config_map("copy", **found)}, requirements={"resources": {"source": selector}}
        )
    return response


class Platform:
    """Two kinds of composite and a claim, with a Composition for each."""

    def __init__(self, cluster, reader, server):
        self.cluster, self.reader, self.server = cluster, reader, server
        self.group, self.function = f"{unique('preview')}.test", unique("relay")
        self.declared_function = function(self.function, server.address)
        claims = {"api": "v1", "claimNames": {"kind": "Disk", "plural": "disks"}}
        self.definitions = [xrd(self.group), xrd(self.group, "Part"), xrd(self.group, "XDisk", **claims)]
        for each in (self.declared_function, *self.definitions):
            cluster.apply(each)
        for each in self.definitions:
            self.settle(each, "Established")
        self.plain, self.parts = self.composition(), self.composition(kind="Part")
        cluster.apply(self.plain)
        cluster.apply(self.parts)

    def composition(self, given=None, kind="App", **fields):
        return composition(
            unique("composition"), self.group, step(self.function, given=given, **fields), kind=kind
        )

    def app(self, namespace, using=None, name="cart", **spec):
        own = {"compositionRef": {"name": (using or self.plain)["metadata"]["name"]}}
        return manifest(f"{self.group}/v1", "App", name, namespace, spec={"crossplane": own, **spec})

    def settle(self, declared, type_="Ready"):
        def is_settled():
            live = self.cluster.get(Ref.of(declared)) or {}
            condition = condition_of(live, type_)
            return (
                condition.get("status") == "True"
                and condition["observedGeneration"] == live["metadata"]["generation"]
            )

        eventually(is_settled)

    def deploy(self, *manifests):
        for each in manifests:
            self.cluster.apply(each)
        self.settle(manifests[-1])

    def preview(self, *declared, addressed=True, connect=None, secret_paths=(), **options):
        """Checks with get and list rights alone. Returns the report."""
        subjects = [
            Subject(each, kind_of(each), options=options)
            if kind_of(each) or each["apiVersion"] == "v1"
            else Subject(each, COMPOSITE, options=options, secret_paths=secret_paths)
            for each in (*declared, *([self.declared_function] if addressed else []))
        ]
        return run_checks(subjects, Inventory(connect=connect or (lambda: self.reader)))

    def forecast(self, *declared, **options):
        report = self.preview(*declared, **options)
        assert (report.findings, report.skipped) == ([], [])
        return [line for _, note in report.notes for line in note.splitlines() if "one reconcile" not in line]


def reader_for(sandbox, rules):
    user = unique("reader")
    grant(sandbox.client, user, [{**rule, "verbs": ["get", "list"]} for rule in rules])
    return Client(Connection(kubeconfig=sandbox.user_kubeconfig(user, [])))


@pytest.fixture(scope="module")
def platform(sandbox):
    with FunctionServer(respond) as server:
        made = Platform(
            sandbox.client, reader_for(sandbox, [{"apiGroups": ["*"], "resources": ["*"]}]), server
        )
        yield made
        for each in (made.declared_function, *made.definitions):
            sandbox.client.delete(Ref.of(each), uid=sandbox.client.get(Ref.of(each))["metadata"]["uid"])


def rules_of(report):
    return [finding.rule for finding in report.findings]


def name_of(declared):
    return declared["metadata"]["name"]


def deployment(replicas=1, **container):
    container = {"name": "web", "image": "web:1", "ports": [{"containerPort": 80}], **container}
    template = {
        "metadata": {"labels": {"app": "web"}},
        "spec": {"containers": [container], "hostNetwork": False},
    }
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": template}
    return manifest("apps/v1", "Deployment", "web", spec=spec)


def policy(**rule):
    spec = {"podSelector": {}, "ingress": [{"ports": [{"port": 80}], **rule}]}
    return manifest("networking.k8s.io/v1", "NetworkPolicy", "web", spec=spec)


def test_a_new_composite_lists_additions_and_admits_unknown_names(platform, namespace):
    app = platform.app(namespace, resources={"named": config_map("fixed"), "unnamed": config_map()})
    assert platform.forecast(app) == [
        f"Composition {name_of(platform.plain)}: 2 to add",
        f"  + ConfigMap {namespace}/fixed (named)",
        f"  + ConfigMap {namespace}/cart-<generated> (unnamed)",
    ]


def test_removals_come_first_then_changes_by_field_then_additions(platform, namespace):
    before = {"a": config_map("a", kept="1", changed="old", dropped="x"), "z": config_map("z")}
    after = {"a": config_map("a", kept="1", changed="new", added="y"), "b": config_map("b")}
    platform.deploy(platform.app(namespace, resources=before))
    platform.cluster.patch(Ref("v1", "ConfigMap", "a", namespace), {"data": {"theirs": "1"}}, manager="other")

    assert platform.forecast(platform.app(namespace, resources=after)) == [
        f"Composition {name_of(platform.plain)}: 1 to remove, 1 to change, 1 to add",
        f"  - ConfigMap {namespace}/z (z)",
        f"  ~ ConfigMap {namespace}/a (a)",
        '      ~ data.changed: "old" => "new"',
        "      - data.dropped",
        '      + data.added: "y"',
        f"  + ConfigMap {namespace}/b (b)",
    ]


def test_a_predicted_generated_name_is_the_one_that_appears(platform, namespace):
    platform.deploy(platform.app(namespace))
    app = platform.app(namespace, resources={"unnamed": config_map()})
    _, line = platform.forecast(app)
    platform.deploy(app)
    (made,) = platform.cluster.list("v1", "ConfigMap", namespace, labels={"crossplane.io/composite": "cart"})
    assert line == f"  + {Ref.of(made)} (unnamed)"


def test_server_defaults_and_respellings_are_no_change(platform, namespace):
    web = deployment(resources={"requests": {"cpu": 0.5, "memory": "1024Mi"}}, args=[])
    secret = {"apiVersion": "v1", "kind": "Secret", "stringData": {"key": "value"}}
    app = platform.app(namespace, resources={"web": web, "policy": policy(), "secret": secret})
    platform.deploy(app)
    assert platform.forecast(app) == []
    app["spec"]["note"] = "changes nothing"
    assert platform.forecast(app) == [f"Composition {name_of(platform.plain)}: no composed resource changes"]


def test_fields_dropped_inside_keyed_and_whole_lists_are_shown(platform, namespace):
    env = [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]
    before = {"web": deployment(env=env), "policy": policy(**{"from": [{"podSelector": {}}]})}
    platform.deploy(platform.app(namespace, resources=before))
    after = {"web": deployment(3, env=env[:1]), "policy": policy()}
    assert platform.forecast(platform.app(namespace, resources=after))[1:] == [
        f"  ~ NetworkPolicy {namespace}/web (policy)",
        "      - spec.ingress[0].from",
        f"  ~ Deployment {namespace}/web (web)",
        "      ~ spec.replicas: 1 => 3",
        "      - spec.template.spec.containers[0].env[1]",
    ]


def test_a_changed_kind_leaves_the_old_resource_behind(platform, namespace):
    platform.deploy(platform.app(namespace, resources={"store": config_map("store")}))
    account = {"apiVersion": "v1", "kind": "ServiceAccount"}
    assert platform.forecast(platform.app(namespace, resources={"store": account}))[1:] == [
        f"  + ServiceAccount {namespace}/store (store)",
        f"  ? ConfigMap {namespace}/store (store) is left behind, and is no longer managed",
    ]


def test_nested_composites_are_followed_into_additions_changes_and_removals(platform, namespace):
    def app(**inner):
        own = {"compositionRef": {"name": name_of(platform.parts)}}
        part = manifest(f"{platform.group}/v1", "Part", "db", spec={"crossplane": own, "resources": inner})
        return platform.app(namespace, resources={"db": part})

    first = app(disk=config_map("disk", size="1"), log=config_map("log"))
    assert platform.forecast(first)[1:] == [
        f"  + Part {namespace}/db (db)",
        f"  + ConfigMap {namespace}/disk (disk, in Part db)",
        f"  + ConfigMap {namespace}/log (log, in Part db)",
    ]
    platform.deploy(first)
    platform.settle(manifest(f"{platform.group}/v1", "Part", "db", namespace))
    assert platform.forecast(first) == []

    changed = platform.forecast(app(disk=config_map("disk", size="2")))
    assert changed[1] == f"  - ConfigMap {namespace}/log (log, in Part db)"
    assert changed[-2:] == [
        f"  ~ ConfigMap {namespace}/disk (disk, in Part db)",
        '      ~ data.size: "1" => "2"',
    ]
    assert platform.forecast(platform.app(namespace))[0].endswith(": 3 to remove")


def test_a_composition_of_its_own_kind_is_refused(platform, namespace):
    endless = platform.composition()
    endless["spec"]["pipeline"] = [
        step(platform.function, given={"resources": {"again": platform.app(None, endless)}})
    ]
    (finding,) = platform.preview(endless, platform.app(namespace, endless)).findings
    assert "nest more than 10 deep" in finding.message


@pytest.fixture
def changed_composition(platform, namespace):
    """A Composition that drops a resource of a live composite, and that composite."""
    used = platform.composition({"resources": {"old": config_map("old")}})
    app = platform.app(namespace, used)
    platform.deploy(used, app)
    assert platform.forecast(used) == []
    changed = deepcopy(used)
    changed["spec"]["pipeline"][0]["input"]["resources"] = {"new": config_map("new")}
    return changed, app


def test_a_changed_composition_shows_its_effect_once(platform, namespace, changed_composition):
    changed, app = changed_composition
    effect = [f"  - ConfigMap {namespace}/old (old)", f"  + ConfigMap {namespace}/new (new)"]
    assert platform.forecast(changed) == [
        "Composites outside this preview that use it: 1, with 1 affected",
        f"App {namespace}/cart: 1 to remove, 1 to add",
        *effect,
    ]
    assert platform.forecast(changed, app)[1:] == effect


def test_protection_holds_back_the_composition_too(platform, namespace, changed_composition):
    changed, app = changed_composition
    subjects = [
        Subject(changed, kind_of(changed)),
        Subject(app, COMPOSITE, options={"protect_composed": True}),
        Subject(platform.declared_function, kind_of(platform.declared_function)),
    ]
    findings = run_checks(subjects, Inventory(connect=lambda: platform.reader)).findings
    assert [(each.rule, each.object.split()[0]) for each in findings] == [
        ("composed-deletion", "Composition"),
        ("composed-deletion", "App"),
    ]
    assert f"would delete ConfigMap {namespace}/old" in findings[0].message


def test_protection_sees_the_moment_between_the_compositions_write_and_the_composites(
    platform, changed_composition
):
    changed, app = changed_composition
    taking_over = {**app, "spec": {**app["spec"], "resources": {"old": config_map("old")}}}
    (finding,) = platform.preview(changed, taking_over, protect_composed=True).findings
    assert (finding.rule, finding.object) == ("composed-deletion", f"Composition {name_of(changed)}")


def test_without_an_address_a_change_says_so_and_no_change_says_nothing(platform, changed_composition):
    changed, app = changed_composition
    assert platform.forecast(app, addressed=False, protect_composed=True) == []
    for declared in ([changed], [changed, app], [{**app, "spec": {**app["spec"], "size": 2}}]):
        (line,) = platform.forecast(*declared, addressed=False)
        assert line.startswith("Not rendered") and f"no address is given for {platform.function}" in line
        assert "composed-deletion" in rules_of(
            platform.preview(*declared, addressed=False, protect_composed=True)
        )


@pytest.mark.parametrize("option", ["functions", "stack_functions"])
def test_addresses_can_be_options(platform, namespace, option):
    app = platform.app(namespace, resources={"a": config_map("a")})
    given = {option: {platform.function: platform.server.address}}
    assert platform.forecast(app, addressed=False, **given)[0].endswith("1 to add")


def test_a_dead_address_is_named_for_each_composite(platform, namespace):
    apps = [platform.app(namespace, name=name) for name in ("cart", "till")]
    with dead_address() as address:
        report = platform.preview(*apps, functions={platform.function: address})
    assert rules_of(report) == ["render-unavailable"] * 2
    assert all(f"at {address} does not answer" in finding.message for finding in report.findings)


def test_an_unknown_value_is_admitted_and_left_for_the_update(platform, namespace):
    platform.deploy(platform.app(namespace))
    report = platform.preview(platform.app(namespace, size=UNKNOWN), protect_composed=True)
    assert report.findings == []
    assert "Not rendered" in report.notes[0][1] and "not known until the update" in report.notes[0][1]


def test_a_reader_who_may_not_see_the_composed_resources_is_told(platform, sandbox, namespace):
    platform.deploy(platform.app(namespace, resources={"a": config_map("a")}))
    groups = [platform.group, "apiextensions.crossplane.io", "pkg.crossplane.io"]
    blind = reader_for(sandbox, [{"apiGroups": groups, "resources": ["*"]}])
    report = platform.preview(platform.app(namespace), connect=lambda: blind, protect_composed=True)
    assert rules_of(report) == ["render-unavailable", "composed-deletion"]
    assert f"ConfigMap {namespace}/a" in report.findings[0].message


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ({"fatal": "no quota left"}, 'pipeline step "compose" returned a fatal result: no quota left'),
        ({"resources": {"a": config_map("Not_A_Name")}}, "invalid name"),
        ({"resources": {"a": manifest("v1", "Namespace", "a")}}, "cluster-scoped Namespace"),
        ({"resources": {"a": {"data": {}}}}, "needs an apiVersion and a kind"),
    ],
)
def test_what_crossplane_would_refuse_fails_the_preview(platform, namespace, spec, said):
    report = platform.preview(platform.app(namespace, **spec))
    assert report.failed and rules_of(report) == ["render-failed"]
    assert said in report.findings[0].message


def test_required_resources_come_from_the_program_before_the_cluster(platform, namespace):
    copying = platform.composition({"copy": {"matchName": "source", "namespace": namespace}})
    source, app = (
        manifest("v1", "ConfigMap", "source", namespace, data={"a": "1"}),
        platform.app(namespace, copying),
    )
    platform.deploy(source, copying, app)
    assert platform.forecast(app) == []
    assert platform.preview({**source, "data": {"a": UNKNOWN}}, app).notes == []
    assert platform.forecast({**source, "data": {"a": "2"}}, app)[2:] == ['      ~ data.a: "1" => "2"']


@pytest.fixture(scope="module")
def logged_in(platform):
    namespace = create_namespace(platform.cluster)
    credentials = [{"name": "db", "source": "Secret", "secretRef": {"name": "db", "namespace": namespace}}]
    using = platform.composition(credentials=credentials)
    secret = manifest("v1", "Secret", "db", namespace, stringData={"password": PASSWORD})
    platform.deploy(secret, using, platform.app(namespace, using, host="east", zone="one"))
    return lambda **spec: platform.app(namespace, using, **spec)


def test_secrets_and_what_is_derived_from_them_stay_masked(platform, logged_in):
    assert platform.forecast(logged_in(host="east", zone="one")) == []
    fields = [
        line.strip()
        for line in platform.forecast(logged_in(host="west", zone="two"))
        if line.startswith("    ")
    ]
    masked = [f"~ data.{key}: [secret] => [secret]" for key in ("backwards", "digest", "host", "url")]
    assert fields == [*masked, '~ data.zone: "one" => "two"', *masked]


def test_credentials_that_do_not_exist_yet_leave_the_effect_unknown(platform, namespace):
    secret_ref = {"name": "absent", "namespace": namespace}
    using = platform.composition(credentials=[{"name": "db", "source": "Secret", "secretRef": secret_ref}])
    (finding,) = platform.preview(using, platform.app(namespace, using)).findings
    assert finding.rule == "render-unavailable" and 'Secret "absent" not found' in finding.message


def test_a_fatal_message_is_masked(platform, logged_in):
    (finding,) = platform.preview(logged_in(host="east", zone="one", complain=True)).findings
    assert finding.message.endswith("cannot log in with [secret] ([secret], [secret])")


def test_a_pulumi_secret_in_the_spec_hides_its_old_value_too(platform, namespace):
    def app(token):
        return platform.app(namespace, resources={"a": config_map("a", token=token)})

    platform.deploy(app("first-token"))
    forecast = platform.forecast(
        app("second-token"), secret_paths=[("spec", "resources", "a", "data", "token")]
    )
    assert forecast[2:] == ["      ~ data.token: [secret] => [secret]"]


def test_a_claim_is_rendered_as_its_composite(platform, namespace):
    disks = platform.composition({"resources": {"volume": manifest("v1", "Namespace", None)}}, kind="XDisk")
    claim = manifest(f"{platform.group}/v1", "Disk", "data", namespace, spec={})
    assert platform.forecast(disks, claim)[1:] == ["  + Namespace data-<generated>-<generated> (volume)"]


def test_an_operation_shows_what_it_applies_and_is_not_called_once_run(platform, namespace):
    def note(name, **data):
        return manifest("v1", "ConfigMap", name, namespace, data=data)

    platform.cluster.apply(note("old", by="nobody", kept="yes"))
    given = {"resources": {"new": note("new"), "old": note("old", by="operation")}}
    once = operation(unique("once"), step(platform.function, given=given))
    assert platform.forecast(once) == [
        "Its run: 1 to change, 1 to add",
        f"  ~ ConfigMap {namespace}/old (old)",
        '      ~ data.by: "nobody" => "operation"',
        f"  + ConfigMap {namespace}/new (new)",
    ]
    platform.cluster.apply(once)
    platform.settle(once, "Succeeded")
    assert platform.forecast(once) == []
    assert (
        len(
            [
                each
                for each in platform.server.requests
                if dig(each, "input", "resources") == given["resources"]
            ]
        )
        == 2
    )


def test_cron_and_watch_operations_show_one_run(platform, namespace):
    applying = step(
        platform.function, given={"resources": {"a": manifest("v1", "ConfigMap", "a", namespace)}}
    )
    cron = operation(unique("cron"), applying, kind="CronOperation", schedule="@daily")
    assert platform.forecast(cron) == ["A run now: 1 to add", f"  + ConfigMap {namespace}/a (a)"]

    watched = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "namespace": namespace,
        "matchLabels": {"watched": "yes"},
    }
    watch = operation(unique("watch"), applying, kind="WatchOperation", watch=watched)
    assert platform.forecast(watch) == ["Not rendered: nothing that it watches exists yet"]
    prices = manifest("v1", "ConfigMap", "prices", namespace, metadata={"labels": {"watched": "yes"}})
    assert f"shown for ConfigMap {namespace}/prices" in platform.forecast(watch, prices)[-1]


def test_with_no_cluster_everything_is_shown_as_new(platform):
    app = platform.app("shop", resources={"a": config_map("a")})
    declared = [platform.definitions[0], platform.plain, platform.declared_function]
    report = run_checks([*(Subject(each, kind_of(each)) for each in declared), Subject(app, COMPOSITE)])
    assert report.findings == []
    assert "+ ConfigMap shop/a (a)" in report.notes[0][1] and "cannot be read" in report.notes[0][1]
