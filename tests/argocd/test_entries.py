"""How each part finds and edits its entries in a shared object."""

import random

import pytest
import yaml

from kubeplatform.checks import run_checks
from kubeplatform.families.argocd.kinds import APP_PROJECT, APPLICATION, SETTINGS
from kubeplatform.families.argocd.parts import (
    GPG_KEY,
    KUSTOMIZE_OPTIONS,
    PROJECT_TOKEN,
    REPOSITORY_CERTIFICATE,
    RESOURCE_OVERRIDE,
)
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.kind import Subject
from kubeplatform.model.links import needs, supplies
from kubeplatform.model.part import PART_API_VERSION
from tests.argocd import objects
from tests.argocd.objects import SSH_KEY, broken, config_map, project

OTHERS = "# Kept by hand.\nWidget:\n  health.lua: |\n    -- ours\n\n    return {}\n\n# The end.\n"


def declared(part, **spec):
    metadata = {"name": "mine", "namespace": "argocd"}
    return {"apiVersion": PART_API_VERSION, "kind": part.kind.kind, "metadata": metadata, "spec": spec}


def written(part, host, **spec):
    for key, value in part.entries(declared(part, **spec)).items():
        host = part.write(host, key, value)
        assert part.read(host, key) == value
    return host


def erased(part, host, **spec):
    for key in part.entries(declared(part, **spec)):
        host = part.write(host, key, None)
        assert part.read(host, key) is None
    return host


@pytest.mark.parametrize(
    ("spec", "data"),
    [
        (
            {"group": "a.io", "kind": "Widget", "healthLua": "return {}", "useOpenLibs": True},
            {"health.a.io_Widget": "return {}", "useOpenLibs.a.io_Widget": "true"},
        ),
        (
            {"kind": "Service", "ignoreDifferences": {"jsonPointers": ["/a"]}},
            {"ignoreDifferences.Service": "jsonPointers:\n- /a\n"},
        ),
        (
            {"group": "*", "kind": "*", "ignoreResourceUpdates": {"jsonPointers": ["/a"]}},
            {"ignoreResourceUpdates.all": "jsonPointers:\n- /a\n"},
        ),
        (
            {"kind": "Pod", "knownTypeFields": [{"field": "a", "type": "b"}]},
            {"knownTypeFields.Pod": "- field: a\n  type: b\n"},
        ),
    ],
)
def test_override_keys(spec, data):
    host = written(RESOURCE_OVERRIDE, config_map({}), **spec)
    assert host["data"] == {f"resource.customizations.{key}": value for key, value in data.items()}
    assert broken(host) == []


def test_a_wildcard_is_an_entry_of_the_combined_key_and_leaves_the_rest_to_the_letter():
    spec = {
        "group": "*.io",
        "kind": "*",
        "healthLua": "-- a: b\n\nreturn {}\n",
        "ignoreDifferences": {"jsonPointers": ["/a"]},
    }
    before = config_map({"resource.customizations": OTHERS})
    host = written(RESOURCE_OVERRIDE, before, **spec)
    assert host["data"]["resource.customizations"].startswith(OTHERS)
    assert yaml.safe_load(host["data"]["resource.customizations"])["*.io/*"] == {
        "health.lua": spec["healthLua"],
        "ignoreDifferences": "jsonPointers:\n- /a\n",
    }
    assert broken(host) == []
    assert erased(RESOURCE_OVERRIDE, host, **spec) == before


@pytest.mark.parametrize("start", ["", "{Widget: {health.lua: a}}", "  Widget:\r\n    health.lua: a", OTHERS])
def test_any_sequence_of_wildcard_edits_keeps_every_other_entry(start):
    chance, host = random.Random(4), config_map({"resource.customizations": start})
    expected = yaml.safe_load(start) or {}
    for _ in range(40):
        group, script = f"*.{chance.randrange(4)}.io", chance.choice([None, "a", "a\n\n", " a\n# b\n", "'"])
        value = script and {"health.lua": script}
        host = RESOURCE_OVERRIDE.write(host, f"resource.customizations: {group}/*", value)
        expected = {key: it for key, it in {**expected, f"{group}/*": value}.items() if it}
        assert (yaml.safe_load(host["data"].get("resource.customizations", "")) or {}) == expected


@pytest.mark.parametrize("part", [GPG_KEY, KUSTOMIZE_OPTIONS, RESOURCE_OVERRIDE], ids=lambda it: it.kind.kind)
def test_applications_come_after_the_settings_that_bear_on_them(part):
    application = Subject(objects.application(), APPLICATION)
    assert set(needs(application)) & set(supplies(Subject(declared(part), part.kind))) == {
        ("argocd-settings",)
    }


