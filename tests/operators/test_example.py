"""Side by side with pulumi-kubernetes, under Pulumi's mocks: both must aim at one cluster."""

import pytest

from kubeplatform.dynamic.base import CONFIG_PREFIX
from tests.harness import EXAMPLES
from tests.harness.mocks import run_mocked

OURS = "pulumi:providers:pulumi-python"
RELEASE = "kubernetes:helm.sh/v3:Release"


def connection(provider):
    inputs = {key.removeprefix(CONFIG_PREFIX): value for key, value in provider["inputs"].items()}
    return {key: inputs[key] for key in ("kubeconfig", "context", "cluster", "namespace") if key in inputs}


@pytest.fixture(scope="module")
def example():
    program = (EXAMPLES / "operators" / "__main__.py").read_text()
    return run_mocked(program, config={"project:context": "prod"})


@pytest.mark.parametrize(
    ("kind", "release"),
    [("argocd:AppProject", "argocd"), ("crossplane:Function", "crossplane"), ("vcluster:Team", "loft")],
)
def test_each_resource_comes_after_the_chart_of_its_operator(example, kind, release):
    resource = example.resource(f"pulumi-python:dynamic/{kind}")
    assert [urn.rpartition("::")[2] for urn in resource["dependencies"] if RELEASE in urn] == [release]
    assert f"{OURS}::cluster" in resource["provider"]


def test_every_chart_and_every_resource_goes_to_one_cluster(example):
    releases = [each for each in example.resources if each["type"] == RELEASE]
    assert {each["name"] for each in releases} == {"argocd", "crossplane", "loft", "confidential"}
    assert all("pulumi:providers:kubernetes::cluster" in each["provider"] for each in releases)
    theirs = connection(example.resource("pulumi:providers:kubernetes"))
    assert theirs["context"] == "prod"
    assert connection(example.resource(OURS)) == theirs
    assert example.exports == {"project": "shop", "runtime_class": "kata-qemu-snp"}


@pytest.mark.parametrize(
    ("opts", "config", "expected"),
    [
        (
            "None",
            {"kubernetes:context": "a", "kubernetes:namespace": "b"},
            {"context": "a", "namespace": "b"},
        ),
        ("None", {"kubernetes:context": "a", "kubeplatform:context": "b"}, {"context": "b"}),
        (
            'pulumi.ResourceOptions(provider=k8s.Provider("k", kubeconfig="/k", context="b"))',
            {"kubernetes:context": "a", "kubernetes:namespace": "a"},
            {"kubeconfig": "/k", "context": "b"},
        ),
    ],
    ids=["its stack config", "ours outranks it", "its provider outranks config"],
)
def test_without_a_provider_of_ours_the_connection_follows_pulumi_kubernetes(opts, config, expected):
    program = f"""
import pulumi, pulumi_kubernetes as k8s, pulumi_kubeplatform as kp
kp.Object("shop", {opts}, manifest={{"apiVersion": "v1", "kind": "Namespace"}})
"""
    assert connection(run_mocked(program, config=config).resource(OURS)) == expected
