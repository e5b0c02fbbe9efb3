import json
from base64 import b64encode

import pytest

from kubeplatform.families.argocd.stored import hidden_paths, secret_key
from kubeplatform.model.values import UNKNOWN
from kubeplatform.sandbox.certificates import KeyPair
from pulumi_kubeplatform.argocd import RepositoryArgs
from tests.argocd.objects import (
    GPG_KEY,
    GPG_KEY_ID,
    HERE,
    REPO,
    application,
    broken,
    config_map,
    project,
    report,
    secret,
)

PAIR = KeyPair.authority("test")
CERTIFICATE, KEY = PAIR.certificate, PAIR.key
GIT = {"repoURL": REPO, "path": "."}
WINDOW = {"kind": "deny", "schedule": "0 0 1 1 *", "duration": "1s", "applications": ["*"]}


def encoded(text):
    return b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    ("spec", "rules"),
    [
        ({"source": None}, ["source-shape"]),
        ({"source": {"repoURL": REPO}}, ["source-shape"]),
        ({"source": {"repoURL": REPO, "ref": "values"}}, ["source-shape"]),
        ({"source": {"repoURL": REPO, "chart": "web"}}, ["source-shape"]),
        ({"source": {**GIT, "helm": {"releaseName": "a"}, "plugin": {}}}, ["source-shape"]),
        ({"source": {**GIT, "helm": {"releaseName": "a"}, "directory": {"recurse": False}}}, []),
        ({"source": None, "sources": [{**GIT, "helm": {}, "directory": {}}]}, ["source-shape"]),
        ({"source": None, "sources": [GIT, GIT, {"repoURL": REPO, "ref": "values"}]}, []),
        ({"source": None, "sources": [{**GIT, "ref": "a"}, {**GIT, "ref": "a"}]}, ["source-shape"]),
        ({"source": None, "sources": [{**GIT, "ref": "$a"}]}, ["source-shape"]),
        ({"sources": [GIT]}, ["source-ignored"]),
        ({"source": {**GIT, "helm": {"values": "a: 1", "valuesObject": {"b": 2}}}}, ["source-ignored"]),
        ({"destination": {"server": HERE, "name": "in-cluster"}}, ["destination-shape"]),
        ({"destination": {"namespace": "web"}}, ["destination-shape"]),
        ({"syncPolicy": {"retry": {"backoff": {"duration": "5", "maxDuration": "1d"}}}}, ["retry-backoff"]),
    ],
)
def test_application(spec, rules):
    assert broken(application(**spec)) == rules


def test_a_declared_operation():
    assert broken({**application(), "operation": {"sync": {}}}) == ["declared-operation"]


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        (application(source={**GIT, "ksonnet": {"environment": "prod"}}), ["2.4", "jsonnet"]),
        (config_map({"configManagementPlugins": "- name: mine"}), ["2.8", "sidecar"]),
        (config_map({"repositories": "- url: x"}), ["3.0", "argocd.Repository"]),
    ],
)
def test_what_was_removed_names_its_version_and_replacement(manifest, words):
    (finding,) = report(manifest).findings
    assert all(word in finding.message for word in words), finding