def test_a_broken_combined_key_is_never_overwritten():
    with pytest.raises(PlatformError, match="not a YAML map"):
        written(RESOURCE_OVERRIDE, config_map({"resource.customizations": "a: ["}), kind="W*", healthLua="")


@pytest.mark.parametrize(
    "data", [SSH_KEY, f"ssh-ed25519 {SSH_KEY} me@laptop", f"h ssh-ed25519 {SSH_KEY}\r\n"]
)
def test_a_known_host_is_one_line(data):
    stock = "# stock\n[h]:22 ssh-rsa AAAA\nother ssh-ed25519 BBBB\n"
    spec = {"serverName": "[h]:22", "certType": "ssh", "certData": data}
    host = written(
        REPOSITORY_CERTIFICATE,
        config_map({"ssh_known_hosts": stock[:-1]}, "argocd-ssh-known-hosts-cm"),
        **spec,
    )
    assert host["data"]["ssh_known_hosts"] == f"{stock}[h]:22 ssh-ed25519 {SSH_KEY}\n"
    assert erased(REPOSITORY_CERTIFICATE, host, **spec)["data"]["ssh_known_hosts"] == stock


def test_a_token_is_recorded_in_both_lists_and_revoked_from_both():
    theirs = {"iat": 5, "id": "theirs"}
    before = project(roles=[{"name": "ci", "jwtTokens": [theirs]}])
    before["status"] = {"jwtTokensByRole": {"ci": {"items": [theirs]}}}
    spec = {"project": "shop", "name": "mine", "role": "ci", "expiresIn": "1h"}
    first = written(PROJECT_TOKEN, before, **spec)
    second = written(PROJECT_TOKEN, first, **spec)
    (old, _), (new, kept) = (host["status"]["jwtTokensByRole"]["ci"]["items"] for host in (first, second))
    assert second["spec"]["roles"][0]["jwtTokens"] == [new, kept] == [new, theirs]
    assert new["exp"] - new["iat"] == 3600
    assert new["id"] != old["id"] and new["iat"] != old["iat"]  # Either would keep the old token valid.
    assert erased(PROJECT_TOKEN, second, **spec) == before
    new["exp"] = 1
    assert PROJECT_TOKEN.read(second, "ci/mine") is None


@pytest.mark.parametrize(
    ("part", "spec", "rules"),
    [
        (RESOURCE_OVERRIDE, {"kind": "Widget"}, ["setting-invalid"]),
        (
            RESOURCE_OVERRIDE,
            {"kind": "a.io/Widget", "healthLua": "end"},
            ["lua-syntax", "override-unreadable"],
        ),
        (RESOURCE_OVERRIDE, {"kind": "W*", "actions": {"discovery.lua": "return {}"}}, ["setting-ignored"]),
        (KUSTOMIZE_OPTIONS, {"buildOptions": "--enable-helm"}, []),
        (KUSTOMIZE_OPTIONS, {"binaryPath": "/k"}, ["setting-invalid"]),
        (KUSTOMIZE_OPTIONS, {"version": "v4", "binaryPath": "/k"}, ["setting-invalid"]),
        (GPG_KEY, {"keyData": objects.GPG_KEY}, []),
        (GPG_KEY, {"keyData": "ABCD"}, ["setting-invalid"]),
        (
            REPOSITORY_CERTIFICATE,
            {"serverName": "h:443", "certType": "https", "certData": "x"},
            ["bad-pem", "setting-invalid"],
        ),
        (
            REPOSITORY_CERTIFICATE,
            {"serverName": "h\nother", "certType": "ssh", "certData": SSH_KEY},
            ["setting-invalid"],
        ),
        (
            REPOSITORY_CERTIFICATE,
            {"serverName": "h", "certType": "ssh", "certData": f"{SSH_KEY}\n{SSH_KEY}"},
            ["bad-pem"],
        ),
        (PROJECT_TOKEN, {"project": "shop", "name": "mine", "role": "ci", "expiresIn": "30d"}, ["token"]),
        (PROJECT_TOKEN, {"project": "shop", "name": "mine", "role": "cd"}, ["token"]),
    ],
)
def test_checks(part, spec, rules):
    subjects = [
        Subject(declared(part, **spec), part.kind),
        Subject(project(roles=[{"name": "ci"}]), APP_PROJECT),
        Subject(config_map({"kustomize.version.v4": "/old"}), SETTINGS),
    ]
    assert sorted(finding.rule.removeprefix("argocd-") for finding in run_checks(subjects).findings) == rules
