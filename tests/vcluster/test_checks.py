import copy
import json
import random

import pytest

from kubeplatform.checks import run_checks
from kubeplatform.checks.secrets import secret_paths
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.values import UNKNOWN, leaves, replaced
from tests.coco.runtimes import Listing
from tests.vcluster.manifests import instance, make, sized, subject, terraform

SHOP = make(
    "Project",
    "shop",
    allowedClusters=[{"name": "east"}],
    allowedTemplates=[
        {"kind": "VirtualClusterTemplate", "name": "small"},
        {"kind": "SpaceTemplate", "name": "*"},
    ],
    allowedNodeTypes=[{"name": "aws.small"}, {"name": "aws.gpu"}],
    members=[{"kind": "Team", "group": "storage.loft.sh", "name": "shop", "clusterRole": "user"}],
    quotas={"project": {"virtualclusterinstances": "5", "requests.nvidia.com/gpu": "1", "count/pods": "9"}},
)
PARAMETERS = [
    {"variable": "env", "options": ["dev", "qa"], "defaultValue": "dev"},
    {"variable": "db.size", "type": "number", "min": 1, "max": 5, "defaultValue": "0"},
    {"variable": "ha", "type": "boolean", "defaultValue": "F"},
    {
        "variable": "pin",
        "type": "password",
        "validation": r"^\pN+$",
        "invalidation": "000",
        "defaultValue": "12",
    },
]
SMALL = make(
    "VirtualClusterTemplate",
    "small",
    versions=[
        {"version": "1.0.0", "parameters": [{"variable": "owner", "required": True}]},
        {"version": "1.1.0", "parameters": [{"variable": "count", "type": "number"}]},
        {"version": "2.0.0", "parameters": PARAMETERS},
    ],
)
AWS = terraform(
    "aws", sized("small", 2, "4Gi"), sized("large", 8, "32Gi"), sized("gpu", 8, "8Gi", {"a/gpu": 1})
)
PLAIN = make("SpaceTemplate", "plain")
APP = make("App", "web", parameters=[{"variable": "host", "required": True}])
WORLD = [SHOP, SMALL, PLAIN, AWS, APP, make("Cluster", "east"), make("Project", "bare")]


def claim(**spec):
    return make("NodeClaim", namespace="p-shop", **{"providerRef": "aws", **spec})


def argo(**integration):
    return make("Project", argoCD={"enabled": True, **integration})


def argo_rule(**rule):
    return argo(project={"roles": [{"name": "ci", "rules": [rule]}]})


def defining(**parameter):
    return make("App", parameters=[{"variable": "a", **parameter}])


def inline(version="0.32.1", **template):
    definition = {"helmRelease": {"chart": {"version": version}}, **template}
    return make("VirtualClusterInstance", namespace="p-none", template=definition)


def space(version):
    return make("SpaceInstance", namespace="p-shop", templateRef={"name": "plain", "version": version})


def app_task(**reference):
    return make("Task", task={"appTask": {"appReference": {"name": "web", **reference}}})


VM = {"name": "a", "virtualMachineTemplate": {"a": 1}, "mergeVirtualMachineTemplate": {"b": 2}}
SYNCED = {"labels": {"loft.sh/sharedsecret-name": "db"}}
RULE = "spec.argoCD.project.roles[0].rules[0]"

