"""What PlatformApi registers, under Pulumi's mocks. `test_resources` deploys one."""

import pytest

from tests.harness.mocks import run_mocked

START = """
import pulumi
from pydantic import BaseModel, Field

import pulumi_kubeplatform as kp
from pulumi_kubeplatform import crossplane

class Policy(BaseModel):
    max_age: int = Field(default=30, alias="maxAge")
    zones: set[str] = set()

class Tree(BaseModel):
    children: list["Tree"]

def api(opts=None, **changes):
    pipeline = [{"step": "compose", "function_ref": {"name": "fn"}}]
    given = {"group": "shop.test", "kind": "Policy", "schema": Policy}
    given["compositions"] = {"a": pipeline, "b": pipeline}
    return crossplane.PlatformApi("policy", opts, **{**given, **changes})
"""
TYPE = "pulumi-python:dynamic/crossplane:{}".format


@pytest.fixture(scope="module")
def registered():
    return run_mocked(
        f"""{START}
opts = pulumi.ResourceOptions(providers=[kp.Provider("other", kubeconfig="/nonexistent")])
made = api(opts, scope="Cluster", packages={{"fn": "registry.example.org/fn:v1"}})
made.composite("logs", spec=Policy(zones={{"c", "a", "b"}}), composition="b")
"""
    )


def test_the_definition_is_named_after_the_plural_and_defaults_to_the_first_composition(registered):
    inputs = registered.resource(TYPE("CompositeResourceDefinition"), "policy")["inputs"]
    assert inputs["metadata"]["name"] == "policies.shop.test"
    assert inputs["spec"]["defaultCompositionRef"] == {"name": "policy-a"}
    spec = inputs["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    assert spec["properties"]["maxAge"] == {"type": "integer", "default": 30}


def test_a_composite_sends_only_what_was_set_in_a_stable_order(registered):
    spec = registered.resource(TYPE("Composite"), "logs")["inputs"]["spec"]
    assert spec == {"zones": ["a", "b", "c"], "crossplane": {"compositionRef": {"name": "policy-b"}}}


def test_every_child_takes_the_components_provider(registered):
    children = [each for each in registered.resources if each["type"].startswith(TYPE(""))]
    assert len(children) == 5
    assert all("::other::" in each["provider"] for each in children)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("api(schema=Tree)", 'PlatformApi "policy": Tree.children[] is recursive'),
        ("api(functions=['127.0.0.1:9443'])", "functions= must map each function's name to its address"),
        ("api().composite('x', composition='c')", 'has no composition "c"; it has a, b'),
    ],
)
def test_a_wrong_argument_is_explained(call, said):
    assert said in run_mocked(START + call).refusal
