"""What others do to our objects, seen through a refresh."""

from types import SimpleNamespace

import pytest

from tests.harness import grant, unique
from tests.lifecycle.programs import argo, config_map, deployment, plant, program, uid

PROGRAM = """
    project("edited")
    project("widened")
    project("strict", remove_added=True)
    deployment("web")
    deployment("scaled")
    project("tolerant", opts=ResourceOptions(ignore_changes=["spec.source_repos"]))
    for name, path in (("one-ignored", "data.a"), ("all-ignored", "*")):
        config_map(name, opts=ResourceOptions(ignore_changes=[path]))
    for name in ("deleted", "labelled"):
        config_map(name, meta={"labels": {"tier": "web"}})
"""
EVERYTHING = {"spec": {"clusterResourceWhitelist": [{"group": "*", "kind": "*"}]}}


@pytest.fixture(scope="module")
def drifted(new_stack, sandbox, module_namespace):
    cluster, namespace, stack = sandbox.client, module_namespace, new_stack()
    stack.up(program(namespace, PROGRAM))

    def edit(ref, patch):
        cluster.patch(ref, patch, manager="kubectl-edit")

    edit(argo("AppProject", namespace, "edited"), {"spec": {"sourceRepos": ["*"]}})
    edit(argo("AppProject", namespace, "tolerant"), {"spec": {"sourceRepos": ["*"]}})
    for name in ("one-ignored", "all-ignored"):
        edit(config_map(namespace, name), {"data": {"a": "theirs"}})
    edit(argo("AppProject", namespace, "widened"), EVERYTHING)
    edit(argo("AppProject", namespace, "strict"), EVERYTHING)
    container = "/spec/template/spec/containers"
    sidecar = {"op": "add", "path": f"{container}/0", "value": {"name": "proxy", "image": "proxy:1"}}
    edit(
        deployment(namespace, "web"),
        [{"op": "replace", "path": f"{container}/0/image", "value": "web:2"}, sidecar],
    )
    edit(
        deployment(namespace, "scaled"),
        {"metadata": {"annotations": {"theirs": "x"}}, "spec": {"replicas": 3}},
    )
    edit(config_map(namespace, "labelled"), {"metadata": {"labels": {"tier": None}}})
    cluster.delete(config_map(namespace, "deleted"), uid=uid(cluster, config_map(namespace, "deleted")))

    reader = unique("reader")
    groups = ["", "apps", "argoproj.io"]
    grant(cluster, reader, [{"apiGroups": groups, "resources": ["*"], "verbs": ["get", "list"]}], namespace)
    stack.write(files={"reader.yaml": sandbox.user_kubeconfig(reader)})
    read_only = {"KUBECONFIG": stack.directory / "reader.yaml"}
    refresh, preview = stack.refresh(env=read_only), stack.preview(env=read_only)
    stack.up()
    return SimpleNamespace(refresh=refresh, preview=preview, namespace=namespace)


def test_a_refresh_says_who_changed_what(drifted):
    said, namespace = drifted.refresh.text, drifted.namespace
    assert (
        f"AppProject {namespace}/edited has drifted: spec.sourceRepos[0] was changed by kubectl-edit." in said
    )
    assert "spec.template.spec.containers[1].image was changed by kubectl-edit." in said
    assert f"ConfigMap {namespace}/labelled has drifted: metadata.labels.tier was removed." in said
    assert f"ConfigMap {namespace}/deleted was deleted elsewhere." in said


def test_the_preview_shows_exactly_the_changed_fields(drifted):
    preview = drifted.preview
    assert preview.changes == {
        "deleted": "create",
        **dict.fromkeys(["edited", "strict", "web", "labelled"], "update"),
    }
    assert [line.strip() for line in preview.output.splitlines() if "=>" in line and "image" in line] == [
        '~ image: "web:2" => "web:1"'
    ]
    assert preview.output.count("=>") == 2
    assert '"*" => "https://git.example.com/shop/*"' in preview.text
    assert "- clusterResourceWhitelist:" in preview.text


def test_added_fields_are_reported_and_removed_only_on_request(drifted, cluster):
    for run in (drifted.refresh, drifted.preview):
        assert "widened has fields that the program does not declare" in run.text
        assert "spec.clusterResourceWhitelist was added by kubectl-edit" in run.text
    specs = {n: cluster.get(argo("AppProject", drifted.namespace, n))["spec"] for n in ("widened", "strict")}
    assert "clusterResourceWhitelist" in specs["widened"]
    assert "clusterResourceWhitelist" not in specs["strict"]
    assert cluster.get(deployment(drifted.namespace, "scaled"))["spec"]["replicas"] == 3


def test_up_repairs_the_declared_fields_and_leaves_the_rest(drifted, cluster):
    namespace = drifted.namespace
    assert cluster.get(argo("AppProject", namespace, "edited"))["spec"]["sourceRepos"] != ["*"]
    containers = cluster.get(deployment(namespace, "web"))["spec"]["template"]["spec"]["containers"]
    assert {each["name"]: each["image"] for each in containers} == {"main": "web:1", "proxy": "proxy:1"}
    assert cluster.get(config_map(namespace, "labelled"))["metadata"]["labels"]["tier"] == "web"
    assert cluster.get(config_map(namespace, "deleted"))["data"] == {"a": "1"}
    assert cluster.get(config_map(namespace, "one-ignored"))["data"] == {"a": "theirs"}


def test_an_object_made_again_elsewhere_is_noticed(stack, cluster, namespace):
    stack.up(program(namespace, 'config_map("foreign"); config_map("restored")'), quiet=False)
    foreign, restored = config_map(namespace, "foreign"), config_map(namespace, "restored")
    backup = cluster.get(restored)
    for ref in (foreign, restored):
        cluster.delete(ref, uid=uid(cluster, ref))
    theirs = plant(cluster, foreign)
    marks = {section: backup["metadata"][section] for section in ("labels", "annotations")}
    plant(cluster, restored, {"data": backup["data"]}, **marks)

    assert f"{foreign} was deleted and created again elsewhere" in stack.refresh().text
    assert "adopt=True" in stack.preview(fails=True).text
    stack.destroy()
    assert (uid(cluster, foreign), cluster.get(restored)) == (theirs, None)
