"""Cluster, repository and credential Secrets. No message quotes a value that may be secret."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from kubeplatform.families.argocd.checks.support import read_as, where_known
from kubeplatform.families.argocd.models.settings import ClusterConfig
from kubeplatform.families.argocd.specs import text_at
from kubeplatform.families.argocd.stored import (
    REPOSITORY_FLAGS,
    REPOSITORY_NUMBERS,
    azure_principal_keys,
    has_key,
    key_path,
    secret_key,
    secret_type,
    value_of,
)
from kubeplatform.families.argocd.syntax import keys, urls
from kubeplatform.families.argocd.syntax.scalars import parse_bool, parse_int
from kubeplatform.model.findings import UNKNOWN_FIELD, Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import UNKNOWN, Manifest, NotKnownYet, dig

VALUE = Rule("argocd-secret-value", "error", "Argo CD cannot read a key of a cluster or repository Secret.")
PEM = Rule("argocd-bad-pem", "error", "A certificate or key is not in the form that Argo CD reads.")
CONFLICT = Rule(
    "argocd-credential-conflict", "error", "Credentials contradict each other, or are incomplete."
)
OCI = Rule("argocd-oci-form", "error", "A repository's URL, type and OCI flags do not fit together.")
DUPLICATE = Rule("argocd-registered-twice", "error", "Two Secrets register one cluster or repository.")
IGNORED = Rule("argocd-setting-ignored", "warning", "Argo CD will not read this setting as it was meant.")

# In Argo CD's order of precedence.
_REPOSITORY_LOGINS = (
    "password",
    "bearerToken",
    "sshPrivateKey",
    "githubAppPrivateKey",
    "gcpServiceAccountKey",
    "useAzureWorkloadIdentity",
    "azureServicePrincipalClientSecret",
)
# Each key, and then what it needs.
_COMPANIONS = (
    ("tlsClientCertData", "tlsClientCertKey"),
    ("tlsClientCertKey", "tlsClientCertData"),
    ("githubAppID", "githubAppPrivateKey"),
    ("githubAppPrivateKey", "githubAppID"),
)
_REPOSITORY_PEMS = {
    "tlsClientCertData": keys.certificate_fault,
    "tlsClientCertKey": keys.private_key_fault,
    "sshPrivateKey": keys.private_key_fault,
    "githubAppPrivateKey": keys.private_key_fault,
}
_CLUSTER_PEMS = {
    "caData": keys.certificate_fault,
    "certData": keys.certificate_fault,
    "keyData": keys.private_key_fault,
}


def check_cluster(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    secret = subject.manifest
    with where_known(inventory):
        if not value_of(secret, "server").strip():
            yield VALUE.at(
                key_path(secret, "server"), "it is missing; give the URL of the cluster's API server"
            )
    with where_known(inventory):
        if value_of(secret, "shard") and parse_int(value_of(secret, "shard")) is None:
            yield IGNORED.at(key_path(secret, "shard"), "Argo CD ignores it; give a whole number")
    with where_known(inventory):
        if value_of(secret, "clusterResources") not in ("", "true", "false"):
            yield IGNORED.at(key_path(secret, "clusterResources"), 'only "true" turns it on; write that')
    if text := value_of(secret, "config"):
        # A stray field in a manifest may be a newer Argo CD's. In a resource's arguments it is a slip.
        stray = UNKNOWN_FIELD if subject.options.get("typed") else IGNORED
        for rule, message in _config_faults(text, stray):
            yield rule.at(key_path(secret, "config"), message)


def _config_faults(text: str, stray: Rule) -> Iterator[tuple[Rule, str]]:
    try:
        config = json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        place = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        yield VALUE, f"it is not JSON{place}, so Argo CD will not see this cluster; correct it"
        return
    config, misfits = read_as(ClusterConfig, config)
    for sort, fault in misfits:
        yield (VALUE, f"{fault}, so Argo CD will not see this cluster") if sort == "wrong" else (stray, fault)
    if config is not None and all(misfit.sort != "wrong" for misfit in misfits):
        yield from _login_faults(config)


def _login_faults(config: Manifest) -> Iterator[tuple[Rule, str]]:
    tls = config.get("tlsClientConfig") or {}
    for field, fault_in in _CLUSTER_PEMS.items():
        if tls.get(field):
            pem = keys.from_base64(tls[field])
            fault = (
                "it is not base64; encode the PEM text" if pem is None else fault_in(pem.decode("latin-1"))
            )
            if fault:
                yield PEM, f"tlsClientConfig.{field}: {fault}"
    if tls.get("insecure") and tls.get("caData"):
        yield (
            CONFLICT,
            "tlsClientConfig has both insecure and caData, which Kubernetes clients refuse; keep one",
        )
    if bool(tls.get("certData")) != bool(tls.get("keyData")):
        yield CONFLICT, "tlsClientConfig needs certData and keyData together; add the other"
    logins = [key for key in ("awsAuthConfig", "execProviderConfig") if config.get(key) is not None]
    logins += [key for key in ("bearerToken", "password") if config.get(key)]
    if len(logins) > 1:
        yield CONFLICT, f"{' and '.join(logins)} are different ways to log in; keep one"
    for login, field in (("awsAuthConfig", "clusterName"), ("execProviderConfig", "command")):
        if login in logins and not dig(config, login, field):
            yield CONFLICT, f"{login} has no {field}; set it"


def check_repository_values(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    secret = subject.manifest

    def known(names: Sequence[str] | Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        present = ((key, value_of(secret, key)) for key in names if has_key(secret, key))
        return ((key, value) for key, value in present if value is not UNKNOWN)

    for key, value in known(REPOSITORY_FLAGS):
        if parse_bool(value) is None:
            yield VALUE.at(
                key_path(secret, key), 'it is not a boolean; write "true" or "false", or leave it out'
            )
    for key, value in known(REPOSITORY_NUMBERS):
        if parse_int(value) is None:
            yield VALUE.at(key_path(secret, key), "it is not a whole number; write one, or leave it out")
    for key, value in known(["type"]):
        if value not in ("", "git", "helm", "oci"):
            yield VALUE.at(key_path(secret, key), "it is no type of repository; use git, helm or oci")
    for key, value in known(_REPOSITORY_PEMS):
        if value and (fault := _REPOSITORY_PEMS[key](value)):
            yield PEM.at(key_path(secret, key), fault)
    url = value_of(secret, "url")
    if not url.strip():
        yield VALUE.at(key_path(secret, "url"), "it is missing; give the repository's URL")
    elif secret_type(secret) == "repo-creds" and "*" in url:
        yield IGNORED.at(key_path(secret, "url"), "it is a plain prefix, not a glob; end it before the *")


def check_key_spelling(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    """Only near misses, since other tools keep keys of their own in these Secrets."""
    secret = subject.manifest
    for section in ("data", "stringData"):
        for key in secret.get(section) or ():
            if (meant := secret_key(str(key), secret_type(secret))) != key:
                yield IGNORED.at((section, key), f"Argo CD does not read it; the key is spelt {meant}")


def check_repository_login(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    secret = subject.manifest

    def given(key: str) -> bool:
        value = value_of(secret, key)
        if key in REPOSITORY_FLAGS:
            return bool(parse_bool(value))
        return value is UNKNOWN or (bool(value) and not (key in REPOSITORY_NUMBERS and parse_int(value) == 0))

    logins = [key for key in _REPOSITORY_LOGINS if given(key)]
    if len(logins) > 1:
        yield CONFLICT.at(key_path(secret, logins[1]), f"{logins[0]} is another way to log in; keep one")
    for key, *companions in (*_COMPANIONS, azure_principal_keys(secret_type(secret))):
        if given(key) and (missing := [other for other in companions if not given(other)]):
            yield CONFLICT.at(
                key_path(secret, key), f"it is no use without {' and '.join(missing)}; add that"
            )
    if logins == ["sshPrivateKey"] and urls.normalise(value_of(secret, "url")).startswith(
        ("http:", "https:")
    ):
        message = "an SSH key does not work over HTTP; use the repository's SSH URL, or a password"
        yield CONFLICT.at(key_path(secret, "sshPrivateKey"), message)


def check_oci(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    secret = subject.manifest
    kind, url = value_of(secret, "type") or "git", value_of(secret, "url").strip().lower()
    helm_oci = parse_bool(value_of(secret, "enableOCI"))
    if kind == "oci" and not url.startswith("oci://"):
        yield OCI.at(key_path(secret, "url"), "type oci needs a URL that starts with oci://; add that")
    elif kind != "oci" and url.startswith("oci://"):
        yield OCI.at(key_path(secret, "url"), "use type oci, or drop oci:// and use type helm with enableOCI")
    elif helm_oci and kind == "git":
        yield OCI.at(key_path(secret, "enableOCI"), "it applies only to Helm repositories; set type to helm")
    elif helm_oci and kind == "helm" and "://" in url:
        yield OCI.at(key_path(secret, "url"), "with enableOCI the URL takes no scheme; start at the host")
    elif parse_bool(value_of(secret, "insecureOCIForceHttp")) and not (helm_oci or kind == "oci"):
        yield OCI.at(key_path(secret, "insecureOCIForceHttp"), "it needs type oci or enableOCI; set one")


def check_registered_once(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    def index() -> Mapping[tuple[str, ...], Sequence[Subject]]:
        found = defaultdict(list)
        for other in inventory.declared("v1", "Secret"):
            with suppress(NotKnownYet):
                found[_identity(other.manifest)].append(other)
        return found

    secret = subject.manifest
    first = next(iter(inventory.memo(DUPLICATE, index).get(_identity(secret), ())), subject)
    name = text_at(first.manifest, "metadata", "name")
    if name != text_at(secret, "metadata", "name"):
        key = "server" if secret_type(secret) == "cluster" else "url"
        yield DUPLICATE.at(key_path(secret, key), f"Secret {name} has it too, and either may win; keep one")


def _identity(secret: Manifest) -> tuple[str, ...]:
    kind, namespace = str(secret_type(secret)), text_at(secret, "metadata", "namespace")
    if kind == "cluster":
        return kind, namespace, value_of(secret, "server").rstrip("/")
    url = value_of(secret, "url")
    return kind, namespace, urls.normalise(url) or url, value_of(secret, "project")
