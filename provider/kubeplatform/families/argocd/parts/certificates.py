"""Whom Argo CD trusts: TLS certificates, SSH host keys and GnuPG keys."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial

from kubeplatform.families.argocd import links, names
from kubeplatform.families.argocd.checks.credentials import PEM
from kubeplatform.families.argocd.checks.settings import SETTING, check_gpg_key
from kubeplatform.families.argocd.checks.support import where_known
from kubeplatform.families.argocd.models.parts import GpgKey, RepositoryCertificate
from kubeplatform.families.argocd.parts.config_maps import (
    NOT_INSTALLED,
    config_map,
    part_kind,
    read_key,
    write_key,
)
from kubeplatform.families.argocd.specs import text_at
from kubeplatform.families.argocd.syntax import keys
from kubeplatform.model.findings import Problem
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Link, Subject
from kubeplatform.model.part import Part
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, NotKnownYet

_KNOWN_HOSTS = "ssh_known_hosts"
_HOST = r"\w[\w.-]{0,252}"
_SERVER_NAMES = {
    "https": (_HOST, "give the host name alone, with no scheme or port"),
    "ssh": (rf"{_HOST}|[0-9a-f:]+|\[({_HOST}|[0-9a-f:]+)\]:[0-9]+", "write HOST, or [HOST]:PORT"),
}


def _ssh_key(text: str) -> tuple[str, str] | None:
    """The type and the base64 of one key: bare, or in a line of a `.pub` or known_hosts file."""
    found = [(kind, word) for word in text.split() if (kind := keys.ssh_key_type(word))]
    return found[0] if len(found) == 1 and re.fullmatch(r"[\w@.-]+", found[0][0]) else None


def _check_certificate(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    spec = subject.manifest["spec"]
    pattern, advice = _SERVER_NAMES[spec["certType"]]
    with where_known(inventory):
        if not re.fullmatch(pattern, str(spec["serverName"]), re.ASCII):
            yield SETTING.at(("spec", "serverName"), f"Argo CD cannot look a server up by that; {advice}")
    text, path = str(spec["certData"]), ("spec", "certData")
    if "PRIVATE KEY" in text:
        yield PEM.at(path, "it holds a private key, which must not go in a ConfigMap; give the public part")
    elif spec["certType"] == "https" and (fault := keys.certificate_fault(text)):
        yield PEM.at(path, fault)
    elif spec["certType"] == "ssh" and not _ssh_key(text):
        yield PEM.at(path, "it is not one SSH public key; give one line of ssh-keyscan's output")


def _certificate_supplies(subject: Subject) -> Iterator[Link]:
    with suppress(NotKnownYet):
        yield links.host_link(text_at(subject.manifest, "spec", "serverName").partition("]")[0].lstrip("["))


def _certificate_host(declaration: Manifest) -> Ref:
    is_ssh = declaration["spec"]["certType"] == "ssh"
    return config_map(names.KNOWN_HOSTS if is_ssh else names.TLS_CERTIFICATES, declaration)


def _certificate_entries(declaration: Manifest) -> Mapping[str, str]:
    spec = declaration["spec"]
    if spec["certType"] == "ssh" and (key := _ssh_key(spec["certData"])):
        return {f"{spec['serverName']} {key[0]}": key[1]}
    return {spec["serverName"]: spec["certData"]}


def _known_hosts(host: Manifest, key: str) -> tuple[list[str], list[int]]:
    """Every line, and the indexes of those for one host and type of key."""
    lines = (read_key(host, _KNOWN_HOSTS) or "").splitlines(keepends=True)
    return lines, [index for index, line in enumerate(lines) if line.split()[:2] == key.split()]


def _read_certificate(host: Manifest, key: str) -> str | None:
    if Ref.of(host).name != names.KNOWN_HOSTS:
        return read_key(host, key)
    lines, own = _known_hosts(host, key)
    return " ".join("".join(lines[index].split()[2:3]) for index in own) or None


def _write_certificate(host: Manifest, key: str, value: str | None) -> Manifest:
    if Ref.of(host).name != names.KNOWN_HOSTS:
        return write_key(host, key, value)
    lines, own = _known_hosts(host, key)
    text = "".join(line for index, line in enumerate(lines) if index not in own)
    if value is not None:
        text += "\n" * (text[-1:] not in "\n") + f"{key} {value}\n"
    return write_key(host, _KNOWN_HOSTS, text)


def _check_gpg_key(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    return check_gpg_key(str(subject.manifest["spec"]["keyData"]), ("spec", "keyData"))


REPOSITORY_CERTIFICATE = Part(
    kind=part_kind(RepositoryCertificate, _check_certificate, supplies=_certificate_supplies),
    host=_certificate_host,
    entries=_certificate_entries,
    read=_read_certificate,
    write=_write_certificate,
    missing_host=NOT_INSTALLED,
)

GPG_KEY = Part(
    kind=part_kind(GpgKey, _check_gpg_key, supplies=links.setting_supplies),
    host=partial(config_map, names.GPG_KEYS),
    entries=lambda it: {keys.gpg_key_id(it["spec"]["keyData"]): it["spec"]["keyData"]},
    read=read_key,
    write=write_key,
    missing_host=NOT_INSTALLED,
)
