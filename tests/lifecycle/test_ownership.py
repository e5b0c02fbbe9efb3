"""Whose an object is, through adoption, renames, replacements and deletion."""

from kubeplatform.model.ref import Ref
from kubeplatform.sandbox.controllers import FAIL
from tests.harness import eventually, unique
from tests.lifecycle.programs import config_map, crd, deployment, plant, program, uid


def test_a_foreign_object_is_refused_until_it_is_adopted(stack, cluster, namespace):
    ref = config_map(namespace, "settings")
    helm = {"meta.helm.sh/release-name": "shop"}
    original = plant(cluster, ref, {"data": {"a": "0", "theirs": "x"}}, annotations=helm)
    plain = program(namespace, 'config_map("settings")')
    for run in (stack.preview(plain, fails=True), stack.up(fails=True)):
        assert (
            f"{ref} exists and is not managed by this stack: it belongs to the Helm release shop" in run.text
        )
        assert "adopt=True" in run.text
    assert cluster.get(ref)["data"]["a"] == "0"

    run = stack.preview(program(namespace, 'config_map("settings", adopt=True)'))
    assert f'{ref} will be adopted. These fields will change: ~ data.a: "0" => "1"' in run.text
    stack.up()
    assert (uid(cluster, ref), cluster.get(ref)["data"]) == (original, {"a": "1", "theirs": "x"})
    assert stack.preview(plain).changes == {}


def test_another_stacks_object_needs_its_own_word(new_stack, cluster, namespace):
    ref = config_map(namespace, "shared")
    first, second = new_stack(), new_stack()
    first.up(program(namespace, 'config_map("shared")'), quiet=False)
    original = uid(cluster, ref)

    run = second.up(program(namespace, 'config_map("shared", adopt=True)'), fails=True)
    assert f'take_from="organization/test/{first.name}"' in run.text
    namesake = new_stack(name=first.name)
    assert (
        "another Provider or backend"
        in namesake.up(program(namespace, 'config_map("shared")'), fails=True).text
    )

    second.up(program(namespace, f'config_map("shared", take_from="test/{first.name}")'))
    assert f"the stack organization/test/{second.name} has taken it over" in first.destroy().text
    assert uid(cluster, ref) == original


def test_no_rename_or_move_deletes_the_object(stack, cluster, namespace):
    names = ["renamed", "adopting", "moved", "aliased", "left", "right"]
    stack.up(program(namespace, f"for name in {names}: config_map(name)"), quiet=False)
    before = {name: uid(cluster, config_map(namespace, name)) for name in names}
    run = stack.up(
        program(
            namespace,
            """
            config_map("new-name", name="renamed")
            config_map("new-adopting", name="adopting", adopt=True)
            config_map("moved", opts=ResourceOptions(parent=pulumi.ComponentResource("my:app:Box", "box")))
            config_map("new-aliased", name="aliased", opts=ResourceOptions(aliases=[pulumi.Alias("aliased")]))
            config_map("left", name="right")
            config_map("right", name="left")
            """,
        )
    )
    assert {name: uid(cluster, config_map(namespace, name)) for name in names} == before
    assert "new-aliased" not in run.changes
    stack.destroy()
    assert [name for name in names if cluster.get(config_map(namespace, name))] == []


def test_two_providers_cannot_declare_one_object(stack, sandbox, namespace):
    text = f"""
        other = kp.Provider("other", kubeconfig={str(sandbox.kubeconfig)!r})
        config_map("one", name="twin")
        config_map("two", name="twin", opts=ResourceOptions(provider=other))
    """
    assert "whose Providers lead to one cluster" in stack.preview(program(namespace, text), fails=True).text


def test_delete_takes_only_what_is_ours_and_forces_nothing(stack, cluster, namespace):
    text = """
        for name in ("plain", "gone", "recreated"):
            config_map(name)
        config_map("stuck", opts=ResourceOptions(custom_timeouts=CustomTimeouts(delete="2s")))
        config_map("retained", opts=ResourceOptions(retain_on_delete=True))
    """
    stack.up(program(namespace, text), quiet=False)
    plain, gone, recreated, stuck = (
        config_map(namespace, n) for n in ("plain", "gone", "recreated", "stuck")
    )
    for ref in (gone, recreated):
        cluster.delete(ref, uid=uid(cluster, ref))
    theirs = plant(cluster, recreated)
    plant(cluster, stuck, finalizers=["example.com/hold"])

    run = stack.destroy(fails=True)
    assert f"{stuck} is not gone after 2s: held by the finalizer example.com/hold" in run.text
    assert stack.resource("stuck")["outputs"]["uid"] == uid(cluster, stuck)
    assert cluster.get(stuck)["metadata"]["finalizers"] == ["example.com/hold"]

    cluster.patch(stuck, {"metadata": {"finalizers": None}})
    eventually(lambda: cluster.get(stuck) is None)
    stack.destroy()
    assert (cluster.get(plain), uid(cluster, recreated)) == (None, theirs)
    assert cluster.get(config_map(namespace, "retained"))["data"] == {"a": "1"}


