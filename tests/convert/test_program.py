import ast
import base64
import inspect
import json
from importlib import import_module

import pytest

from kubeplatform.cli import main
from kubeplatform.convert.argocd import ARGUMENTS
from kubeplatform.convert.program import typed_resource
from kubeplatform.families import all_kinds
from kubeplatform.files import dump_yaml
from tests.convert.programs import converted, declarations

PASSWORD = "hunter2-not-for-print"
ENCODED = base64.b64encode(PASSWORD.encode()).decode()
EXPORTED = {
    "uid": "1",
    "resourceVersion": "2",
    "generation": 3,
    "creationTimestamp": "2026",
    "managedFields": [],
}


def manifest(api_version, kind, name="a", metadata=None, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}


def application(name="cart", metadata=None, **source):
    spec = {"project": "shop", "source": {"repoURL": "https://example.com/cart", **source}}
    return manifest("argoproj.io/v1alpha1", "Application", name, metadata, spec=spec)


def argo_secret(secret_type, namespace="argocd", **keys):
    metadata = {"namespace": namespace, "labels": {"argocd.argoproj.io/secret-type": secret_type}}
    return manifest("v1", "Secret", metadata=metadata, stringData=keys)


def only(source):
    [(function, _, keywords)] = declarations(converted(source))
    return function, keywords


def test_a_typed_resource_is_in_snake_case_and_free_form_values_are_untouched():
    values = {"nodeSelector": {}, "node_selector": [], "replicaCount": 3, "unset": None}
    program = converted(application(helm={"valuesObject": values}, path=None), adopt=True)
    source = {"repo_url": "https://example.com/cart", "helm": {"values_object": values}}
    assert declarations(program) == [
        ("argocd.Application", "cart", {"spec": {"project": "shop", "source": source}, "adopt": True})
    ]
    assert program.text.startswith("from pulumi_kubeplatform import argocd\n\ncart_application = ")


@pytest.mark.parametrize(
    "source",
    [
        manifest("v1", "ConfigMap", data={"camelCase": "x"}),
        manifest("pkg.crossplane.io/v1beta1", "Function", spec={"package": "x"}),
        {**application(), "operation": {"sync": {}}},
        application(target_revision="not a Kubernetes field"),
        argo_secret("repository", url="https://example.com", insecure="True"),
        argo_secret("repository", url="https://example.com", futureKey="x"),
        argo_secret("repo-creds", url="https://example.com", project="shop"),
        argo_secret("cluster", server="https://example.com", config="{}"),
        argo_secret("cluster", server="https://example.com", name="a", config='{"futureKey": 1}'),
        argo_secret("cluster", server="https://example.com", name="a", config="{broken"),
    ],
)
def test_what_a_typed_resource_cannot_say_exactly_is_an_object(source):
    assert only(source) == ("kp.Object", {"manifest": source})


def test_argo_cd_secrets_become_their_own_resources():
    repository = argo_secret("repository", url="r.example.com", enableOCI="true", depth="1")
    assert only({**repository, "data": {"password": ENCODED}}) == (
        "argocd.Repository",
        {
            "metadata": {"namespace": "argocd"},
            **{"url": "r.example.com", "enable_oci": True, "depth": 1, "password": PASSWORD},
        },
    )
    config = json.dumps({"bearerToken": PASSWORD, "awsAuthConfig": {"roleARN": "arn"}})
    assert only(argo_secret("cluster", server="https://c", name="c", namespaces="x,y", config=config)) == (
        "argocd.Cluster",
        {
            "metadata": {"namespace": "argocd"},
            **{"server": "https://c", "name": "c", "namespaces": ["x", "y"]},
            **{"bearer_token": PASSWORD, "aws_auth_config": {"role_arn": "arn"}},
        },
    )


def test_every_resource_and_argument_that_may_be_written_exists():
    from pulumi_kubeplatform.argocd import Cluster, repository

    for function in filter(None, map(typed_resource, all_kinds())):
        family, name = function.split(".")
        resource = getattr(import_module(f"pulumi_kubeplatform.{family}"), name)
        assert {"metadata", "spec"} <= inspect.signature(resource.__init__).parameters.keys(), function
    assert set(ARGUMENTS["repo-creds"]) == set(repository.RepoCredsArgs.__annotations__)
    assert set(ARGUMENTS["repository"]) == {"project", *repository.RepositoryArgs.__annotations__}
    assert set(ARGUMENTS["cluster"]) <= inspect.signature(Cluster.__init__).parameters.keys()


