"""The checks that every kind gets, and how findings are reported."""

import base64
from dataclasses import replace
from typing import Annotated, Any, Literal

import pytest
from pydantic import Field

from kubeplatform.checks import run_checks
from kubeplatform.checks.schema import UNKNOWN_FIELD, respell, respell_path
from kubeplatform.checks.secrets import secret_paths
from kubeplatform.model.base import Model, Removed, Secret, YamlText
from kubeplatform.model.kind import Kind, Subject
from kubeplatform.model.redaction import Redactor
from kubeplatform.model.values import UNKNOWN, known_items


class Part(Model):
    repo_url: str = Field(alias="repoURL")
    password: Annotated[str | None, Secret()] = None


class Spec(Model):
    parts: list[Part] | None = None
    max_size: int | None = None
    mode: Literal["on", "off"] | None = None
    node_selector: dict[str, str] | None = None
    raw: Any = None
    values: Annotated[str | None, YamlText()] = None
    legacy: Annotated[Any, Removed("2.4", "use parts")] = None


class Gadget(Model):
    spec: Spec


def quote_each_url(subject, _inventory):
    for index, part in known_items(subject.manifest["spec"].get("parts")):
        if part["repoURL"].startswith("bad"):
            yield UNKNOWN_FIELD.at(
                ("spec", "parts", index), f"cannot use {part['repoURL']} with {part.get('password')}"
            )


KIND = Kind(
    name="test:Gadget", api_version="example.com/v1", kind="Gadget", model=Gadget, checks=[quote_each_url]
)


def gadget(spec, metadata=None, **rest):
    manifest = {"apiVersion": "example.com/v1", "kind": "Gadget", "metadata": metadata or {"name": "g"}}
    return Subject({**manifest, "spec": spec}, KIND, **rest)


def found(*subjects):
    return [(finding.rule, finding.path) for finding in run_checks(subjects).findings]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"maxSize": 3, "raw": {"any_thing": None}}, []),
        ({"maxSize": "3"}, [("invalid-value", "spec.maxSize")]),
        ({"maxSize": True}, [("invalid-value", "spec.maxSize")]),
        ({"mode": "auto"}, [("invalid-value", "spec.mode")]),
        ({"max_size": 3}, [("unknown-field", "spec.max_size")]),
        ({"legacy": {}}, [("removed-field", "spec.legacy")]),
        ({"parts": [{}]}, [("required-field", "spec.parts[0].repoURL")]),
        ({"parts": [{"repoUrl": "x"}]}, [("unknown-field", "spec.parts[0].repoUrl")]),
        ({"parts": "x"}, [("invalid-value", "spec.parts")]),
        ({"parts": [7]}, [("invalid-value", "spec.parts[0]")]),
        ({"parts": UNKNOWN, "mode": UNKNOWN, "maxSize": "3"}, [("invalid-value", "spec.maxSize")]),
        ({"parts": [UNKNOWN, {"repoURL": "bad"}]}, [("unknown-field", "spec.parts[1]")]),
        (UNKNOWN, []),
        (None, [("invalid-value", "spec")]),
    ],
)
def test_shape(spec, expected):
    assert found(gadget(spec)) == expected


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [
        ({"name": "a.b", "uid": "1", "creationTimestamp": None, "labels": {"a.b/c": ""}}, []),
        ({"namespace": "n"}, [("required-field", "metadata.name")]),
        ({"name": "My_App"}, [("invalid-name", "metadata.name")]),
        ({"name": "a", "namespace": "a.b"}, [("invalid-name", "metadata.namespace")]),
        ({"name": "a", "labels": {"k": "has space"}}, [("invalid-name", "metadata.labels.k")]),
        ({"name": "a", "labels": {"k": 1}}, [("invalid-value", "metadata.labels.k")]),
        ({"name": "a", "lables": {}}, [("unknown-field", "metadata.lables")]),
        ("text", [("invalid-value", "metadata")]),
    ],
)
def test_metadata(metadata, expected):
    assert found(gadget({}, metadata)) == expected


def test_duplicates_are_by_namespace():
    here, there = ({"name": "g", "namespace": namespace} for namespace in ("here", "there"))
    assert found(gadget({}, here), gadget({}, there)) == []
    assert found(gadget({}, here), gadget({}, here)) == [("duplicate-object", "metadata.name")]


def test_a_waiver_drops_only_its_rule():
    subject = gadget({"novel": 1, "maxSize": "3"}, waive=frozenset({"unknown-field"}))
    assert found(subject) == [("invalid-value", "spec.maxSize")]


def test_an_unknown_that_stops_a_check_is_reported():
    report = run_checks([gadget({"parts": [{"repoURL": UNKNOWN}]})])
    assert (report.findings, report.skipped) == ([], ["values that are not known until the update runs"])


def test_a_finding_never_quotes_a_secret():
    parts = [{"repoURL": "bad-address", "password": "by-nature"}]
    subject = gadget({"parts": parts}, secret_paths=[("spec", "parts", 0, "repoURL")])
    assert run_checks([subject]).findings[0].message == "cannot use [secret] with [secret]"
    assert ("spec", "parts", 0, "password") in secret_paths(subject)


def test_only_typed_fields_are_respelt():
    spec = {
        "max_size": None,
        "parts": [{"repo_url": "x"}],
        "node_selector": {"disk_type": "ssd"},
        "raw": {"max_size": None},
        "values": {"replicas": 3},
    }
    assert respell(Spec, spec) == {
        "parts": [{"repoURL": "x"}],
        "nodeSelector": {"disk_type": "ssd"},
        "raw": {"max_size": None},
        "values": "replicas: 3\n",
    }
    assert respell_path(Spec, spec, ("parts", 0, "repo_url")) == ("parts", 0, "repoURL")
    assert respell_path(Spec, spec, ("raw", "max_size")) == ("raw", "max_size")
    assert respell_path(Spec, spec, ("values", "replicas")) == ("values",)


def test_a_field_in_both_spellings_is_refused():
    spec = respell(Spec, {"max_size": 1, "maxSize": 2})
    assert "maxSize a second time" in run_checks([gadget(spec)]).findings[0].message


@pytest.mark.parametrize(
    ("secret", "text", "expected"),
    [
        ('pa"ss\nword', 'invalid: "pa\\"ss\\nword"', 'invalid: "[secret]"'),
        ("Hunter22", "https://x/hunter22.git", "https://x/[secret].git"),
        ("a b/c d!", "GET /a%20b%2Fc%20d%21", "GET /[secret]"),
        ("hunter22", base64.b64encode(b"hunter22").decode(), "[secret]"),
        (base64.b64encode(b"hunter22").decode(), "got hunter22", "got [secret]"),
        ("user: me\npassword: hunter22\n", "bad password hunter22", "bad password [secret]"),
        ('{"bearerToken": "hunter22"}', "token hunter22 expired", "token [secret] expired"),
        ("e", "expected e here", "expected [secret] here"),
        ("", "untouched", "untouched"),
    ],
)
def test_redaction(secret, text, expected):
    assert Redactor([secret])(text) == expected


def test_a_missing_name_is_one_finding_and_no_fault_in_a_kinds_check():
    def shout(subject, _inventory):
        yield UNKNOWN_FIELD.at((), subject.manifest["metadata"]["name"].upper())

    nameless = replace(gadget({}, {"namespace": "shop"}), kind=replace(KIND, checks=[shout]))
    assert found(nameless) == [("required-field", "metadata.name")]
