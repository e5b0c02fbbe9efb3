"""The sandbox, dressed as an EKS cluster: moto describes it, and a proxy checks tokens as STS would."""

import base64
import hashlib
import hmac
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from tests.harness import unique
from tests.harness.proxy import ALWAYS, FaultProxy, status

REGION = "us-east-1"
ACCOUNT = "123456789012"


class FakeEks(FaultProxy):
    def __init__(self, sandbox, aws_env, name=None):
        super().__init__(sandbox)
        self.name = name or unique("eks")
        self.signers = []
        """For each request let through, the caller's access key or the role's ARN."""
        self._caller = (aws_env["AWS_ACCESS_KEY_ID"], aws_env["AWS_SECRET_ACCESS_KEY"])
        self.inject(self._authenticate, times=ALWAYS)

    def register(self, account=ACCOUNT, region=REGION):
        from moto.eks.models import eks_backends

        role = f"arn:aws:iam::{account}:role/cluster"
        cluster = eks_backends[account][region].create_cluster(self.name, role, {})
        cluster.endpoint = self.url
        cluster.certificate_authority = {
            "data": base64.b64encode(self.authority.certificate.encode()).decode()
        }
        return cluster

    def _authenticate(self, exchange):
        prefix, _, encoded = exchange.headers["Authorization"].partition(".")
        assert prefix == "Bearer k8s-aws-v1"
        url = urlsplit(base64.b64decode(encoded + "==", altchars="-_").decode())
        query = dict(parse_qsl(url.query))
        signer, secret = self._owner(query["X-Amz-Credential"].partition("/")[0])
        signature = query.pop("X-Amz-Signature")
        if query["Action"] != "GetCallerIdentity" or signature != self._signature(url.netloc, query, secret):
            return status(401)(exchange)
        self.signers.append(signer)
        exchange.headers.replace_header("Authorization", f"Bearer {self.sandbox.token}")
        return exchange.forward()

    def _owner(self, key_id):
        from moto.sts.models import sts_backends

        for backends in sts_backends.values():
            if role := backends["aws"].get_assumed_role_from_access_key(key_id):
                return role.role_arn, role.secret_access_key
        return self._caller

    def _signature(self, host, query, secret):
        """Signature Version 4, over a request that names this cluster."""
        canonical = [
            "GET",
            "/",
            urlencode(sorted(query.items()), quote_via=quote),
            f"host:{host}\nx-k8s-aws-id:{self.name}\n",
            "host;x-k8s-aws-id",
            hashlib.sha256().hexdigest(),
        ]
        scope = query["X-Amz-Credential"].partition("/")[2]
        digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
        key = f"AWS4{secret}".encode()
        for part in (*scope.split("/"), f"AWS4-HMAC-SHA256\n{query['X-Amz-Date']}\n{scope}\n{digest}"):
            key = hmac.digest(key, part.encode(), "sha256")
        return key.hex()
