"""An EKS cluster by name. Its tokens are signed in this process, as `aws eks get-token` signs them."""

import base64
import time
from dataclasses import dataclass, field
from typing import Any

from kubeplatform.kube.aws import aws_errors, aws_session
from kubeplatform.kube.connection import Connection
from kubeplatform.kube.endpoint import Credential, Endpoint, decode_pem, server_url
from kubeplatform.model.errors import Unreachable

_CLUSTER_HEADER = "x-k8s-aws-id"
_RENEW_SECONDS = 5 * 60
"""EKS accepts a token for 15 minutes, but not past the end of the credentials that signed it."""


@dataclass(frozen=True)
class EksCluster:
    endpoint: str
    ca_data: str = field(repr=False)
    """The cluster's certificate authority, as base64 of PEM."""


def describe_eks(name: str, *, region: str | None, profile: str | None, role_arn: str | None) -> EksCluster:
    with aws_errors(f'look up the EKS cluster "{name}"'):
        eks = aws_session(region, profile, role_arn).client("eks")
        try:
            found = eks.describe_cluster(name=name)["cluster"]
        except eks.exceptions.ClientError as error:
            # A role that serves only for signing in to Kubernetes often has no rights in AWS itself.
            if not role_arn or error.response["Error"]["Code"] != "AccessDeniedException":
                raise
            caller = aws_session(region, profile)
            if f":{caller.client('sts').get_caller_identity()['Account']}:" not in role_arn:
                raise  # The caller would find another account's cluster of this name.
            found = caller.client("eks").describe_cluster(name=name)["cluster"]
    endpoint, ca_data = found.get("endpoint"), found.get("certificateAuthority", {}).get("data")
    if not (endpoint and ca_data):
        raise Unreachable(
            f'the EKS cluster "{name}" has no endpoint (its status is {found.get("status")}); '
            "run again once it is ACTIVE"
        )
    return EksCluster(endpoint, ca_data)


def eks_endpoint(name: str, connection: Connection) -> Endpoint:
    region, profile, role_arn = connection.aws_region, connection.aws_profile, connection.aws_role_arn
    cluster = describe_eks(name, region=region, profile=profile, role_arn=role_arn)
    source = f'the EKS cluster "{name}"'

    def credential() -> Credential:
        with aws_errors(f"sign in to {source}"):
            token = _sign(name, aws_session(region, profile, role_arn))
        return Credential(f"Bearer {token}", expires=time.time() + _RENEW_SECONDS)

    return Endpoint(
        server=server_url(cluster.endpoint, source),
        source=source,
        credential=credential,
        ca=decode_pem(cluster.ca_data, f"the certificate authority of {source}"),
    )


def _sign(name: str, session: Any) -> str:
    """A token is a presigned GetCallerIdentity URL whose signature covers the cluster's name."""

    def name_the_cluster(request: Any, **_: object) -> None:
        request.headers[_CLUSTER_HEADER] = name

    sts = session.client("sts")
    sts.meta.events.register("before-sign.sts.GetCallerIdentity", name_the_cluster)
    url = sts.generate_presigned_url("get_caller_identity", ExpiresIn=60, HttpMethod="GET")
    return "k8s-aws-v1." + base64.urlsafe_b64encode(url.encode()).decode().rstrip("=")
