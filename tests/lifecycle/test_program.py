"""The program's half of a resource, under Pulumi's mocks: order, laziness and bad arguments."""

import subprocess
import sys
import textwrap

import pytest

from tests.lifecycle.programs import program

HOST = """
import asyncio, sys, pulumi
from pulumi.runtime.stack import wait_for_rpcs

class Mocks(pulumi.runtime.Mocks):
    def new_resource(self, args):
        print("registered", args.name)
        return args.name, {**args.inputs, "uid": "1", "value": "computed"}
    def call(self, args):
        return {}

asyncio.set_event_loop(loop := asyncio.new_event_loop())
pulumi.runtime.set_mocks(Mocks(), preview=False)
pulumi.log.warn = pulumi.log.error = print
try:
    exec(sys.stdin.read())
    loop.run_until_complete(asyncio.wait_for(wait_for_rpcs(), 120))
except pulumi.RunError as error:
    print("refused", error)
"""
FOREIGN = """
def foreign(name, needs=None):
    return pulumi.CustomResource("other:index:Thing", name, {"value": None, "needs": needs})
def namespace(label):
    manifest = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"labels": {"a": label}}}
    return kp.Object(NS, manifest=manifest)
"""


def run(text):
    source = program("shop", FOREIGN, text)
    done = subprocess.run(
        [sys.executable, "-c", HOST], input=source, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def order(output):
    names = [line.split()[1] for line in output.splitlines() if line.startswith("registered")]
    return [name for name in names if name != "kubeplatform"]


def test_a_later_resource_goes_first_even_with_computed_inputs():
    assert order(run('config_map("a"); namespace(foreign("f").value)')) == ["f", "shop", "a"]


def test_providers_that_differ_in_namespace_alone_are_ordered_together():
    team = 'config_map("a", opts=ResourceOptions(provider=kp.Provider("team", namespace=NS)))'
    assert order(run(f'{team}; namespace(foreign("f").value)'))[-2:] == ["shop", "a"]


@pytest.mark.parametrize("form", ["{}", "[{}]", "[later({})]", "later([{}])"])
def test_depends_on_is_kept_in_every_form(form):
    text = f"""
        later = pulumi.Output.from_input
        slow = foreign("slow", asyncio.sleep(0.5))
        config_map("a", opts=ResourceOptions(depends_on={form.format("slow")}))
    """
    assert order(run(text)) == ["slow", "a"]


def test_an_explicit_edge_wins_over_an_implied_one():
    output = run('a = config_map("a"); namespace(a.name)')
    assert order(output) == ["a", "shop"]
    assert "not ordered" not in output


def test_a_cycle_through_another_provider_is_a_warning_and_no_deadlock():
    output = run('a = config_map("a"); namespace(foreign("f", a.uid).value)')
    assert order(output) == ["a", "f", "shop"]
    assert 'Object "a" names Object "shop", but is not ordered after it' in output


def test_a_value_that_arrives_late_is_checked_before_its_resource_is_registered():
    output = run('project("p"); application("a", "p", namespace=config_map("c").uid)')
    assert "does not permit namespace 1" in output
    assert "a" not in order(output)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('config_map("a", opts=ResourceOptions(import_="x"))', "Use adopt=True"),
        ('config_map("a", spec={})', "there is no keyword spec; there are manifest, wait, adopt,"),
        ('config_map("a", adopts=True)', 'there is no keyword adopts; did you mean "adopt"?'),
        ('kp.argocd.Cluster("a", server="x", sever="y")', 'did you mean "server"?'),
        ('kp.Provider("p", kubeconfig="")', 'Provider "p": kubeconfig is empty'),
        ('kp.Provider("p", context=foreign("f").needs)', 'Provider "p": context is empty'),
        ('config_map("a", wait="no")', "wait must be True or False"),
        ('config_map("a", name=pulumi.Output.secret("b"))', "metadata.name is a secret"),
        ('config_map("a", waive=["unknown-feild"])', 'did you mean "unknown-field"?'),
        ('config_map("a", opts=ResourceOptions(custom_timeouts=CustomTimeouts("5 min")))', "is no duration"),
        ('kp.Object("a", manifest="kind: Pod")', "manifest must be a mapping"),
        ('config_map("a", pulumi.Output.secret({"t0ken-as-key": 1}))', 'data["[secret]"]: expected a string'),
        ('kp.Object("a", manifest={})', "apiVersion: this field is required"),
        ('loop_ = {}; loop_["x"] = loop_; config_map("a", loop_)', "or holds itself"),
    ],
)
def test_bad_arguments_get_a_message(text, message):
    assert message in run(text)


@pytest.mark.parametrize(
    ("ending", "shown"),
    [
        ("1 / 0", "line 2, in half"),
        ("raise pulumi.RunError('oops')", "oops"),
        ("sys.exit('bye')", "midway: bye"),
    ],
)
def test_half_a_program_is_not_deployed(ending, shown):
    text = f"""
        exec("def half():\\n    config_map('early'); {ending}")
        pulumi.runtime.settings.set_root_resource(None)
        loop.run_until_complete(pulumi.runtime.run_in_stack(half))
    """
    output = run(text)
    assert shown in output
    assert order(output) == []


@pytest.mark.parametrize("family", ["argocd", "coco", "crossplane", "vcluster"])
def test_importing_one_family_loads_no_other_and_nothing_heavy(family):
    script = f"""
        import sys, pulumi_kubeplatform.{family}
        print(*sys.modules)
    """
    loaded = subprocess.check_output([sys.executable, "-c", textwrap.dedent(script)], text=True).split()
    families = {name.split(".")[2] for name in loaded if name.startswith("kubeplatform.families.")}
    assert families - {"core"} == {family}
    heavy = {"boto3", "pulumi_kubernetes", "kubernetes", "cryptography", "lupa", "re2", "rattler"}
    assert heavy.intersection(loaded) == set()
