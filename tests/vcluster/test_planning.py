import copy
import random

import pytest

from kubeplatform.families.vcluster.planning import (
    effective_templates,
    node_cost,
    plan_claim,
    provider_offers,
)
from kubeplatform.families.vcluster.versions import precedence, resolve
from tests.vcluster.manifests import sized, terraform


@pytest.mark.parametrize(
    ("spec", "cost"),
    [
        ({"resources": {"cpu": "2", "memory": "4Gi"}}, 28),
        ({"resources": {"cpu": 4, "memory": "16Gi"}}, 72),
        ({"resources": {"cpu": "500m", "memory": "512Mi"}}, 6),
        ({"resources": {"cpu": 4, "memory": "16Gi", "nvidia.com/gpu": 1}}, 10072),
        ({"resources": {"cpu": 4, "memory": "16Gi"}, "cost": 5}, 5),
        ({"resources": {"cpu": 4, "memory": "16Gi"}, "cost": 0}, 72),
        ({}, 0),
    ],
)
def test_cost(spec, cost):
    assert node_cost(spec) == cost


def machine(**spec):
    return {"spec": {"template": {"spec": spec}}}


BASE = machine(
    domain={"resources": {"requests": {"cpu": "2", "memory": "4Gi"}}}, networks=["a"], hostname="x"
)


def test_an_overlay_merges_maps_replaces_lists_and_changes_nothing_given():
    settings = {"virtualMachineTemplate": copy.deepcopy(BASE)}
    entry = {"mergeVirtualMachineTemplate": machine(networks=["b"], hostname=None), "resources": {"cpu": 8}}
    assert effective_templates(settings, entry) == {
        "virtualMachineTemplate": machine(
            domain={"resources": {"requests": {"cpu": 8, "memory": "4Gi"}}}, networks=["b"]
        )
    }
    assert settings == {"virtualMachineTemplate": BASE}


@pytest.mark.parametrize(
    "field", ["infrastructureMachineTemplate", "bootstrapConfigTemplate", "nodeTemplate"]
)
def test_a_full_template_replaces_the_providers(field):
    assert effective_templates({field: {"a": 1}}, {field: {"b": 2}}) == {field: {"b": 2}}
    assert effective_templates({field: {"a": 1}}, {}) == {field: {"a": 1}}


def test_a_virtual_machine_is_sized_by_its_template():
    spec = {"kubeVirt": {"virtualMachineTemplate": BASE, "nodeTypes": [{"name": "plain"}]}}
    (offer,) = provider_offers("vms", spec)
    assert (offer.name, offer.cost) == ("vms.plain", 28)


OFFERS = provider_offers(
    "aws",
    terraform(
        "aws",
        sized("t3.small", 2, "2Gi", properties={"zone": "a, b", "generation": "3"}),
        sized("large", 8, "32Gi", properties={"zone": "*"}, overhead={"kubeReserved": {"cpu": "1"}}),
        sized("gpu", 16, "64Gi", {"nvidia.com/gpu": 1}, cost=1, properties={"region": "west"}),
        properties={"region": "east"},
    )["spec"],
)


def needs(key, operator, *values):
    return {"requirements": [{"key": key, "operator": operator, "values": list(values)}]}