def test_replacements_are_previewed_and_delete_first_when_the_name_stays(stack, cluster, namespace):
    def version(number):
        return program(
            namespace,
            f"""
            web = deployment("listed", app="v{number}")
            config_map("bystander", {{"of": web.name}})
            config_map("renamed", name="name-{number}")
            quota = {{"hard": {{"pods": "1"}}, "scopes": [["Terminating"], ["NotTerminating"]][{number}]}}
            unknown = {{"annotations": {{"of": web.uid}}}}
            thing("v1", "ResourceQuota", "found-by-dry-run", {{"spec": quota}}, meta=unknown)
            """,
        )

    refs = [deployment(namespace, "listed"), Ref("v1", "ResourceQuota", "found-by-dry-run", namespace)]
    stack.up(version(0), quiet=False)
    before = [uid(cluster, ref) for ref in refs]

    # What the server would refuse anyway must not cost the old object.
    invalid = version(1).replace('app="v1"', 'app="v1", spec={"replicas": -1}')
    assert "spec.replicas" in stack.up(invalid, fails=True, args=["--target", "**::listed"]).text
    assert uid(cluster, refs[0]) == before[0]

    preview = stack.preview(version(1))
    assert preview.changes == dict.fromkeys(["listed", "renamed", "found-by-dry-run"], "replace")
    assert "will be deleted and then created again, since spec.selector changed" in preview.text
    run = stack.up()
    assert (
        run.ops("listed")
        == run.ops("found-by-dry-run")
        == ["delete-replaced", "replace", "create-replacement"]
    )
    assert run.ops("renamed") == ["create-replacement", "replace", "delete-replaced"]
    assert not {uid(cluster, ref) for ref in refs} & set(before)
    assert [bool(cluster.get(config_map(namespace, f"name-{n}"))) for n in (0, 1)] == [False, True]


def test_a_rename_that_is_reverted_after_a_failed_run_keeps_the_object(stack, cluster, namespace):
    ref, original = config_map(namespace, "data"), program(namespace, 'config_map("data")')
    stack.up(original, quiet=False)
    before = uid(cluster, ref)
    renamed = f'new = config_map("new", name="data"); deployment("bad", annotations={{{FAIL!r}: new.name}})'
    stack.up(program(namespace, renamed), fails=True)

    # What an earlier run left unfinished does not fail one that skips it.
    stack.up(args=["--target", "**::new"], quiet=False)
    assert stack.up(original).changes == {"new": "delete", "bad": "delete"}
    assert uid(cluster, ref) == before
    stack.destroy()
    assert cluster.get(ref) is None


def test_a_crd_or_a_namespace_never_takes_the_programs_objects_for_good(stack, cluster, namespace):
    group, home = f"{unique()}.example.com", unique()

    def version(scope, defined=True):
        definition = crd(group)
        definition["spec"]["scope"] = scope
        text = f"""
            if {defined}:
                kp.Object("crd", manifest={definition!r})
            home = {{"apiVersion": "v1", "kind": "Namespace", "metadata": {{"labels": {{"a": "{scope}"}}}}}}
            kp.Object("{home}", manifest=home, opts=ResourceOptions(replace_on_changes=["metadata.labels"]))
            config_map("housed", meta={{"namespace": "{home}"}})
            thing("{group}/v1", "Widget", "w", {{"spec": {{"size": 1}}}})
        """
        return program(namespace, text)

    stack.up(version("Cluster"), quiet=False)
    run = stack.up(version("Namespaced"))
    assert "That deletes every object of its kind" in run.text
    assert f"Namespace {home} will be deleted and then created again, since replace_on_changes" in run.text
    assert cluster.get(config_map(home, "housed"))

    widget = Ref(f"{group}/v1", "Widget", "w", namespace)
    run = stack.up(version("Namespaced", defined=False), fails=True)
    assert f"that would delete {widget}, which the program still declares" in run.text
    assert cluster.get(widget)["spec"] == {"size": 1}
