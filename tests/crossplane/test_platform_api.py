"""What PlatformApi registers, under Pulumi's mocks. `test_resources` deploys one."""

import pytest
from pydantic import BaseModel, Field, RootModel, computed_field

from pulumi_kubeplatform.crossplane._spec import spec_input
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
        ("api(schema=Tree)", "PlatformApi policy: Tree.children[] is recursive"),
        ("api(group=pulumi.Output.from_input('shop.test'))", "group is of type Output; give a plain string"),
        ("api(functions=['127.0.0.1:9443'])", "functions= must map each function's name to its address"),
        ("api().composite('x', composition='c')", 'has no composition "c"; it has a, b'),
    ],
)
def test_a_wrong_argument_is_explained(call, said):
    assert said in run_mocked(START + call).refusal


class Disk(BaseModel):
    size: int = 10
    storage_class: str = Field(default="fast", alias="storageClass")


class Database(BaseModel):
    replicas: int = 1
    data: Disk = Disk()
    logs: Disk = Field(default_factory=Disk)
    zones: list[str] = Field(default_factory=lambda: ["a"])
    extra: RootModel[list[Disk]] | None = None
    by_port: dict[int, Disk] = {}

    @computed_field
    def summary(self) -> str:
        return "no field of the schema"


def test_what_the_xrd_cannot_supply_is_sent_though_it_was_not_set():
    database = Database(extra=[Disk(size=10)], by_port={80: Disk(storageClass="slow")})
    database.data.size = 20
    assert spec_input(database) == {
        "data": {"size": 20},
        "logs": {},
        "zones": ["a"],
        "extra": [{"size": 10}],
        "by_port": {"80": {"storageClass": "slow"}},
    }
