"""ConfidentialRuntime and its use with pulumi-kubernetes, under Pulumi's mocks."""

import pytest

from tests.harness.mocks import run_mocked

RELEASE = "kubernetes:helm.sh/v3:Release"
CC_RUNTIME = "pulumi-python:dynamic/coco:CcRuntime"
IMPORTS = """
import pulumi
import pulumi_kubeplatform as kp
from pulumi_kubeplatform import coco
"""


def mocked(program, **config):
    return run_mocked(IMPORTS + program, config=config)


def test_the_operator_gets_a_child_with_the_options_passed_down():
    run = mocked("""
opts = pulumi.ResourceOptions(providers=[kp.Provider("prod", context="prod")], protect=True)
runtime = coco.ConfidentialRuntime(
    "enclave", opts, tee="sgx", node_selector={"sgx": pulumi.Output.from_input("yes")}, debug=True,
    payload_image="example.com/payload", environment={"DECRYPT_CONFIG": "e30="},
)
pulumi.export("class", runtime.runtime_class)
""")
    child = run.resource(CC_RUNTIME)
    spec = child["inputs"]["spec"]
    assert (child["name"], child["protect"]) == ("enclave", True)
    assert child["parent"].endswith("kubeplatform:coco:ConfidentialRuntime::enclave")
    assert "pulumi:providers:pulumi-python::prod" in child["provider"]
    assert spec["ccNodeSelector"] == {"matchLabels": {"sgx": "yes"}}
    assert (spec["config"]["payloadImage"], spec["config"]["debug"]) == ("example.com/payload", True)
    assert {"name": "DECRYPT_CONFIG", "value": "e30="} in spec["config"]["environmentVariables"]
    assert run.exports == {"class": "enclave-cc"}


def test_helm_gets_one_shim_and_the_users_values_on_top():
    run = mocked("""
from pulumi_kubernetes.core.v1._inputs import TolerationArgs
runtime = coco.ConfidentialRuntime(
    "coco", tee="tdx", installer="helm", chart_version="0.23.0", wait=False,
    tolerations=[{"key": "a", "toleration_seconds": 5}, TolerationArgs(key="b", toleration_seconds=6)],
    values={"kata-as-coco-runtime": pulumi.Output.from_input({"shims": {"qemu-snp": {"enabled": True}}})},
)
pulumi.export("class", runtime.runtime_class)
""")
    release = run.resource(RELEASE)["inputs"]
    values = release["values"]["kata-as-coco-runtime"]
    assert release["chart"] == "oci://ghcr.io/confidential-containers/charts/confidential-containers"
    assert (release["version"], release["namespace"], release["skipAwait"]) == ("0.23.0", "coco-system", True)
    assert values["shims"].pop("disableAll")
    assert {name for name, shim in values["shims"].items() if shim["enabled"]} == {"qemu-tdx", "qemu-snp"}
    assert values["defaultShim"] == {"amd64": "qemu-tdx"}
    assert values["nodeSelector"] == {"node.kubernetes.io/worker": ""}
    assert values["tolerations"] == [
        {"key": "a", "tolerationSeconds": 5},
        {"key": "b", "tolerationSeconds": 6},
    ]
    assert run.exports == {"class": "kata-qemu-tdx"}
    assert CC_RUNTIME not in {each["type"] for each in run.resources}


@pytest.mark.parametrize(
    ("arguments", "config", "message"),
    [
        ('tee="sev"', {}, "one of snp, tdx, se, sgx, peer-pods, dev"),
        ('tee="snp", installer="chart"', {}, 'installer must be "operator" or "helm"'),
        ('tee="sgx", installer="helm"', {}, "the Helm chart has no runtime for SGX"),
        ('tee="snp", values={}', {}, 'installer="operator" does not take values'),
        ('tee="snp", installer="helm", adopt=True', {}, 'installer="helm" does not take adopt'),
        ('tee="snp", installer="helm"', {"kubeplatform:context": "prod"}, "Add a pulumi_kubernetes.Provider"),
        (
            'pulumi.ResourceOptions(provider=kp.Provider("prod")), tee="snp", installer="helm"',
            {},
            "Add a pulumi_kubernetes.Provider",
        ),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_installed(arguments, config, message):
    run = mocked(f'coco.ConfidentialRuntime("coco", {arguments})', **config)
    assert message in run.refusal
    assert not {each["type"] for each in run.resources} & {RELEASE, CC_RUNTIME}
