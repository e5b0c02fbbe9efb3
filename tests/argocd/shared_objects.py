"""The objects that come with Argo CD, and its way of verifying a token."""

import hashlib
import hmac
import json
from base64 import urlsafe_b64decode

SIGNING_KEY = "c2lnbmluZw=="  # Argo CD uses these very bytes, although they look like base64.
STOCK = {
    "argocd-cm": {
        "url": "https://argocd",
        "kustomize.buildOptions": "--stock",
        "resource.customizations": "# Ours.\nPod: {}\n",
    },
    "argocd-ssh-known-hosts-cm": {"ssh_known_hosts": "# Stock.\nstock ssh-rsa AAAA\n"},
    "argocd-tls-certs-cm": {},
    "argocd-gpg-keys-cm": {},
}


def install(cluster, namespace):
    for name, data in STOCK.items():
        metadata = {
            "name": name,
            "namespace": namespace,
            "annotations": {"meta.helm.sh/release-name": "argo"},
        }
        cluster.create(
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}, manager="helm"
        )
    metadata = {"name": "argocd-secret", "namespace": namespace}
    cluster.create(
        {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": metadata,
            "stringData": {"server.secretkey": SIGNING_KEY},
        }
    )


def verified_claims(token, live_project):
    """What Argo CD's server would make of a token: None if it would refuse it."""
    header, claims, signature = (urlsafe_b64decode(part + "==") for part in token.split("."))
    assert json.loads(header) == {"alg": "HS256", "typ": "JWT"}
    assert (
        signature
        == hmac.new(SIGNING_KEY.encode(), token.rpartition(".")[0].encode(), hashlib.sha256).digest()
    )
    claims = json.loads(claims)
    records = live_project["status"]["jwtTokensByRole"]["ci"]["items"]
    return claims if any(it["id"] == claims["jti"] or it["iat"] == claims["iat"] for it in records) else None