@pytest.mark.parametrize(
    ("spec", "rules"),
    [
        ({"sourceRepos": [REPO, "!https://git.example.com/vault"]}, ["negation-widens"]),
        ({"sourceRepos": ["*", "!https://git.example.com/vault"]}, []),
        (
            {"destinations": [{"server": HERE, "namespace": "a-*"}, {"server": HERE, "namespace": "!a-db"}]},
            ["negation-widens"],
        ),
        (
            {"destinations": [{"server": HERE, "namespace": "*"}, {"server": HERE, "namespace": "!kube-*"}]},
            [],
        ),
        ({"sourceRepos": ["https://h/{a,b}", "https://h:*/a"]}, ["pattern-never-matches"] * 2),
        ({"destinations": [{"server": "*", "namespace": "[a-c0-9]"}]}, ["pattern-never-matches"]),
        ({"destinations": [{"server": f"{HERE}/", "namespace": "*"}]}, ["pattern-never-matches"]),
        ({"sourceNamespaces": ["!team"]}, ["pattern-never-matches"]),
        ({"syncWindows": [{**WINDOW, "timeZone": "../CET"}]}, ["sync-window-misleading"]),
        ({"syncWindows": [{**WINDOW, "schedule": "0 0 30 2 *"}]}, ["sync-window-misleading"]),
        ({"syncWindows": [{**WINDOW, "description": "é" * 128}]}, ["sync-window"]),
        ({"syncWindows": [WINDOW, {**WINDOW, "manualSync": True}]}, ["project-duplicate"]),
        ({"syncWindows": [WINDOW, {**WINDOW, "timeZone": "UTC"}]}, []),
        ({"roles": [{"name": "ci\n"}]}, ["role-name"]),
        ({"roles": [{"name": "ci", "groups": ['""', " a", 'a"b', '" a "', "a b"]}]}, ["role-group"] * 3),
        (
            {"roles": [{"name": "ci", "policies": ["p, proj:shop:ci, logs, get, shop/é, allow"]}]},
            ["role-policy"],
        ),
        ({"roles": [{"name": "ci", "policies": [UNKNOWN, "p"]}, UNKNOWN]}, ["role-policy"]),
        (
            {"destinationServiceAccounts": [{"server": "[", "defaultServiceAccount": " "}]},
            ["service-account"] * 2,
        ),
    ],
)
def test_project(spec, rules):
    assert broken(project(**spec)) == rules


@pytest.mark.parametrize(
    ("config", "rules"),
    [
        ({"bearerToken": "t", "tlsClientConfig": {"caData": encoded(CERTIFICATE)}}, []),
        ({"tlsClientConfig": {"certData": encoded(CERTIFICATE), "keyData": encoded(KEY)}}, []),
        ({"tlsClientConfig": {"caData": encoded(CERTIFICATE), "insecure": True}}, ["credential-conflict"]),
        ({"tlsClientConfig": {"certData": encoded(CERTIFICATE)}}, ["credential-conflict"]),
        ({"tlsClientConfig": {"caData": CERTIFICATE}}, ["bad-pem"]),
        ({"tlsClientConfig": {"caData": encoded(KEY)}}, ["bad-pem"]),
        ({"bearerToken": "t", "awsAuthConfig": {"clusterName": "a"}}, ["credential-conflict"]),
        ({"execProviderConfig": {"command": "x", "env": [{"name": "A", "value": "b"}]}}, ["secret-value"]),
        ({"token": "t"}, ["setting-ignored"]),
        ({"bearer_token": "t"}, ["setting-ignored"]),
        ({"awsAuthConfig": {"ClusterName": "a", "roleArn": "b"}}, []),
        ({"tlsClientConfig": {"CAData": encoded(CERTIFICATE), "Insecure": True}}, ["credential-conflict"]),
        ({"execProviderConfig": {"command": "x", "provideClusterInfo": True, "config": {"a": [1]}}}, []),
        ([], ["secret-value"]),
    ],
)
def test_cluster_config(config, rules):
    assert broken(secret("cluster", server="https://prod", config=json.dumps(config))) == rules


@pytest.mark.parametrize(
    ("config", "advice"),
    [({"tlsClientConfig": {"ca_dat": "x"}}, "did you mean caData?"), ({"caData": "x"}, "another level")],
)
def test_a_misspelt_argument_of_a_cluster_is_an_error(config, advice):
    cluster = secret("cluster", server="https://prod", config=json.dumps(config))
    (finding,) = report(cluster, options={"typed": True}).findings
    assert (finding.rule, finding.severity) == ("unknown-field", "error")
    assert advice in finding.message


