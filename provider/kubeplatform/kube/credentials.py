"""The credential of a kubeconfig's user. One that cannot be had is an error, never an anonymous request."""

import base64
import json
import os
import re
import subprocess
import time
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from kubeplatform.kube.endpoint import Credential, bearer, read_setting
from kubeplatform.kube.settings import Settings
from kubeplatform.model.errors import Unreachable

_REREAD_SECONDS = 60
_PLUGIN_SECONDS = 300
"""Long enough for a plugin that has someone sign in through a browser."""
_SECRET_NAME = re.compile(r"secret|token|key|passw", re.IGNORECASE)


def credential_of(user: Settings, cluster: Settings) -> Credential:
    certificate, key = user.pem("client-certificate"), user.pem("client-key")
    if certificate and not key:
        raise Unreachable(f"{user.source} has a client certificate but no client-key; add it")
    credential = _authorization(user)
    if certificate:
        return replace(credential, certificate=certificate + b"\n" + key)
    # As in kubectl, a plugin runs only for a user who has no other credential.
    if not credential.authorization and user.get("exec", dict):
        return _run_plugin(user.section("exec"), cluster)
    return credential


def token_file(path: Path, source: str) -> Credential:
    token = read_setting(path, source).decode(errors="replace")
    return Credential(bearer(token, source), expires=time.time() + _REREAD_SECONDS)


def _authorization(user: Settings) -> Credential:
    path, token = user.get("tokenFile", str), user.get("token", str)
    if path and (not token or (user.folder / path).is_file()):
        return token_file(user.folder / path, user.source)
    if token:
        return Credential(bearer(token, user.source))
    if name := user.get("username", str):
        return Credential(
            "Basic " + base64.b64encode(f"{name}:{user.get('password', str)}".encode()).decode()
        )
    if user.get("auth-provider", dict):
        return _auth_provider(user.section("auth-provider"))
    return Credential()


def _auth_provider(provider: Settings) -> Credential:
    """OIDC, the one auth provider that kubectl still has, is left to the official client."""
    if provider.get("name", str) != "oidc":
        raise Unreachable(f"{provider.source}: only the oidc auth-provider is supported; use an exec plugin")

    from kubernetes.client import Configuration
    from kubernetes.config.kube_config import KubeConfigLoader
    from requests.utils import DEFAULT_CA_BUNDLE_PATH

    # The loader renews tokens in this mapping, and verifies the issuer only if it names an authority.
    config = provider.get("config", dict)
    config["idp-certificate-authority"] = str(
        provider.folder / config.get("idp-certificate-authority", DEFAULT_CA_BUNDLE_PATH)
    )
    kubeconfig = {
        "contexts": [{"name": "only", "context": {"cluster": "only", "user": "only"}}],
        "clusters": [{"name": "only", "cluster": {"server": ""}}],
        "users": [{"name": "only", "user": {"auth-provider": provider.values}}],
    }
    loaded = Configuration()
    try:
        loader: Any = KubeConfigLoader
        loader(kubeconfig, active_context="only").load_and_set(loaded)
        token = loaded.api_key["BearerToken"].removeprefix("Bearer ")
    except Exception as error:  # Its libraries raise many types, whose text may hold a token.
        raise Unreachable(
            f"{provider.source}: the oidc auth-provider gave no token ({type(error).__name__}); "
            "sign in again with kubectl"
        ) from None
    return Credential(bearer(token, provider.source), expires=time.time() + _REREAD_SECONDS)


def _run_plugin(plugin: Settings, cluster: Settings) -> Credential:
    command = plugin.get("command", str)
    name = f'{plugin.source}: the credential plugin "{command}"'
    if plugin.get("interactiveMode", str) == "Always":
        raise Unreachable(
            f"{name} needs a terminal, and Pulumi gives it none; set interactiveMode: IfAvailable"
        )
    variables = {item.get("name", str): item.get("value", str) for item in plugin.sections("env")}
    try:
        result = subprocess.run(
            [str(plugin.folder / command) if os.sep in command else command, *plugin.items("args", str)],
            env={**os.environ, **variables, "KUBERNETES_EXEC_INFO": json.dumps(_exec_info(plugin, cluster))},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_PLUGIN_SECONDS,
        )
    except OSError as error:
        advice = plugin.get("installHint", str).strip() or "install it, or correct the command"
        raise Unreachable(f"{name} cannot be run: {error.strerror}; {advice}") from None
    except ValueError:
        raise Unreachable(
            f"{name} has = in the name of a variable, or a null character; correct it"
        ) from None
    except subprocess.TimeoutExpired:
        raise Unreachable(
            f"{name} did not finish in {_PLUGIN_SECONDS}s; sign in with kubectl first"
        ) from None
    if result.returncode:
        said = _without_secrets(result.stderr, variables, plugin.items("args", str)).strip()[-1000:]
        raise Unreachable(
            f"{name} failed with exit code {result.returncode}: {said or 'it gave no reason'}; "
            "sign in again, and check that kubectl works with this context"
        )
    return _plugin_credential(result.stdout, plugin.get("apiVersion", str), name)


def _exec_info(plugin: Settings, cluster: Settings) -> dict[str, Any]:
    spec: dict[str, Any] = {"interactive": False}
    if plugin.get("provideClusterInfo", bool):
        passed = ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression")
        spec["cluster"] = {key: cluster.values[key] for key in passed if key in cluster.values}
        if ca := cluster.pem("certificate-authority"):
            spec["cluster"]["certificate-authority-data"] = base64.b64encode(ca).decode()
        for extension in cluster.sections("extensions"):
            if extension.get("name", str) == "client.authentication.k8s.io/exec":
                spec["cluster"]["config"] = extension.values.get("extension")
    return {"apiVersion": plugin.get("apiVersion", str), "kind": "ExecCredential", "spec": spec}


def _without_secrets(text: str, variables: dict[str, str], args: list[str]) -> str:
    """A failing plugin may repeat what the kubeconfig gave it, as in `--client-secret=VALUE`."""
    flags = [arg.partition("=")[::2] for arg in args]
    flags += [(flag, value) for flag, value in pairwise(args) if flag.startswith("-")]
    for name, value in (*variables.items(), *flags):
        if value and _SECRET_NAME.search(name):
            text = text.replace(value, "[secret]")
    return text


def _plugin_credential(output: str, api_version: str, name: str) -> Credential:
    try:
        reply = json.loads(output)
        status = reply["status"]
        token, expiry = status.get("token"), status.get("expirationTimestamp")
        certificate = status.get("clientCertificateData")
        credential = Credential(
            bearer(token, name) if token else "",
            f"{certificate}\n{status['clientKeyData']}".encode() if certificate else b"",
            datetime.fromisoformat(expiry).timestamp() if expiry else Credential.expires,
        )
        if reply["apiVersion"] == api_version and (token or certificate):
            return credential
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise Unreachable(
        f"{name} did not print an ExecCredential of version {api_version} with a token or a certificate and "
        "key; run it by hand to see what it prints"
    )