MISTAKES = [
    (
        "exclusive-fields",
        "spec.clusterAPI",
        terraform("it", sized("a", 1, "1Gi"), clusterAPI={"clusterRef": {"cluster": "east"}}),
    ),
    (
        "exclusive-fields",
        "spec.kubeVirt.nodeTypes[0].mergeVirtualMachineTemplate",
        make("NodeProvider", kubeVirt={"nodeTypes": [VM]}),
    ),
    (
        "exclusive-fields",
        "spec.templateRef",
        make("SpaceInstance", namespace="p-shop", template={"objects": "x"}, templateRef={"name": "a"}),
    ),
    (
        "exclusive-fields",
        "spec.data",
        make("ProjectSecret", namespace="p-shop", metadata=SYNCED, data={"a": "YQ=="}),
    ),
    ("exclusive-fields", "metadata.namespace", subject(instance(), options={"project": "shop"})),
    ("ambiguous-fields", "spec.owner.team", make("Team", owner={"user": "a", "team": "b"})),
    (
        "ambiguous-fields",
        "spec.terraform.nodeTemplate.git.tag",
        make("NodeProvider", terraform={"nodeTemplate": {"git": {"branch": "a", "tag": "b"}}}),
    ),
    ("ambiguous-fields", "spec.argoCD.cluster", argo(cluster="a", virtualClusterInstance="b")),
    ("ambiguous-fields", "spec.config.bash", make("App", config={"manifests": "a", "bash": {"script": "b"}})),
    ("no-project", "metadata.namespace", make("ProjectSecret")),
    ("invalid-project-name", "metadata.name", make("Project", "a.b")),
    ("invalid-project-name", "metadata.namespace", subject(make("ProjectSecret"), options={"project": ""})),
    (
        "invalid-project-name",
        "metadata.namespace",
        subject(make("SpaceInstance"), options={"project": ["shop"]}),
    ),
    ("provider-type", "spec", make("NodeProvider")),
    ("provider-type", "spec.kubeVirt.nodeTypes", make("NodeProvider", kubeVirt={})),
    ("negative-amount", "spec.resources.cpu", make("NodeType", resources={"cpu": "-1"})),
    ("negative-amount", "spec.desiredCapacity.cpu", claim(desiredCapacity={"cpu": -1})),
    (
        "negative-amount",
        "spec.terraform.nodeTypes[0].maxCapacity",
        terraform("it", sized("a", 1, "1Gi", maxCapacity=-1)),
    ),
    (
        "overhead",
        "spec.overhead.kubeReserved.memory",
        make("NodeType", resources={"memory": "1G"}, overhead={"kubeReserved": {"memory": "1Gi"}}),
    ),
    (
        "overhead",
        "spec.terraform.nodeTypes[0].overhead.kubeReserved.cpu",
        terraform("it", sized("a", 1, "1Gi", overhead={"kubeReserved": {"cpu": "1001m"}})),
    ),
    ("unsized-node-type", "spec.terraform.nodeTypes[0].resources", terraform("it", {"name": "a"})),
    (
        "repeated-node-type",
        "spec.terraform.nodeTypes[1].name",
        terraform("it", sized("a", 1, "1Gi"), sized("a", 2, "1Gi")),
    ),
    ("repeated-node-type", "metadata.name", make("NodeType", "aws.large", providerRef="aws")),
    (
        "invalid-requirement",
        "spec.requirements[0].operator",
        claim(requirements=[{"key": "a", "operator": "Is"}]),
    ),
    (
        "invalid-requirement",
        "spec.requirements[0].values",
        claim(requirements=[{"key": "a", "operator": "In"}]),
    ),
    ("no-node-type-fits", "spec", claim(desiredCapacity={"cpu": 4})),
    (
        "missing-reference",
        "spec.typeRef",
        make("NodeClaim", namespace="p-bare", providerRef="aws", typeRef="aws.lage"),
    ),
    ("not-allowed", "spec.typeRef", claim(typeRef="aws.large")),
    ("not-allowed", "spec.templateRef.name", instance(template="large")),
    ("not-allowed", "spec.clusterRef.cluster", instance(clusterRef={"cluster": "west"})),
    (
        "not-allowed",
        "spec.templateRef.name",
        subject(make("VirtualClusterInstance", templateRef={"name": "large"}), options={"project": "shop"}),
    ),
    (
        "maybe-not-allowed",
        "spec.templateRef.name",
        make("SpaceInstance", namespace="loft-p-bare", templateRef={"name": "a"}),
    ),
    (
        "maybe-not-allowed",
        "spec.template",
        make("SpaceInstance", namespace="p-shop", template={"objects": "x"}),
    ),
    (
        "invalid-member",
        "spec.members[0].group",
        make("Project", members=[{"kind": "Team", "group": "management.loft.sh", "clusterRole": "a"}]),
    ),
    (
        "unknown-quota",
        "spec.quotas.user.virtualclusters",
        make("Project", quotas={"user": {"virtualclusters": "1"}}),
    ),
    ("invalid-quota", "spec.quotas.project.memory", make("Project", quotas={"project": {"memory": "1GB"}})),
    ("require-preset", "spec.requirePreset.disabled", make("Project", requirePreset={"disabled": True})),
    ("allows-none", "spec.allowedNodeTypes", make("Project", allowedNodeTypes=[])),
    ("invalid-wildcard", "spec.allowedNodeTypes[0].name", make("Project", allowedNodeTypes=[{"name": "*"}])),
    ("rule-denies", f"{RULE}.permission", argo_rule(action="get")),
    ("invalid-action", f"{RULE}.action", argo_rule(action="list", permission=True)),
    ("ineffective-field", "spec.argoCD.sso", argo(sso={"enabled": True})),
    ("ineffective-field", "spec.argoCD.project", argo(enabled=False, project={"enabled": True})),
    ("ineffective-field", "spec.parameters", make("SpaceInstance", namespace="p-none", parameters="a: b")),
    ("ineffective-field", "spec.templateRef.version", space("1.0.0")),
    ("ineffective-field", "spec.templateRef.version", space("X.X.X")),
    (
        "ineffective-field",
        "spec.terraform.nodeTypes[0].maxCapacity",
        terraform("it", sized("a", 1, "1Gi", maxCapacity=0)),
    ),
    ("parameter-definition", "spec.parameters[0].type", defining(type="integer")),
    ("parameter-definition", "spec.parameters[0].validation", defining(validation="a(?=b)")),
    ("parameter-definition", "spec.parameters[0].min", defining(type="number", min=2, max=1)),
    ("parameter-definition", "spec.parameters[0].defaultValue", defining(type="boolean", defaultValue="yes")),
    ("parameter-value", "spec.parameters", instance(version="1.0.x")),
    ("parameter-value", "spec.parameters", instance(values={"db": {"size": 6}})),
    ("parameter-value", "spec.parameters", instance(values={"db": {"size": 0}})),
    ("parameter-value", "spec.parameters", instance(values={"db": {"size": 1.5}})),
    ("parameter-value", "spec.parameters", instance(values={"ha": "maybe"})),
    ("parameter-value", "spec.parameters", instance(values={"pin": "12\n"})),
    ("parameter-value", "spec.parameters", instance(values={"pin": "10001"})),
    ("parameter-value", "spec.parameters", instance(values={"env": ["dev"]})),
    ("parameter-value", "spec.parameters", instance(parameters="a: [")),
    ("parameter-value", "spec.task.appTask.appReference.parameters", app_task()),
    ("parameter-doubtful", "spec.parameters", instance(values={"env": "prod"})),
    ("parameter-doubtful", "spec.parameters", instance(values={"evn": "qa"})),
    ("parameter-doubtful", "spec.parameters", instance(version="1.x.x")),
    (
        "parameter-doubtful",
        "spec.template.apps[0].parameters",
        make("SpaceTemplate", template={"apps": [{"name": "web"}]}),
    ),
    ("unusable-version", "spec.versions[0].version", make("App", versions=[{"version": "1.0"}])),
    (
        "unusable-version",
        "spec.versions[1].version",
        make("App", versions=[{"version": "1.0.0"}, {"version": "v1.0.0"}]),
    ),
    ("version-not-found", "spec.templateRef.version", instance(version="3.x.x")),
    ("version-not-found", "spec.templateRef.version", instance(version="1.x")),
    ("app-version-not-found", "spec.task.appTask.appReference.version", app_task(version="1.0.0")),
    ("incomplete-template", "spec.template.helmRelease.chart.version", inline("latest")),
    (
        "incomplete-template",
        "spec.template.access.rules[0].clusterRole",
        inline(access={"rules": [{"users": ["a"]}]}),
    ),
    ("invalid-task", "spec.task.helm.type", make("Task", task={"helm": {"type": "install"}})),
    ("invalid-task", "spec.task", make("Task")),
    ("not-base64", "spec.data.a", make("SharedSecret", namespace="a", data={"a": "hunter2!"})),
    ("key-source", "spec.key", make("OwnedAccessKey", key="hunter2")),
]
SOUND = [
    instance(),
    instance(
        values={"env": "qa", "db": {"size": "5"}, "ha": True, "pin": 4711}, clusterRef={"cluster": "east"}
    ),
    instance(version="1.0.X", values={"owner": "me"}),
    instance(parameters="\ufeff# comment\r\n---\r\nenv: qa\r\n"),
    space("x.x.x"),
    inline("v0.32.1-rc.1"),
    claim(),
    claim(typeRef="small"),
    claim(desiredCapacity={"a/gpu": 1}),
    argo_rule(action="sync", permission=False),
    app_task(parameters="host: a"),
    make("SpaceTemplate", template={"apps": [{"name": "web", "parameters": "host: {{ .Values.a }}"}]}),
    make("Cluster", config={}, networkPeer=True),
    make("NodeType", providerRef="aws", resources={"cpu": 1}, overhead={"kubeReserved": {"cpu": "1000m"}}),
    make(
        "NodeProvider",
        bcm={"endpoint": "e", "secretRef": {"name": "a", "namespace": "b"}, "nodeTypes": [{"name": "a"}]},
    ),
    make("SharedSecret", namespace="a", data={"a": "YWJj\nZGVm\n"}),
]