@pytest.mark.parametrize(("protection", "rules"), [(b"\x04none", []), (b"\x0aaes256-ctr", ["bad-pem"])])
def test_an_openssh_key_with_a_passphrase(protection, rules):
    body = b64encode(b"openssh-key-v1\0\0\0\0" + protection).decode()
    key = "-----BEGIN {0}-----\n{1}\n-----END {0}-----\n".format("OPENSSH PRIVATE KEY", body)
    assert broken(secret("repository", url="git@h:a", sshPrivateKey=key)) == rules


@pytest.mark.parametrize(
    ("secret_type", "suffix", "rules"),
    [
        ("repository", "Id", []),
        ("repo-creds", "ID", []),
        ("repo-creds", "Id", ["credential-conflict", "setting-ignored", "setting-ignored"]),
    ],
)
def test_a_service_principal_is_spelt_by_the_type_of_secret(secret_type, suffix, rules):
    data = {
        f"azureServicePrincipal{it}": "x" for it in ("ClientSecret", f"Client{suffix}", f"Tenant{suffix}")
    }
    assert broken(secret(secret_type, url=REPO, **data)) == rules


@pytest.mark.parametrize(
    ("argument", "key"),
    [
        ("insecure_oci_force_http", "insecureOCIForceHttp"),
        ("github_app_installation_id", "githubAppInstallationID"),
        ("github_app_enterprise_base_url", "githubAppEnterpriseBaseUrl"),
    ],
)
def test_an_argument_is_stored_under_the_key_that_argo_cd_reads(argument, key):
    assert secret_key(argument, "repository") == key


def test_no_argument_of_a_repository_lacks_a_key():
    assert [name for name in RepositoryArgs.__annotations__ if "_" in secret_key(name, "repository")] == []


def test_no_finding_quotes_a_broken_config():
    (finding,) = report(
        secret("cluster", server="https://prod", config='{"bearerToken": hunter2-planted}')
    ).findings
    assert "not JSON" in finding.message
    assert "hunter2" not in finding.message


@pytest.mark.parametrize("secret_type", ["repository", "repo-creds"])
@pytest.mark.parametrize(
    ("data", "rules"),
    [
        ({"url": "git@h:a", "sshPrivateKey": KEY.replace("\n", "\r\n")}, []),
        ({"url": "git@h:a", "sshPrivateKey": KEY.replace("\n", " ")}, ["bad-pem"]),
        ({"url": "git@h:a", "sshPrivateKey": "\ufeff" + KEY}, ["bad-pem"]),
        ({"url": REPO, "sshPrivateKey": KEY}, ["credential-conflict"]),
        (
            {"url": REPO, "password": "a", "githubAppPrivateKey": KEY, "githubAppID": "1"},
            ["credential-conflict"],
        ),
        ({"url": REPO, "githubAppPrivateKey": KEY}, ["credential-conflict"]),
        (
            {"url": REPO, "enableOCI": "", "githubAppInstallationID": "one", "type": "svn"},
            ["secret-value"] * 3,
        ),
        ({"url": UNKNOWN, "enableOCI": "yes"}, ["secret-value"]),
        ({}, ["secret-value"]),
        ({"url": REPO, "password": "a", "githubAppID": "0"}, []),
        ({"url": REPO, "Password": "a", "ssh_private_key": "b", "owner": "c"}, ["setting-ignored"] * 2),
        ({"url": "oci://r/a", "type": "oci"}, []),
        ({"url": "r/a", "type": "helm", "enableOCI": "true"}, []),
        ({"url": "r/a", "type": "oci"}, ["oci-form"]),
        ({"url": "oci://r/a", "type": "helm", "enableOCI": "true"}, ["oci-form"]),
        ({"url": "https://r/a", "type": "helm", "enableOCI": "true"}, ["oci-form"]),
        ({"url": "r/a", "enableOCI": "true"}, ["oci-form"]),
        ({"url": "r/a", "type": "helm", "enableOci": "true"}, ["setting-ignored"]),
    ],
)
def test_repository(secret_type, data, rules):
    assert broken(secret(secret_type, **data)) == rules


