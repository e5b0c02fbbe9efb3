import pytest

from kubeplatform.checks import run_checks
from kubeplatform.families import kind_of
from kubeplatform.families.coco.recipes import RECIPES, operator_spec
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import UNKNOWN, leaves, replaced
from tests.coco.runtimes import POOL, Listing, node, runtime

KATA = "katacontainers.io/kata-runtime"
EXPRESSIONS = [{"key": "tee", "operator": "Exists"}]
GPU = {"key": "gpu", "value": "yes", "effect": "NoSchedule"}


def findings(*manifests, live=None):
    subjects = [Subject(manifest, kind_of(manifest)) for manifest in manifests]
    inventory = Inventory(subjects) if live is None else Inventory(subjects, lambda: Listing(*live))
    return run_checks(subjects, inventory).findings


def found(*manifests, live=None):
    return sorted((finding.rule, finding.path) for finding in findings(*manifests, live=live))


@pytest.mark.parametrize("tee", RECIPES)
def test_each_recipe_is_sound(tee):
    assert found(runtime(spec=operator_spec(tee, node_selector=POOL)), live=[node("a")]) == []


@pytest.mark.parametrize(
    ("config", "rule", "path"),
    [
        ({"payloadImage": ""}, "coco-no-payload", "payloadImage"),
        ({"installDoneLabel": None}, "coco-done-label", "installDoneLabel"),
        ({"installDoneLabel": {KATA: "yes"}}, "coco-done-label", "installDoneLabel"),
        ({"installDoneLabel": {KATA: "true", "b": "true"}}, "coco-done-label", "installDoneLabel"),
        ({"installDoneLabel": {"mine": "true"}}, "coco-foreign-done-label", "installDoneLabel"),
        ({"uninstallDoneLabel": {}}, "coco-done-label", "uninstallDoneLabel"),
        ({"uninstallDoneLabel": {KATA: "true"}}, "coco-done-label", "uninstallDoneLabel"),
        ({"uninstallDoneLabel": {"mine": "cleanup"}}, "coco-foreign-done-label", "uninstallDoneLabel"),
        ({"defaultRuntimeClassName": "qemu-snp"}, "coco-default-class", "defaultRuntimeClassName"),
        ({"defaultRuntimeClassName": "kata-clh"}, "coco-default-class", "defaultRuntimeClassName"),
        (
            {"environmentVariables": [{"name": "OTHER"}, {"name": "SHIMS", "value": "clh"}]},
            "coco-generated-variable",
            "environmentVariables[1].name",
        ),
        (
            {"environmentVariables": [{"name": "NODE_NAME", "value": "a"}]},
            "coco-generated-variable",
            "environmentVariables[0].name",
        ),
        ({"installType": "osnative"}, "coco-ignored-field", "installType"),
        ({"imagePullSecret": {"name": "registry"}}, "coco-ignored-field", "imagePullSecret"),
        ({"osNativeRepo": "x"}, "coco-ignored-field", "osNativeRepo"),
        ({"runtimeImage": "x"}, "coco-ignored-field", "runtimeImage"),
        ({"guestKernelImage": "x"}, "coco-ignored-field", "guestKernelImage"),
        ({"guestInitrdImage": "x"}, "coco-ignored-field", "guestInitrdImage"),
        ({"preInstall": {"image": "x", "cmd": ["y"]}}, "coco-ignored-field", "preInstall.cmd"),
        ({"postUninstall": {"image": "x", "cmd": ["y"]}}, "coco-ignored-field", "postUninstall.cmd"),
        ({"cleanupCmd": None}, "coco-no-command", "cleanupCmd"),
        ({"postUninstall": None}, "coco-no-post-uninstall", "postUninstall.image"),
        (
            {"installerVolumeMounts": [{"name": "hots", "mountPath": "/host"}]},
            "coco-unknown-volume",
            "installerVolumeMounts[0].name",
        ),
        (
            {"preInstall": {"image": "x", "volumeMounts": [{"name": "host", "mountPath": "/host"}]}},
            "coco-unknown-volume",
            "preInstall.volumeMounts[0].name",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_in_the_config_is_one_finding(config, rule, path):
    assert found(runtime(**config)) == [(rule, f"spec.config.{path}")]


def test_what_only_looks_like_a_mistake_passes():
    own_node = {"name": "NODE_NAME", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}
    assert found(runtime(defaultRuntimeClassName="kata-qemu-snp", environmentVariables=[own_node])) == []


def test_no_spec_installs_nothing():
    bare = {key: value for key, value in runtime().items() if key != "spec"}
    assert [each.rule for each in findings(bare) if each.severity == "error"] == ["coco-no-payload"]


@pytest.mark.parametrize(
    ("selector", "rules"),
    [
        (None, []),
        ({}, ["coco-selects-every-node"]),
        ({"matchLabels": {}}, ["coco-selects-every-node"]),
        ({"matchExpressions": EXPRESSIONS}, ["coco-ignored-field", "coco-selects-every-node"]),
        ({"matchLabels": POOL, "matchExpressions": EXPRESSIONS}, ["coco-ignored-field"]),
    ],
)
def test_only_match_labels_select(selector, rules):
    assert [rule for rule, _ in found(runtime(spec={"ccNodeSelector": selector}))] == rules


def test_the_selector_must_match_a_live_or_a_declared_node():
    elsewhere = [node("a", {"example.com/tee": "tdx"})]
    assert found(runtime(), live=elsewhere) == [("coco-selects-no-node", "spec.ccNodeSelector")]
    assert found(runtime(), node("b"), live=elsewhere) == []


@pytest.mark.parametrize(
    ("taint", "toleration", "blocks"),
    [
        (GPU, None, True),
        (GPU, {"key": "gpu", "value": "yes"}, False),
        (GPU, {"key": "gpu", "operator": "Exists"}, False),
        (GPU, {"operator": "Exists"}, False),
        (GPU, {"key": "gpu"}, True),
        (GPU, {"key": "fpga", "operator": "Exists"}, True),
        (GPU, {"key": "gpu", "value": "yes", "effect": "NoExecute"}, True),
        ({**GPU, "effect": "PreferNoSchedule"}, None, False),
        ({"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}, None, False),
    ],
)
def test_taints_of_selected_nodes_must_be_tolerated(taint, toleration, blocks):
    nodes = [node("a"), node("b", taints=[taint]), node("unselected", {}, [GPU])]
    reported = findings(runtime(spec={"ccTolerations": toleration and [toleration]}), live=nodes)
    assert [each.rule for each in reported] == ["coco-untolerated-taint"] * blocks
    assert all("gpu=yes:NoSchedule keeps the installer off b," in each.message for each in reported)


def test_a_second_runtime_is_refused_whether_the_first_is_declared_or_live():
    [declared] = findings(runtime("first"), runtime("second"))
    [live] = findings(runtime("second"), live=[node("a"), runtime("first")])
    for finding in (declared, live):
        assert (finding.rule, finding.object) == ("coco-second-runtime", "CcRuntime second")
        assert "CcRuntime first" in finding.message
    assert found(runtime("first"), live=[node("a"), runtime("first")]) == []


def test_an_unknown_at_any_depth_causes_no_finding_and_hides_no_other():
    manifest = runtime(spec={"ccTolerations": [GPU]}, runtimeImage="unused")
    paths = {path[:depth] for path, _ in leaves(manifest["spec"], ("spec",)) for depth in range(1, 8)}
    for path in paths:
        hidden = path == ("spec", "config", "runtimeImage")[: len(path)]
        rules = found(replaced(manifest, path, lambda _: UNKNOWN), live=[node("a", taints=[GPU])])
        assert rules == ([] if hidden else [("coco-ignored-field", "spec.config.runtimeImage")]), path