def check(*manifests):
    return run_checks([subject(each) for each in (*WORLD, *manifests)])


def notes(report):
    return "\n".join(map(str, report.notes))


@pytest.mark.parametrize(("rule", "path", "manifest"), MISTAKES, ids=[f"{r} {p}" for r, p, _ in MISTAKES])
def test_a_mistake_is_found(rule, path, manifest):
    findings = check(manifest).findings
    assert (f"vcluster-{rule}", path) in [(finding.rule, finding.path) for finding in findings]
    assert "hunter2" not in str(findings)


@pytest.mark.parametrize("manifest", SOUND)
def test_a_sound_object_has_no_findings(manifest):
    assert list(check(manifest).findings) == []


def test_the_storage_group_is_checked_and_referred_to_alike():
    stored = [{**each, "apiVersion": "storage.loft.sh/v1"} for each in (SHOP, instance(template="large"))]
    assert [finding.rule for finding in run_checks(list(map(subject, stored))).findings] == [
        "vcluster-not-allowed"
    ]


def test_one_name_may_be_used_in_two_projects():
    secrets = [subject(make("ProjectSecret"), options={"project": name}) for name in ("shop", "bare")]
    assert list(check(*secrets).findings) == []


def test_declaring_more_than_the_quota_is_found():
    assert list(check(*(instance(f"i{n}") for n in range(5))).findings) == []
    (finding,) = check(*(instance(f"i{n}") for n in range(6))).findings
    assert (finding.rule, finding.object) == ("vcluster-over-quota", "Project shop")


