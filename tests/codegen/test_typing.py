"""What mypy makes of programs. Each line that ends in `# wrong` must be refused, and no other."""

import re
import subprocess
import sys

import pytest

from tests.harness import ROOT

PROGRAM = """\
import pulumi
import pulumi_kubernetes as k8s

from pulumi_kubeplatform import argocd, coco, vcluster
from pulumi_kubeplatform.coco.inputs import InstallConfigArgs

text: pulumi.Output[str] = pulumi.Output.from_input("text")
texts: pulumi.Output[list[str]] = text.apply(str.split)
labels: dict[str, str] = {"a": "b"}
words: list[str] = ["a"]

config: InstallConfigArgs = {
    "install_type": text,
    "payload_image": text,
    "install_cmd": words,
    "uninstall_cmd": texts,
    "cleanup_cmd": ["a", text],
    "install_done_label": labels,
    "uninstall_done_label": {"a": text},
    "debug": None,
    "environment_variables": [
        {"name": "A", "value_from": {"secret_key_ref": {"name": text, "key": "a"}}},
        k8s.core.v1.EnvVarArgs(name="B", value=text),
    ],
    "installer_volumes": [{"name": "a", "host_path": k8s.core.v1.HostPathVolumeSourceArgs(path="/")}],
}
runtime = coco.CcRuntime(
    "a",
    metadata=k8s.meta.v1.ObjectMetaArgs(labels=labels),
    spec={"runtime_name": "kata", "config": config, "cc_node_selector": {"match_labels": labels}},
    wait=False,
)
classes: pulumi.Output[list[str] | None] = runtime.status.apply(lambda status: status.runtime_classes)
argocd.Application(
    "a",
    metadata={"namespace": text},
    spec={
        "project": runtime.name,
        "destination": {"name": "a"},
        "source": {"repo_url": text, "helm": {"values_object": {"node_selector": [None, text]}}},
    },
)
vcluster.NodeType("a", spec={"resources": {"cpu": 4, "memory": text}})
vcluster.SpaceInstance("a", project="a", spec={"parameters": {"size": 3}})

coco.CcRuntime("a", spec={"runtime_name": "kata", "config": text.apply(lambda _: config)})

argocd.AppProject("a", spec={"source_repoes": words})  # wrong
argocd.AppProject("a", spec={"destinations": [{"namespce": "a"}]})  # wrong
argocd.AppProject("a", metadata={"lables": labels}, spec={})  # wrong
argocd.AppProject("a", spec={}, wiat=False)  # wrong
argocd.Application("a", spec={"project": "a"})  # wrong
vcluster.NodeType("a", spec={"provider_ref": 3})  # wrong
vcluster.NodeType("a", spec={"provider": "a"})  # wrong
vcluster.VirtualClusterTemplate("a", spec={"versions": [{"template": {"helm_relase": {}}}]})  # wrong
coco.CcRuntime("a", spec={"runtime_name": "katta", "config": config})  # wrong
coco.ConfidentialRuntime("a", tee="sev")  # wrong
coco.ConfidentialRuntime("a", tee="snp", tolerations=[{"efect": "NoSchedule"}])  # wrong
coco.ConfidentialRuntime("a", tee="snp", tolerations=[k8s.core.v1.EnvVarArgs(name="A")])  # wrong
"""
LINES = dict(enumerate(PROGRAM.splitlines(), 1))
WRONG = {number: line for number, line in LINES.items() if line.endswith("# wrong")}


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    program = tmp_path_factory.mktemp("typing") / "program.py"
    program.write_text(PROGRAM)
    # From the root, so that it shares the project's settings and its cache.
    command = [sys.executable, "-m", "mypy", program]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert result.returncode == 1, result.stdout + result.stderr
    return {
        int(number): text for number, text in re.findall(r"program\.py:(\d+): error: (.*)", result.stdout)
    }


def test_outputs_plain_variables_and_pulumi_kubernetes_classes_are_accepted(errors):
    assert {LINES[number]: text for number, text in errors.items() if number not in WRONG} == {}


@pytest.mark.parametrize("number", WRONG, ids=[line.removesuffix("  # wrong") for line in WRONG.values()])
def test_a_mistake_is_caught(errors, number):
    assert number in errors
