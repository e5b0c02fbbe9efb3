"""Turns a Connection into an Endpoint, by the route that it asks for."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kubeplatform.kube.connection import Connection
from kubeplatform.kube.credentials import token_file
from kubeplatform.kube.endpoint import (
    PLATFORM_PATH,
    Credential,
    Endpoint,
    bearer,
    decode_pem,
    read_setting,
    server_url,
)
from kubeplatform.kube.kubeconfig import Kubeconfig
from kubeplatform.model.errors import Unreachable

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


def locate(connection: Connection) -> Endpoint:
    endpoint = _route(connection)
    if connection.ca_data:
        endpoint = replace(endpoint, ca=_authority(connection.ca_data), insecure=False)
    return replace(
        endpoint,
        namespace=connection.namespace or endpoint.namespace,
        insecure=connection.insecure or endpoint.insecure,
    )


def _authority(ca_data: str) -> bytes:
    with suppress(Unreachable):
        if b"-----BEGIN" in (pem := decode_pem(ca_data, "ca_data")):
            return pem
    raise Unreachable("ca_data is neither PEM nor base64 of PEM; give the certificate itself, not its path")


def _route(connection: Connection) -> Endpoint:
    if connection.platform_url and connection.eks_cluster:
        raise Unreachable("the connection names both a platform_url and an EKS cluster; keep one")
    if connection.platform_url or connection.access_key:
        return _platform(connection)
    if connection.eks_cluster:
        from kubeplatform.kube.eks import eks_endpoint

        return eks_endpoint(connection.eks_cluster, connection)
    kubeconfig = Kubeconfig(connection.kubeconfig)
    if endpoint := kubeconfig.endpoint(connection.context, connection.cluster):
        return endpoint
    # Someone who names a kubeconfig never means the cluster that the run happens to be in.
    if not connection.kubeconfig and (endpoint := _in_cluster()):
        return endpoint
    raise Unreachable(
        f"no cluster is configured: found no current context in {kubeconfig.description}; "
        "set KUBECONFIG, or the stack config kubeplatform:kubeconfig or kubeplatform:context"
    )


def _platform(connection: Connection) -> Endpoint:
    if not (connection.platform_url and connection.access_key):
        raise Unreachable(
            "a connection to vCluster Platform needs both platform_url and access_key; set both"
        )
    credential = Credential(bearer(connection.access_key, "access_key"))
    server = server_url(connection.platform_url, "platform_url").removesuffix(PLATFORM_PATH)
    return Endpoint(server=server + PLATFORM_PATH, source="platform_url", credential=lambda: credential)


def _in_cluster() -> Endpoint | None:
    host, port = os.environ.get("KUBERNETES_SERVICE_HOST"), os.environ.get("KUBERNETES_SERVICE_PORT")
    if not (host and port and (SERVICE_ACCOUNT / "token").is_file()):
        return None
    source = "the pod's service account"
    namespace = os.environ.get("POD_NAMESPACE")
    if not namespace and (SERVICE_ACCOUNT / "namespace").is_file():
        namespace = read_setting(SERVICE_ACCOUNT / "namespace", source).decode().strip()
    return Endpoint(
        server=server_url(f"[{host}]:{port}" if ":" in host else f"{host}:{port}", source),
        source=source,
        credential=lambda: token_file(SERVICE_ACCOUNT / "token", source),
        namespace=namespace or "default",
        ca=read_setting(SERVICE_ACCOUNT / "ca.crt", source),
    )
