import sys

import pulumi
import pytest

from pulumi_kubeplatform.aws import node_types

ZONE = "topology.kubernetes.io/zone"


def test_a_node_type_in_full():
    assert node_types("m6g.large", region="eu-west-1") == {
        "m6g.large": {
            "resources": {"cpu": "2", "memory": "8Gi"},
            "properties": {
                "instance-type": "m6g.large",
                "region": "eu-west-1",
                "kubernetes.io/arch": "arm64",
                ZONE: "eu-west-1a,eu-west-1b,eu-west-1c",
            },
        }
    }


@pytest.mark.parametrize(
    ("name", "resources"),
    [
        ("t2.nano", {"cpu": "1", "memory": "512Mi"}),
        ("g4dn.12xlarge", {"cpu": "48", "memory": "192Gi", "nvidia.com/gpu": "4"}),
        ("inf2.xlarge", {"cpu": "4", "memory": "16Gi", "aws.amazon.com/neuron": "1"}),
        ("g6f.large", {"cpu": "2", "memory": "8Gi", "nvidia.com/gpu": "1"}),
    ],
)
def test_resources(name, resources):
    spec = node_types([name])[name]
    assert (spec["resources"], spec["properties"]["kubernetes.io/arch"]) == (resources, "amd64")


def test_zones_narrow_the_offer():
    found = node_types(["t3.small", "t2.small"], zones=["us-east-1a", "us-east-1e"])
    assert {name: spec["properties"][ZONE] for name, spec in found.items()} == {
        "t2.small": "us-east-1a,us-east-1e",
        "t3.small": "us-east-1a",
    }


def test_every_page_and_every_batch_of_names_is_read(monkeypatch):
    from moto.core.responses import ActionResult
    from moto.ec2.responses.instances import InstanceResponse

    whole, pages = node_types("t3.*"), []

    def in_pages(answer):
        """moto answers in one page. EC2 sends many, and any of them may be empty."""

        def paged(self):
            ((key, items),) = answer(self).result.items()
            pages.append(page := int(self._get_param("NextToken") or 0))
            more = {"NextToken": str(page + 1)} if page * 3 < len(items) else {}
            return ActionResult({key: items[max(page - 1, 0) * 3 : page * 3], **more})

        return paged

    for operation in ("describe_instance_types", "describe_instance_type_offerings"):
        monkeypatch.setattr(InstanceResponse, operation, in_pages(getattr(InstanceResponse, operation)))
    monkeypatch.setattr("pulumi_kubeplatform.aws.ec2._VALUES_PER_FILTER", 4)
    assert len(whole) == 7
    assert node_types("t3.*") == whole
    assert max(pages) > 2


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        (["t3.small", "t3.smal", "zz.*"], {}, r"no Linux instance type t3\.smal, zz\.\* in us-east-1;"),
        ("t3.small", {"zones": "us-east-1e"}, r"no Linux instance type t3\.small in us-east-1e;"),
        ("t3.small", {"zones": ["us-east-1a", "us-east-1"]}, "none of these types in us-east-1;"),
        ("mac1.metal", {}, "no Linux instance type"),
        ([], {}, "instance_types takes one or more"),
        (None, {}, "instance_types takes one or more"),
        ("t3.small", {"region": ["eu-west-1"]}, "region takes a plain string"),
        ("t3.small", {"zones": []}, "zones takes one or more"),
        ("t3.small", {"profile": "nobody"}, "cannot look up EC2 instance types"),
    ],
)
def test_a_mistake_stops_the_program(names, options, expected):
    with pytest.raises(pulumi.RunError, match=expected):
        node_types(names, **options)


def test_a_denied_request(monkeypatch):
    from moto.ec2.exceptions import EC2ClientError
    from moto.ec2.models import EC2Backend

    def deny(*_):
        raise EC2ClientError("UnauthorizedOperation", "not authorized")

    monkeypatch.setattr(EC2Backend, "describe_instance_type_offerings", deny)
    with pytest.raises(pulumi.RunError, match=r"DescribeInstanceTypeOfferings.*grant the permission"):
        node_types("t3.small")


def test_without_boto3(monkeypatch):
    monkeypatch.setitem(sys.modules, "boto3", None)
    with pytest.raises(pulumi.RunError, match=r"install pulumi-kubeplatform\[aws\]"):
        node_types("t3.small")