def test_a_project_that_allows_no_node_types_refuses_any_claim():
    closed = make("Project", "closed", allowedNodeTypes=[])
    findings = check(closed, make("NodeClaim", namespace="p-closed", providerRef="aws")).findings
    assert [finding.rule for finding in findings if finding.severity == "error"] == ["vcluster-not-allowed"]


def test_estimates_are_labelled_and_give_their_reasons():
    text = notes(check(claim(), make("NodeType", resources={"cpu": 4, "memory": "16Gi"})))
    assert "estimate: node type aws.large has the relative cost 144 (cpu 8, memory 32Gi)" in text
    assert "estimate: it has the relative cost 72" in text
    assert "estimate: it gets node type aws.small" in text
    assert "aws.large (the project does not allow it)" in text


def test_a_merged_template_is_shown():
    entry = {"name": "a", "mergeVirtualMachineTemplate": {"b": 2}}
    provider = make("NodeProvider", kubeVirt={"virtualMachineTemplate": {"a": 1}, "nodeTypes": [entry]})
    assert 'effective virtualMachineTemplate {"a": 1, "b": 2}' in notes(check(provider))


def test_parameters_are_secret_and_the_note_shows_only_what_is_not():
    declared = instance(values={"env": "qa", "pin": "4711"})
    assert ("spec", "parameters") in secret_paths(subject(declared))
    assert ("spec", "versions", 2, "parameters", 3, "defaultValue") in secret_paths(subject(SMALL))
    assert "uses VirtualClusterTemplate small 2.0.0 with env='qa', db.size='0', ha='F'" in notes(
        check(declared)
    )
    assert "4711" not in notes(check(declared))
    assert "qa" not in notes(check(subject(declared, secret_paths=[("spec", "parameters")])))


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"db": {"sise": 3}}, "defines no parameter for db.sise (did you mean db.size?)"),
        ({"db.size": 3}, "reads db.size as a path, not as one key"),
    ],
)
def test_a_value_that_misses_a_dotted_parameter_is_found(values, complaint):
    (finding,) = check(instance(values=values)).findings
    assert complaint in finding.message


