import sys

import pytest

from kubeplatform.kube import Client, Connection
from kubeplatform.model.errors import Denied, PlatformError, Unreachable
from tests.aws.eks import ACCOUNT
from tests.kube.objects import whoami

ROLE = f"arn:aws:iam::{ACCOUNT}:role/deploy"
FOREIGN_ROLE = "arn:aws:iam::210987654321:role/deploy"


def client_of(eks, **settings):
    return Client(Connection(eks_cluster=eks.name, **settings))


@pytest.mark.parametrize("role", [None, ROLE, FOREIGN_ROLE])
def test_a_token_is_signed_for_the_cluster(eks, role):
    eks.register(role.split(":")[4] if role else ACCOUNT)
    assert whoami(client_of(eks, aws_role_arn=role))["username"] == "admin"
    assert set(eks.signers) == {role or "AKIDCALLER"}


def test_a_token_is_kept_until_it_is_due(eks, monkeypatch):
    eks.register()

    def tokens_for_two_requests():
        client = client_of(eks, aws_role_arn=ROLE)
        eks.requests.clear()
        assert client.request("GET", "/api") == client.request("GET", "/api")
        return len({seen.headers["Authorization"] for seen in eks.requests})

    assert tokens_for_two_requests() == 1
    monkeypatch.setattr("kubeplatform.kube.eks._RENEW_SECONDS", 0)
    assert tokens_for_two_requests() == 2


def test_a_refused_token_is_not_quoted(eks, monkeypatch):
    eks.register()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another")
    with pytest.raises(Denied, match=f'the EKS cluster "{eks.name}"') as raised:
        whoami(client_of(eks))
    assert "k8s-aws-v1" not in str(raised.value)


@pytest.fixture
def first_lookup_denied(monkeypatch):
    from moto.core.exceptions import JsonRESTError
    from moto.eks.models import EKSBackend

    describe = EKSBackend.describe_cluster

    def deny(*_, **__):
        monkeypatch.setattr(EKSBackend, "describe_cluster", describe)
        raise JsonRESTError("AccessDeniedException", "not authorized to perform: eks:DescribeCluster")

    monkeypatch.setattr(EKSBackend, "describe_cluster", deny)


def test_the_caller_looks_up_what_the_role_may_not(eks, first_lookup_denied):
    eks.register()
    whoami(client_of(eks, aws_role_arn=ROLE))
    assert set(eks.signers) == {ROLE}


@pytest.mark.parametrize("role", [None, FOREIGN_ROLE])
def test_a_denied_lookup_never_finds_another_accounts_cluster(eks, first_lookup_denied, role):
    eks.register()
    with pytest.raises(Unreachable, match="eks:DescribeCluster; grant the permission"):
        whoami(client_of(eks, aws_role_arn=role))


@pytest.mark.parametrize(
    ("settings", "unset", "expected"),
    [
        ({"aws_region": "eu-west-1"}, [], "check the name, the region and the account"),
        ({"aws_profile": "nobody"}, [], r"profile \(nobody\) could not be found"),
        ({"aws_role_arn": "deploy"}, [], "RoleArn"),
        ({}, ["AWS_REGION"], "set AWS_REGION"),
        ({}, ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "sign in to AWS"),
    ],
)
def test_a_failed_lookup_says_what_to_do(eks, monkeypatch, settings, unset, expected):
    eks.register()
    for variable in unset:
        monkeypatch.delenv(variable)
    with pytest.raises(Unreachable, match=f'(?s)cannot look up the EKS cluster "{eks.name}".*{expected}'):
        whoami(client_of(eks, **settings))


def test_a_cluster_that_is_still_being_made(eks):
    cluster = eks.register()
    cluster.status, cluster.endpoint = "CREATING", None
    with pytest.raises(Unreachable, match="its status is CREATING"):
        whoami(client_of(eks))


def test_without_boto3(eks, monkeypatch):
    monkeypatch.setitem(sys.modules, "boto3", None)
    with pytest.raises(PlatformError, match=r"install pulumi-kubeplatform\[aws\]"):
        whoami(client_of(eks))
