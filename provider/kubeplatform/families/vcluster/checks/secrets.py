"""Checks of secrets and access keys. No message repeats a value."""

import base64
from collections.abc import Iterator

from kubeplatform.families.vcluster.checks.common import EXCLUSIVE
from kubeplatform.families.vcluster.walk import each
from kubeplatform.model.findings import Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import dig

NOT_BASE64 = Rule("vcluster-not-base64", "error", "A secret's value is not in base64.")
KEY = Rule("vcluster-key-source", "warning", "An access key's value comes from the wrong side.")

_SYNCED_FROM = "loft.sh/sharedsecret-name"


def secret_data(subject: Subject, _: Inventory) -> Iterator[Problem]:
    for path, value in each(subject.manifest, "spec.data.*"):
        try:
            # Go's decoder passes over line breaks, which the base64 command puts in.
            base64.b64decode(value.replace("\r", "").replace("\n", ""), validate=True)
        except ValueError:
            yield NOT_BASE64.at(path, "this is not base64, and there is no stringData here; encode it")


def synced_secret(subject: Subject, _: Inventory) -> Iterator[Problem]:
    if dig(subject.manifest, "metadata", "labels", _SYNCED_FROM) and dig(subject.manifest, "spec", "data"):
        yield EXCLUSIVE.at(
            ("spec", "data"),
            f"the label {_SYNCED_FROM} has the data copied from a SharedSecret; keep one of them",
        )


def key_source(subject: Subject, _: Inventory) -> Iterator[Problem]:
    path = ("spec", "key")
    given = dig(subject.manifest, *path) is not None
    if subject.manifest["kind"] == "AccessKey" and not given:
        yield KEY.at(path, "nothing makes a key for an AccessKey; give one, or use an OwnedAccessKey")
    elif subject.manifest["kind"] == "OwnedAccessKey" and given:
        yield KEY.at(
            path, "the platform may make a key of its own instead; leave it out and use the key output"
        )