def cluster_with(config):
    return argo_secret("cluster", server="https://c", name="c", config=json.dumps(config))


LEAKY = {
    "data": manifest("v1", "Secret", data={"password": ENCODED}),
    "stringData": manifest("v1", "Secret", stringData={"password": PASSWORD}),
    "a misspelt field": manifest("v1", "Secret", stringdata={"password": PASSWORD}),
    "a wrong version": manifest("core/v1", "Secret", stringData={"password": PASSWORD}),
    "a list for a map": manifest("v1", "Secret", stringData=[PASSWORD]),
    "braces without quotes": manifest("v1", "Secret", stringData={"password": {PASSWORD: None}}),
    "kubectl's copy": manifest(
        "v1",
        "Secret",
        metadata={"annotations": {"kubectl.kubernetes.io/last-applied-configuration": ENCODED}},
    ),
    "kapp's copy": manifest("v1", "Secret", metadata={"annotations": {"kapp.k14s.io/original": ENCODED}}),
    "a typed field": manifest("storage.loft.sh/v1", "AccessKey", spec={"key": PASSWORD}),
    "a typed map": manifest("management.loft.sh/v1", "SharedSecret", spec={"data": {"password": ENCODED}}),
    "a URL": application(repoURL=f"https://git:{PASSWORD}@example.com/cart"),
    "a repository's URL": argo_secret("repository", url=f"https://git:{PASSWORD}@example.com"),
    "a URL inside text": application(helm={"values": f"a: 1\ndsn: postgres://me:{PASSWORD}@db/shop\n"}),
    "a token for a user": application(repoURL=f"https://{PASSWORD}@example.com/cart"),
    "a private key": manifest("v1", "ConfigMap", data={"key": f"-----BEGIN PRIVATE KEY-----\n{PASSWORD}"}),
    "a cluster's key": cluster_with({"tlsClientConfig": {"keyData": ENCODED}}),
    "a cluster's proxy": cluster_with({"proxyUrl": f"http://me:{PASSWORD}@proxy"}),
    "a plugin's token": cluster_with({"execProviderConfig": {"args": [PASSWORD], "env": {"T": PASSWORD}}}),
    "an unknown credential": cluster_with({"futureToken": PASSWORD}),
}


@pytest.mark.parametrize("source", LEAKY.values(), ids=LEAKY)
def test_a_secret_is_never_printed(source, tmp_path, capsys):
    (tmp_path / "in.yaml").write_text(dump_yaml(source))
    assert main(["convert", str(tmp_path)]) == 0
    printed = "".join(capsys.readouterr())
    assert source["metadata"]["name"] in printed
    assert PASSWORD not in printed
    assert ENCODED not in printed


@pytest.mark.parametrize(
    "text",
    [
        "ssh://git@example.com:22/cart",
        "https://acme@dev.azure.com/acme/_git/cart",
        "oci://registry.example.com:5000/cart@sha256:00",
        "postgres://$(USER):$(PASSWORD)@db",
        '{"url":"http://db:80","owner":"me@example.com"}',
    ],
)
def test_a_url_without_credentials_stays_in_the_program(text):
    assert converted(manifest("v1", "ConfigMap", data={"url": text})).secrets == {}


def test_adoption_declares_no_token_record_that_an_update_would_bring_back():
    roles = [{"name": "ci", "jwtTokens": [{"iat": 1, "id": "a"}]}]
    project = manifest("argoproj.io/v1alpha1", "AppProject", spec={"roles": roles})
    assert declarations(converted(project, adopt=True))[0][2]["spec"] == {"roles": [{"name": "ci"}]}
    assert "jwt_tokens" in converted(project).text


def test_an_annotation_that_needs_a_bundle_is_pointed_out():
    program = converted(manifest("v1", "ConfigMap", metadata={"annotations": {"kapp.k14s.io/versioned": ""}}))
    assert program.notes == ["ConfigMap a has kapp.k14s.io/versioned, which only a kp.Bundle honours"]