def test_encoded_data_is_read_like_string_data():
    manifest = secret("repository")
    del manifest["stringData"]
    (finding,) = report({**manifest, "data": {"url": encoded("r/a"), "type": encoded("oci")}}).findings
    assert (finding.rule, finding.path) == ("argocd-oci-form", "data.url")


def test_one_thing_registered_twice():
    assert broken(
        secret("cluster", "a", server="https://x"), secret("cluster", "b", server="https://x/")
    ) == ["registered-twice"]
    assert broken(secret("repository", "a", url=REPO), secret("repository", "b", url=f"{REPO}.git")) == [
        "registered-twice"
    ]
    assert (
        broken(secret("repository", "a", url=REPO), secret("repository", "b", url=REPO, project="shop")) == []
    )


@pytest.mark.parametrize(("username", "hidden"), [("git", False), ("ghp_" + "x" * 36, True)])
def test_a_user_name_that_may_be_a_token_is_hidden(username, hidden):
    assert (("stringData", "username") in hidden_paths(secret("repository", username=username))) == hidden


def test_only_harmless_keys_are_shown():
    manifest = secret(
        "repository", url=REPO, type="git", password="a", newLogin="b", proxy="http://me:c@proxy"
    )
    assert [path[1] for path in hidden_paths(manifest) if path[0] == "stringData"] == [
        "password",
        "newLogin",
        "proxy",
    ]


@pytest.mark.parametrize(
    ("key", "value", "rules"),
    [
        (".health.example.com_Widget", "return {}", []),
        (".health.example.com_Widget", "if x then", ["lua-syntax"]),
        (".health.example_com_Widget", "return {}", ["override-unreadable"]),
        (".healthy.Widget", "return {}", ["override-unreadable"]),
        (".useOpenLibs.Widget", "yes", ["override-unreadable"]),
        (".ignoreDifferences.all", "jsonPointers: [/a]", []),
        (".ignoreDifferences.all", "jsonPointers: /a", ["override-unreadable"]),
        (".ignoreDifferences.all", "JSONPointers: /a", ["override-unreadable"]),
        (".ignoreDifferences.all", "a: [", ["override-unreadable"]),
        (".ignoreDifferences.all", "jsonPointer: [/a]", ["setting-ignored"]),
        (".knownTypeFields.Widget", "- {field: spec.cpu, type: core/Quantity}", []),
        (".actions.Widget", "a: [", ["setting-invalid"]),
        (".actions.Widget", "definitions: [{name: a, action.lua: 'end'}]", ["lua-syntax"]),
        ("", "'*.io/*': {health.lua: 'return {}', ignoreDifferences: 'jsonPointers: [/a]'}", []),
        ("", "Widget: {health.lua: 'end'}", ["lua-syntax"]),
        ("", "Widget: {ignoreDifferences: {jsonPointers: [/a]}}", ["override-unreadable"]),
        ("", "- Widget", ["override-unreadable"]),
    ],
)
def test_override(key, value, rules):
    assert broken(config_map({f"resource.customizations{key}": value})) == rules


@pytest.mark.parametrize(
    ("manifest", "rules"),
    [
        (config_map({"kustomize.path.v4": "/a", "kustomize.version.v4": "/b"}), ["setting-invalid"]),
        (config_map({GPG_KEY_ID: GPG_KEY}, "argocd-gpg-keys-cm"), []),
        (config_map({"0" * 16: GPG_KEY}, "argocd-gpg-keys-cm"), ["setting-invalid"]),
        (
            config_map({"a.example.com": CERTIFICATE, "b.example.com": "x"}, "argocd-tls-certs-cm"),
            ["bad-pem"],
        ),
        ({**config_map({}), "metadata": {"name": "argocd-cm"}}, ["setting-ignored"]),
    ],
)
def test_config_map(manifest, rules):
    assert broken(manifest) == rules
