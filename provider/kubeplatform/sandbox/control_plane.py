"""The credentials and command lines of etcd, the API server and the controller manager."""

import os
import secrets
from collections.abc import Mapping
from pathlib import Path

from kubeplatform.sandbox.access import Access
from kubeplatform.sandbox.certificates import KeyPair
from kubeplatform.sandbox.processes import free_ports

# What deletion and RBAC depend on. Nothing runs pods, so the workload controllers stay off.
_CONTROLLERS = (
    "clusterrole-aggregation",
    "garbagecollector",
    "namespace",
    "pv-protection",
    "pvc-protection",
    "serviceaccount",
    "serviceaccount-token",
)


class ControlPlane:
    """Lays out `directory` for a new cluster."""

    def __init__(self, directory: Path, *, controllers: bool) -> None:
        self._pki = directory / "pki"
        self._etcd_port, self._peer_port, self._api_port = free_ports(3)
        self.access = Access(
            directory,
            server=f"https://127.0.0.1:{self._api_port}",
            token=secrets.token_urlsafe(32),
            controllers=controllers,
        )
        self._write_credentials()

    @property
    def env(self) -> dict[str, str]:
        # etcd takes settings from ETCD_* variables too, and unlike a flag an unknown one is no error.
        kept = {key: value for key, value in os.environ.items() if not key.startswith("ETCD_")}
        return {
            **kept,
            "ETCD_UNSUPPORTED_ARCH": "arm64",
            # The API server cannot ask an etcd before 3.4.31 how far it has got. Unless it is told,
            # a watch that names no version gives up after 3 s on a kind that has not changed lately.
            "ETCD_EXPERIMENTAL_WATCH_PROGRESS_NOTIFY_INTERVAL": "2s",
            "GOGC": "200",
        }

    def etcd(self) -> list[str | Path]:
        clients, peers = (f"https://127.0.0.1:{port}" for port in (self._etcd_port, self._peer_port))
        tls = {
            "cert-file": self._pki / "etcd.crt",
            "key-file": self._pki / "etcd.key",
            "trusted-ca-file": self._pki / "etcd-ca.crt",
            "client-cert-auth": "true",
        }
        return self._command(
            "etcd",
            {
                "data-dir": self.access.directory / "etcd",
                "listen-client-urls": clients,
                "advertise-client-urls": clients,
                "listen-peer-urls": peers,
                "initial-advertise-peer-urls": peers,
                "initial-cluster": f"default={peers}",
                "unsafe-no-fsync": "true",
                **tls,
                **{f"peer-{flag}": value for flag, value in tls.items()},
            },
        )

    def api_server(self) -> list[str | Path]:
        return self._command(
            "kube-apiserver",
            {
                "bind-address": "127.0.0.1",
                "advertise-address": "127.0.0.1",
                "secure-port": self._api_port,
                # The `kubernetes` Service may not have a loopback endpoint.
                "endpoint-reconciler-type": "none",
                "service-cluster-ip-range": "10.96.0.0/16",
                "tls-cert-file": self._pki / "server.crt",
                "tls-private-key-file": self._pki / "server.key",
                "client-ca-file": self._pki / "ca.crt",
                "token-auth-file": self._pki / "tokens.csv",
                "authorization-mode": "RBAC",
                "service-account-issuer": "https://kubernetes.default.svc",
                "service-account-key-file": self._pki / "service-accounts.crt",
                "service-account-signing-key-file": self._pki / "service-accounts.key",
                "etcd-servers": f"https://127.0.0.1:{self._etcd_port}",
                "etcd-cafile": self._pki / "etcd-ca.crt",
                "etcd-certfile": self._pki / "etcd.crt",
                "etcd-keyfile": self._pki / "etcd.key",
                "allow-privileged": "true",
                "profiling": "false",
            },
        )

    def controller_manager(self) -> list[str | Path]:
        return self._command(
            "kube-controller-manager",
            {
                "kubeconfig": self.access.kubeconfig,
                "controllers": ",".join(_CONTROLLERS),
                "root-ca-file": self._pki / "ca.crt",
                "service-account-private-key-file": self._pki / "service-accounts.key",
                "leader-elect": "false",
                "secure-port": 0,
                "kube-api-qps": 200,
                "kube-api-burst": 400,
            },
        )

    def _command(self, program: str, flags: Mapping[str, object]) -> list[str | Path]:
        executable = self.access.directory / "bin" / program
        return [executable, *(f"--{flag}={value}" for flag, value in flags.items())]

    def _write_credentials(self) -> None:
        self._pki.mkdir()
        authority = KeyPair.authority("kubeplatform-sandbox")
        # etcd trusts an authority of its own, or any user's certificate would get past RBAC.
        etcd_authority = KeyPair.authority("kubeplatform-sandbox-etcd")
        for name, pair in {
            "ca": authority,
            "server": authority.issue("kube-apiserver"),
            "service-accounts": authority.issue("service-accounts"),
            "etcd-ca": etcd_authority,
            "etcd": etcd_authority.issue("etcd"),
        }.items():
            pair.write(self._pki / name)
        (self._pki / "tokens.csv").write_text(f"{self.access.token},admin,admin,system:masters\n")
        self.access.kubeconfig.touch(0o600)
        self.access.kubeconfig.write_text(self.access.kubeconfig_for({"token": self.access.token}))
