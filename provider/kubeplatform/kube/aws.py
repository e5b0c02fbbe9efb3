"""boto3, which is an optional dependency: its sessions, and its errors as ours."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from kubeplatform.model.errors import PlatformError, Unreachable

_SIGN_IN = "sign in to AWS, or choose a profile"
_ADVICE = {
    "AccessDenied": "grant the permission, or use another profile or role",
    "AccessDeniedException": "grant the permission, or use another profile or role",
    "UnauthorizedOperation": "grant the permission, or use another profile or role",
    "ExpiredToken": _SIGN_IN,
    "ExpiredTokenException": _SIGN_IN,
    "NoCredentialsError": _SIGN_IN,
    "NoRegionError": "pass region=, or set AWS_REGION",
    "ResourceNotFoundException": "check the name, the region and the account",
}


def require_boto3(action: str) -> None:
    if find_spec("boto3") is None:
        raise PlatformError(f"cannot {action}: boto3 is not installed; install pulumi-kubeplatform[aws]")


@contextmanager
def aws_errors(action: str) -> Iterator[None]:
    """Put every use of boto3 inside. `action` completes "cannot ..."."""
    require_boto3(action)

    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (BotoCoreError, ClientError) as error:
        code = error.response["Error"].get("Code") if isinstance(error, ClientError) else type(error).__name__
        advice = _ADVICE.get(code, "check the AWS credentials, region and network")
        raise Unreachable(f"cannot {action}: {str(error).rstrip('.')}; {advice}") from error


def aws_session(region: str | None, profile: str | None, role_arn: str | None = None) -> Any:
    import boto3

    # The AWS CLI and Pulumi's own AWS provider read AWS_REGION, and boto3 only AWS_DEFAULT_REGION.
    session = boto3.Session(region_name=region or os.environ.get("AWS_REGION") or None, profile_name=profile)
    if not role_arn:
        return session
    role = session.client("sts").assume_role(RoleArn=role_arn, RoleSessionName="pulumi-kubeplatform")
    keys = role["Credentials"]
    return boto3.Session(
        keys["AccessKeyId"], keys["SecretAccessKey"], keys["SessionToken"], region_name=session.region_name
    )