@pytest.mark.parametrize(
    ("was", "now", "changed"),
    [
        ({"env": "qa", "pin": "1"}, {"env": "qa", "pin": "2"}, "pin"),
        ({"env": "qa"}, {}, "env"),
        ({"pin": "10"}, {"pin": "010"}, "pin"),
        ({"env": "dev", "ha": "F"}, {}, None),
    ],
    ids=["a password", "a removal", "the same number", "defaults that the platform wrote"],
)
def test_the_note_names_the_parameters_that_change(was, now, changed):
    inventory = Inventory(connect=lambda: Listing(instance(values=was)))
    report = run_checks([subject(SMALL), subject(instance(values=now))], inventory)
    assert [text.partition("; this changes ")[2] for _, text in report.notes] == (
        [changed] if changed else []
    )


@pytest.mark.parametrize("manifest", [SHOP, AWS, instance(), make("NodeType", providerRef="aws")])
def test_an_object_without_a_name_is_a_finding_like_any_other(manifest):
    nameless = {**manifest, "metadata": {"namespace": "p-shop"}}
    assert "required-field" in {finding.rule for finding in check(nameless, claim()).findings}


def test_known_siblings_of_an_unknown_are_still_checked():
    provider = terraform("it", UNKNOWN, sized("a", UNKNOWN, "1Gi"), sized("a", 1, "-1Gi"))
    assert {finding.rule for finding in check(provider).findings} == {
        "vcluster-repeated-node-type",
        "vcluster-negative-amount",
    }


def test_an_unknown_value_never_makes_a_sound_object_wrong():
    dice = random.Random(6)
    for _ in range(300):
        world = copy.deepcopy([*WORLD, dice.choice(SOUND)])
        index = dice.choice([dice.randrange(len(world)), -1])
        paths = [path for path, _ in leaves(world[index]) if path[0] in ("spec", "metadata")]
        path = dice.choice(paths)
        path = path[: dice.randint(1, len(path))]
        world[index] = replaced(world[index], path, lambda _: UNKNOWN)
        assert list(run_checks(list(map(subject, world))).findings) == [], json.dumps([index, path])
