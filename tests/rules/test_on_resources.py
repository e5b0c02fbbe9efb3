"""`rules=` on a resource, on a Provider and on the stack, through the real CLI."""

from types import SimpleNamespace

import pytest

from kubeplatform.files import dump_yaml
from kubeplatform.model.ref import Ref
from pulumi_kubeplatform import rules as r
from tests.harness import require_program

PROGRAM = """
import pulumi
import pulumi_kubeplatform as kp
from pulumi_kubeplatform import argocd, rules

cart = argocd.Application(
    "cart",
    metadata={{"namespace": "{ns}"}},
    spec={{
        "project": "default",
        "source": {{"repo_url": "https://git.example.com/cart", "path": "chart", "target_revision": "v{n}"}},
        "destination": {{"server": "https://kubernetes.default.svc", "namespace": "shop"}},
    }},
    wait=False,
    rules=rules.config("image-updater", rebase=[rules.keep(["spec", "source", "helm", "parameters"])]),
)
pulumi.export("touches", cart.rule_touches)

def settings(name, opts=None, **common):
    data = {{"stack": "declared", "provider": "declared", "own": "declared", "release": "{n}"}}
    manifest = {{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {{"namespace": "{ns}"}}, "data": data}}
    kp.Object(name, opts, manifest=manifest, **common)

provider = kp.Provider("ruled", rules="provider.yml")
settings("under-provider", pulumi.ResourceOptions(provider=provider), rules=rules.config(
    ignore_drift=[rules.field(["data", "own"])]))
settings("excluded", rules=[rules.config(
    exclude=[rules.field(["data", "own"])], ignore_drift=[rules.field(["data", "provider"])])])
settings("overlaid", rules=rules.config(rebase=[rules.overlay('''#@ load("@ytt:overlay", "overlay")
#@ load("@ytt:data", "data")
#@overlay/match by=overlay.all
---
data:
  own: #@ data.values.existing.data.own
  provider: #@ data.values.existing.data.provider
''')]))
kp.Object("masked", rules=rules.config(mask=[rules.field(["data"])]), manifest={{
    "apiVersion": "v1", "kind": "ConfigMap", "metadata": {{"namespace": "{ns}"}},
    "data": {{"a": "planted-{n}"}}}})
"""
PARAMETERS = [{"name": "image.tag", "value": "1.4.2", "forceString": True}]
EDITED = ("under-provider", "excluded", "overlaid")


def keeping(key):
    return dump_yaml(r.config(rebase=[r.keep(["data", key])]))


@pytest.fixture(scope="module")
def story(new_stack, cluster, module_namespace):
    require_program("ytt")
    cart = Ref("argoproj.io/v1alpha1", "Application", "cart", module_namespace)
    refs = {name: Ref("v1", "ConfigMap", name, module_namespace) for name in EDITED}
    stack = new_stack(PROGRAM.format(ns=module_namespace, n=1), config={"kubeplatform:rules": "rules/"})
    stack.write(files={"rules/stack.yml": keeping("stack"), "provider.yml": keeping("provider")})
    stack.up(quiet=False)
    story = SimpleNamespace(stack=stack, created=cluster.get(refs["excluded"])["data"])

    cluster.patch(
        cart, {"spec": {"source": {"helm": {"parameters": PARAMETERS}}}}, manager="argocd-image-updater"
    )
    for ref in refs.values():
        cluster.patch(ref, {"data": dict.fromkeys(("stack", "provider", "own"), "theirs")}, manager="someone")
    story.drift = stack.preview(args=["--refresh"])
    stack.up(PROGRAM.format(ns=module_namespace, n=2))
    story.cart = cluster.get(cart)
    story.data = {name: cluster.get(ref)["data"] for name, ref in refs.items()}
    return story


def test_what_rules_leave_to_others_causes_no_diff(story):
    assert story.drift.changes == {}
    assert "drifted" not in story.drift.text
    assert "does not declare" not in story.drift.text


def test_image_updaters_parameters_survive_an_unrelated_update(story):
    source = story.cart["spec"]["source"]
    assert (source["targetRevision"], source["helm"]) == ("v2", {"parameters": PARAMETERS})


def test_a_user_can_ask_which_rule_touched_which_field(story):
    assert story.stack.outputs()["touches"] == [
        "spec.source.helm.parameters: kept by image-updater: rebaseRules[0]"
    ]


def test_the_rules_of_the_stack_the_provider_and_the_resource_add_up(story):
    assert story.data["under-provider"] == {
        "stack": "theirs",
        "provider": "theirs",
        "own": "declared",
        "release": "2",
    }


def test_an_excluded_field_is_never_sent_and_an_ignored_one_is_sent_again(story):
    assert "own" not in story.created
    assert story.data["excluded"] == {
        "stack": "theirs",
        "provider": "declared",
        "own": "theirs",
        "release": "2",
    }


def test_an_overlay_runs_on_update(story):
    assert story.data["overlaid"] == {
        "stack": "theirs",
        "provider": "theirs",
        "own": "theirs",
        "release": "2",
    }


def test_a_masked_value_is_neither_shown_nor_stored_in_the_clear(story):
    assert "planted" not in story.stack.state_text + "".join(run.output for run in story.stack.runs)


def test_a_wait_rule_decides_and_a_missing_ytt_fails_the_preview(stack, namespace, tmp_path):
    program = f"""
    import os
    import pulumi_kubeplatform as kp
    from pulumi_kubeplatform import rules

    os.environ["PATH"] = os.environ.get("PATH_FOR_YTT", os.environ["PATH"])
    script = 'def is_done(resource):\\nreturn {{"done": True, "message": "no " + resource.kind}}\\nend'
    manifest = {{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {{"namespace": "{namespace}"}}}}
    kp.Object("judged", manifest=manifest, rules=rules.config(wait=[rules.wait_function(script)]))
    """
    require_program("ytt")
    assert (
        "ytt, which is not on PATH" in stack.preview(program, fails=True, env={"PATH_FOR_YTT": tmp_path}).text
    )
    assert "judged failed: no ConfigMap" in stack.up(fails=True).text
