import base64
import json

import pytest

from kubeplatform.model.ref import Ref
from tests.aws.eks import ACCOUNT, FakeEks
from tests.harness import ROOT
from tests.harness.mocks import run_mocked

DEPLOY, ARGOCD = (f"arn:aws:iam::{ACCOUNT}:role/{name}" for name in ("deploy", "argocd"))
PROGRAM = f"""
import pulumi
import pulumi_kubeplatform as kp
from pulumi_kubeplatform import aws, vcluster

config = pulumi.Config()
name, metadata = config.require("cluster"), {{"namespace": config.require("namespace")}}
eks = pulumi.ResourceOptions(providers=[aws.eks_provider(name, role_arn="{DEPLOY}")])
on_eks = pulumi.ResourceOptions(provider=eks.providers[0])

first = kp.Object("first", on_eks, manifest={{
    "apiVersion": "v1", "kind": "ConfigMap", "metadata": {{**metadata, "name": name}},
}})
aws.argocd_cluster(
    "prod", on_eks, cluster_name=first.uid.apply(lambda _: name), role_arn="{ARGOCD}",
    metadata={{**metadata, "name": "prod"}},
)
vcluster.NodePool(
    name, eks, node_types=aws.node_types(["t3.small", "g5.xlarge"]),
    terraform={{"node_template": {{"inline": "#"}}}},
)
"""


@pytest.fixture(scope="module")
def eks(sandbox, aws_env, module_cleanup):
    running = module_cleanup.enter_context(FakeEks(sandbox, aws_env))
    running.register()
    return running


@pytest.fixture(scope="module")
def deployed(eks, aws_env, new_stack, module_namespace):
    config = {"cluster": eks.name, "namespace": module_namespace}
    stack = new_stack(PROGRAM, config=config, env={**aws_env, "KUBECONFIG": "/nonexistent"})
    assert stack.preview().changes["prod"] == "create"
    stack.up()
    return stack


def test_the_provider_signs_as_the_role_and_stores_no_credential(deployed, eks, aws_env):
    assert set(eks.signers) == {DEPLOY}
    (provider,) = (each for each in deployed.resources if each["type"].startswith("pulumi:providers:"))
    assert provider["inputs"] == {"kubeplatform:eks_cluster": eks.name, "kubeplatform:aws_role_arn": DEPLOY}
    assert "k8s-aws-v1" not in deployed.state_text
    assert aws_env["AWS_SECRET_ACCESS_KEY"] not in deployed.state_text


def test_argo_cd_is_told_the_address_the_ca_and_its_role(deployed, eks, cluster, module_namespace):
    secret = cluster.get(Ref("v1", "Secret", "prod", module_namespace))
    data = {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}
    config = json.loads(data["config"])
    assert (data["name"], data["server"]) == ("prod", eks.url)
    assert config["awsAuthConfig"] == {"clusterName": eks.name, "roleARN": ARGOCD}
    assert base64.b64decode(config["tlsClientConfig"]["caData"]).decode() == eks.authority.certificate


def test_instance_types_become_node_types(deployed, eks, cluster):
    spec = cluster.get(Ref("management.loft.sh/v1", "NodeType", f"{eks.name}.g5.xlarge"))["spec"]
    assert spec["resources"] == {"cpu": "4", "memory": "16Gi", "nvidia.com/gpu": "1"}
    assert spec["properties"]["instance-type"] == "g5.xlarge"


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ('eks_provider("hub", cluster_name="")', "cluster_name is empty"),
        ('eks_provider("hub", cluster_name=pulumi.Output.from_input(None))', "cluster_name is empty"),
        ('argocd_cluster("prod", server="https://example.com")', "server comes from EKS"),
    ],
)
def test_a_wrong_argument_is_refused_by_name(call, complaint):
    assert complaint in run_mocked(f"import pulumi\nfrom pulumi_kubeplatform import aws\naws.{call}").refusal


def test_the_program_in_the_manual(sandbox, aws_env, stack):
    program = (ROOT / "docs" / "aws.md").read_text().partition("```py\n")[2].partition("```")[0]
    with FakeEks(sandbox, aws_env, "hub") as hub, FakeEks(sandbox, aws_env, "prod") as prod:
        hub.register("111122223333", "eu-west-1")
        prod.register(region="eu-west-1")
        run = stack.preview(program, env=aws_env)
    assert run.changes == {"prod": "create", "ec2": "create"}
    assert "m7g.large" in run.text
    assert set(hub.signers) == {"arn:aws:iam::111122223333:role/deploy"}