def test_each_secret_has_its_own_key_and_says_where_to_find_it():
    source = manifest("v1", "Secret", "db", data={"a.b": ENCODED, "a-b": "Yg=="})
    program = converted(source)
    assert program.secrets == {"db_secret_a_b": ENCODED, "db_secret_a_b_2": "Yg=="}
    assert '#   db_secret_a_b: data["a.b"] of Secret db\n' in program.text
    assert only(source) == ("kp.Object", {"manifest": source})


def test_names_are_unique_and_text_stays_text():
    hostile = [
        'x"); import os #',
        "line\nbreak",
        "system::thing",
        "class",
        "kp",
        "config",
        "日本",
        "a-b",
        "a.b",
    ]
    sources = [manifest("example.com/v1", name, name, data={name: name}) for name in hostile * 2]
    sources += [manifest("v1", "Secret", name, stringData={name: PASSWORD}) for name in hostile]
    sources += [application(metadata={"namespace": namespace}) for namespace in ("red", "blue")]
    program = converted(*sources)

    declared = declarations(program)
    assert [keywords["manifest"] for _, _, keywords in declared[:-2]] == sources[:-2]
    assert [(name, keywords["metadata"]["name"]) for _, name, keywords in declared[-2:]] == [
        ("red-cart", "cart"),
        ("blue-cart", "cart"),
    ]
    names = {name for _, name, _ in declared}
    variables = {node.targets[0].id for node in ast.parse(program.text).body if isinstance(node, ast.Assign)}
    assert len(names) == len(variables - {"config", "kp"}) == len(sources)
    assert not any("::" in name for name in names)


def test_what_the_cluster_wrote_is_dropped():
    cascade = "resources-finalizer.argocd.argoproj.io"
    metadata = {
        **EXPORTED,
        "finalizers": ["example.com/controller", cascade],
        "ownerReferences": [{"uid": "0"}],
        "labels": {"pulumi-kubeplatform/owner": "x", "team": "shop"},
        "annotations": {"pulumi-kubeplatform/stack": "x", "argocd.argoproj.io/refresh": "normal"},
    }
    _, keywords = only({**application(metadata=metadata), "operation": {"sync": {}}, "status": {"a": 1}})
    assert keywords.keys() == {"metadata", "spec"}
    assert keywords["metadata"] == {"finalizers": [cascade], "labels": {"team": "shop"}}


@pytest.mark.parametrize(
    ("metadata", "address", "kept"),
    [(EXPORTED, "10.0.0.9", False), (EXPORTED, "None", True), ({}, "10.0.0.9", True)],
)
def test_an_assigned_address_is_dropped_and_a_chosen_one_kept(metadata, address, kept):
    _, keywords = only(manifest("v1", "Service", metadata=metadata, spec={"clusterIP": address}))
    assert keywords["manifest"]["spec"] == ({"clusterIP": address} if kept else {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "there is no object to convert"),
        ("replicas: 3\n", "in.yaml:1: this has no kind"),
        ("apiVersion: kapp.k14s.io/v1alpha1\nkind: Config\n", "in.yaml:1: this is a kapp Config"),
        ("kind: Pod\n", "in.yaml:1: apiVersion is missing"),
        ("apiVersion: v1\nkind: Pod\nmetadata: {generateName: a-}\n", "in.yaml:1: metadata.name is missing"),
        ("apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: 1}\n", "put it in quotes"),
    ],
)
def test_bad_input_is_named_and_prints_no_program(text, message, tmp_path, capsys):
    (tmp_path / "in.yaml").write_text(text)
    assert main(["convert", str(tmp_path / "in.yaml")]) == 1
    out, err = capsys.readouterr()
    assert (out, message in err) == ("", True), err


def test_a_mistake_is_converted_and_pointed_out(tmp_path, capsys):
    (tmp_path / "in.yaml").write_text(dump_yaml(application(pathh="deploy")))
    assert main(["convert", str(tmp_path)]) == 0
    out, err = capsys.readouterr()
    assert '"pathh": "deploy"' in out
    assert "a preview will refuse Application cart: spec.source.pathh" in err


@pytest.mark.parametrize("arguments", [[], ["a.yaml", "--live", "pods"], ["a.yaml", "-n", "shop"]])
def test_files_and_a_cluster_do_not_mix(arguments, capsys):
    with pytest.raises(SystemExit):
        main(["convert", *arguments])
    assert "--live" in capsys.readouterr().err.splitlines()[-1]