@pytest.mark.parametrize(
    ("claim", "chosen"),
    [
        ({}, "aws.t3.small"),
        ({"desiredCapacity": {"cpu": 2, "pods": 10}}, "aws.t3.small"),
        ({"desiredCapacity": {"cpu": "2001m"}}, "aws.large"),
        ({"desiredCapacity": {"cpu": 8}}, None),
        ({"desiredCapacity": {"nvidia.com/gpu": 1}}, "aws.gpu"),
        ({"typeRef": "gpu"}, "aws.gpu"),
        ({"typeRef": "aws.large"}, "aws.large"),
        ({"providerRef": "other"}, None),
        (needs("zone", "In", "b"), "aws.t3.small"),
        (needs("zone", "In", "c"), "aws.large"),
        (needs("zone", "NotIn", "a"), "aws.t3.small"),
        (needs("zone", "NotIn", "a", "b"), "aws.large"),
        (needs("region", "In", "east"), "aws.t3.small"),
        (needs("disk", "Exists"), None),
        (needs("generation", "DoesNotExist"), "aws.large"),
        (needs("generation", "NotExists"), "aws.large"),
        (needs("generation", "Gt", "2"), "aws.t3.small"),
        (needs("generation", "Lt", "3"), None),
        (needs("kubernetes.io/os", "In", "linux"), "aws.t3.small"),
        (needs("vcluster.com/node-type", "In", "large"), "aws.large"),
        (needs("vcluster.com/node-type", "NotIn", "t3.small"), "aws.large"),
    ],
)
def test_the_cheapest_type_that_fits_is_chosen(claim, chosen):
    plan = plan_claim({"providerRef": "aws", **claim}, OFFERS)
    assert (plan.chosen and plan.chosen.name) == chosen


def test_each_type_says_why_it_does_not_fit():
    claim = {"providerRef": "aws", "desiredCapacity": {"cpu": 8}}
    assert plan_claim(claim, OFFERS, ["aws.large", "aws.gpu"]).rejected == {
        "aws.t3.small": "the project does not allow it, and it has cpu 2 and the claim needs 8",
        "aws.large": "it has cpu 8 less 1 reserved and the claim needs 8",
        "aws.gpu": "it has nvidia.com/gpu, which the claim does not ask for",
    }


@pytest.mark.parametrize(
    ("allowed", "chosen"),
    [
        (None, "aws.t3.small"),
        ([], None),
        (["aws.*"], "aws.t3.small"),
        (["awsx.*"], None),
        (["AWS.large"], None),
    ],
)
def test_the_project_narrows_the_choice(allowed, chosen):
    plan = plan_claim({"providerRef": "aws"}, OFFERS, allowed)
    assert (plan.chosen and plan.chosen.name) == chosen


def test_no_cheaper_type_is_passed_over_without_a_reason():
    dice = random.Random(6)
    for _ in range(200):
        entries = [sized(f"t{n}", dice.randint(1, 16), f"{dice.randint(1, 64)}Gi") for n in range(6)]
        offers = provider_offers("p", terraform("p", *entries)["spec"])
        dice.shuffle(offers)
        cpu = dice.randint(1, 18)
        plan = plan_claim({"providerRef": "p", "desiredCapacity": {"cpu": cpu}}, offers)
        big_enough = [offer for offer in offers if offer.spec["resources"]["cpu"] >= cpu]
        assert set(plan.rejected) == {offer.name for offer in offers if offer not in big_enough}
        assert (plan.chosen and plan.chosen.cost) == min((offer.cost for offer in big_enough), default=None)


VERSIONED = {"versions": [{"version": v} for v in ("1.0.0", "v1.0.10", "1.0.9", "1.2.0", "2.0.0-rc.1", "3")]}


@pytest.mark.parametrize(
    ("reference", "version"),
    [
        (None, "2.0.0-rc.1"),
        ("x.x.x", "2.0.0-rc.1"),
        ("1.0.x", "v1.0.10"),
        ("v1.X.X", "1.2.0"),
        ("x.0.9", "1.0.9"),
        ("1.1.x", None),
        ("3.x.x", None),
        ("1.0", None),
    ],
)
def test_the_highest_matching_version_is_used(reference, version):
    assert (resolve(VERSIONED, reference) or {}).get("version") == version


def test_an_unversioned_template_answers_to_any_version():
    spec = {"template": {}}
    assert [resolve(spec, reference) for reference in (None, "x.x.x", "1.0.0")] == [spec] * 3


def test_versions_sort_as_semver_says():
    ordered = [
        "1.0.0-2",
        "1.0.0-alpha",
        "1.0.0-alpha.2",
        "1.0.0-alpha.10",
        "1.0.0-alpha.x",
        "1.0.0",
        "1.10.0",
    ]
    assert sorted(set(ordered), key=precedence) == ordered
