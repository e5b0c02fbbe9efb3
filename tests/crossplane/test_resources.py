"""One program with every resource, taken through its life by the real CLI."""

from types import SimpleNamespace

import pytest

from kubeplatform.model.ref import Ref
from kubeplatform.model.values import dig
from kubeplatform.render.objects import condition_of
from kubeplatform.sandbox.controllers import STALE
from tests.crossplane.functions import FunctionServer, relay
from tests.crossplane.manifests import config_map, function
from tests.harness import unique

TOKEN = "tok-5d1c9e77aa"

PROGRAM = """
from typing import Any

import pulumi
from pydantic import BaseModel, SecretStr

from pulumi_kubeplatform import crossplane

config = pulumi.Config()
id_, namespace = config.require("id"), config.require("namespace")
given = config.require_object("given")


class App(BaseModel):
    size: int = 1
    token: SecretStr | None = None
    fatal: str | None = None
    resources: dict[str, Any] = {}


def pipeline(**resources):
    own = {"apiVersion": "fn.test/v1", "kind": "Input", "resources": resources}
    return [{"step": "compose", "function_ref": {"name": id_}, "input": own}]


def note(name):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": namespace}}


api = crossplane.PlatformApi(
    id_,
    group=f"{id_}.test",
    kind="App",
    schema=App,
    status={"type": "object", "properties": {"url": {"type": "string"}}},
    compositions={"standard": pipeline(), "audited": pipeline(audit=note("audit"))},
    packages={f"{id_}-spare": "registry.example.org/spare:v1"},
)
cart = api.composite(
    "cart",
    pulumi.ResourceOptions(custom_timeouts=pulumi.CustomTimeouts(create="2m", update=given.get("timeout"))),
    metadata={"namespace": namespace, "annotations": given.get("annotations")},
    spec=App(**given["spec"]),
    protect_composed=given.get("protect", False),
)
api.composite("till", metadata={"namespace": namespace}, composition="audited", spec=App(token="TOKEN"))

# Declared after what needs them.
relay = crossplane.Function(f"{id_}-fn", metadata=config.require_object("function"),
                            spec={"package": "registry.example.org/relay:v1"}, address=given.get("address"))
provider = crossplane.Provider(id_, spec={"package": "registry.example.org/provider:v1"})
crossplane.Configuration(id_, spec={"package": "registry.example.org/configuration:v1"})

once = crossplane.Operation(f"{id_}-once", spec={"pipeline": pipeline(ran=note(given.get("run", "first")))})
template = {"spec": {"pipeline": pipeline()}}
cron = crossplane.CronOperation(id_, spec={"schedule": "@daily", "operation_template": template})
crossplane.WatchOperation(id_, spec={"watch": {"api_version": "v1", "kind": "Pod", "namespace": namespace},
                                     "operation_template": template})

pulumi.export("statuses", [each.status.apply(lambda status: status.model_dump(exclude={"current_revision"}))
                           for each in (api.definition, provider, once, cron, cart)])
pulumi.export("url", cart.status_fields["url"])
""".replace("TOKEN", TOKEN)


def respond(request):
    response = relay(request)
    if "desired" in response:
        response["desired"]["composite"] = {"resource": {"status": {"url": "https://app.test"}}}
        if stuck := response["desired"]["resources"].get("stuck"):
            stuck["ready"] = "READY_FALSE"
    return response


@pytest.fixture(scope="module")
def life(new_stack, cluster, module_namespace):
    """Each step's run, and what the cluster held just after it."""
    id_, steps = unique("api"), {}
    cart = Ref(f"{id_}.test/v1alpha1", "App", "cart", module_namespace)
    once = Ref("ops.crossplane.io/v1alpha1", "Operation", f"{id_}-once")
    first = {"resources": {"a": config_map("a", colour="red"), "b": config_map("b")}}
    second = {"resources": {"a": config_map("a", colour="blue"), "c": config_map("c")}}

    with FunctionServer(respond) as server:
        settings = {
            "id": id_,
            "namespace": module_namespace,
            "function": function(id_, server.address)["metadata"],
        }
        stack = new_stack(PROGRAM, config=settings)

        def take(name, verb, given=None, **options):
            stack.configure({"given": given} if given else {})
            server.requests.clear()
            steps[name] = SimpleNamespace(
                run=verb(**options),
                cart=cluster.get(cart),
                once=cluster.get(once),
                maps={
                    Ref.of(each).name: each.get("data")
                    for each in cluster.list("v1", "ConfigMap", module_namespace)
                },
                operation_calls=sum("observed" not in request for request in server.requests),
            )

        take("first preview", stack.preview, {"spec": first})
        take("create", stack.up)
        created = SimpleNamespace(
            outputs=stack.outputs(show_secrets=True), state=stack.state_text, all=stack.resources
        )
        stack.configure({"kubeplatform:functions": {id_: server.address}})
        take("no-op", stack.up, {"spec": first, "address": server.address, "protect": True}, quiet=False)
        take("protected", stack.up, {"spec": second, "protect": True}, fails=True)
        take("fatal", stack.preview, {"spec": {"fatal": "no quota left"}}, fails=True)
        take("change preview", stack.preview, {"spec": second, "run": "second"})
        take("change", stack.up, {"spec": second, "run": "second", "annotations": {STALE: "2"}}, quiet=False)
        stack.assert_quiet()
        stuck = {"resources": {**second["resources"], "stuck": config_map("stuck")}}
        take("stuck", stack.up, {"spec": stuck, "run": "second", "timeout": "8s"}, fails=True)
        take("destroy", stack.destroy)
    return SimpleNamespace(
        id=id_, namespace=module_namespace, steps=steps, created=created, address=server.address
    )


def test_the_first_preview_renders_from_the_program_alone(life):
    text = life.steps["first preview"].run.text
    assert f"App {life.namespace}/cart: Composition {life.id}-standard: 2 to add" in text
    assert f"Composition {life.id}-audited: 1 to add + ConfigMap {life.namespace}/audit (audit)" in text
    assert f"Its run: 1 to add + ConfigMap {life.namespace}/first (ran)" in text


def test_what_was_forecast_is_composed(life):
    assert life.steps["create"].maps.keys() >= {"a", "b", "audit", "first"}


def test_outputs_say_that_everything_came_up(life):
    assert life.created.outputs == {
        "statuses": [
            {"established": True, "offered": False},
            {"installed": True, "healthy": True},
            {"succeeded": True, "failures": 0},
            {"active": True},
            {"ready": True, "synced": True, "composition": f"{life.id}-standard"},
        ],
        "url": "https://app.test",
    }


def test_children_have_stable_names_and_composites_come_after_the_machinery(life):
    by_name = {
        each["urn"].split("$")[-1].removeprefix("pulumi-python:dynamic/crossplane:"): each
        for each in life.created.all
    }
    children = {name for name, each in by_name.items() if "PlatformApi" in each.get("parent", "")}
    assert children == {
        f"CompositeResourceDefinition::{life.id}",
        f"Composition::{life.id}-standard",
        f"Composition::{life.id}-audited",
        f"Function::{life.id}-{life.id}-spare",
        "Composite::cart",
        "Composite::till",
    }
    needed = " ".join(by_name["Composite::cart"]["dependencies"])
    assert all(
        f"crossplane:{kind}::" in needed
        for kind in ("CompositeResourceDefinition", "Composition", "Function", "Provider")
    )
    definition = by_name[f"CompositeResourceDefinition::{life.id}"]
    assert any("crossplane:Provider::" in urn for urn in definition["dependencies"])


def test_no_secret_reaches_state_or_output(life):
    assert TOKEN not in life.created.state and "https://app.test" not in life.created.state
    assert not any(TOKEN in step.run.output for step in life.steps.values())


def test_a_no_op_is_silent_whatever_the_previews_settings_and_runs_no_operation_again(life):
    step = life.steps["no-op"]
    assert {each.op for each in step.run.steps} == {"same"}
    assert step.run.diagnostics("info") + step.run.diagnostics("warning") == []
    assert step.once == life.steps["create"].once and step.operation_calls == 0


def test_protection_refuses_the_update_before_any_write(life):
    step = life.steps["protected"]
    assert f"would delete ConfigMap {life.namespace}/b (b)" in step.run.text
    assert (step.cart["spec"], step.maps) == (life.steps["create"].cart["spec"], life.steps["create"].maps)


def test_a_fatal_result_fails_the_preview(life):
    assert "returned a fatal result: no quota left [render-failed]" in life.steps["fatal"].run.text


def test_a_change_is_previewed_then_made(life):
    assert (
        f"1 to remove, 1 to change, 1 to add - ConfigMap {life.namespace}/b (b) "
        f"~ ConfigMap {life.namespace}/a (a) "
        f'~ data.colour: "red" => "blue" + ConfigMap {life.namespace}/c (c)'
    ) in life.steps["change preview"].run.text
    maps = life.steps["change"].maps
    assert maps["a"] == {"colour": "blue"} and "c" in maps and "b" not in maps


def test_the_wait_outlasts_a_stale_ready(life):
    cart = life.steps["change"].cart
    assert condition_of(cart, "Ready")["observedGeneration"] == cart["metadata"]["generation"]


def test_a_changed_operation_is_replaced_and_so_runs_again(life):
    step = life.steps["change"]
    assert "replace" in step.run.ops(f"{life.id}-once") and "second" in step.maps
    assert dig(step.once, "metadata", "uid") != dig(life.steps["create"].once, "metadata", "uid")


def test_a_failed_wait_names_the_composed_resource(life):
    assert f"held up by ConfigMap {life.namespace}/stuck" in life.steps["stuck"].run.text


def test_destroy_waits_for_the_composed_resources(life):
    step = life.steps["destroy"]
    assert (step.cart, step.once) == (None, None)
    assert not step.maps.keys() & {"a", "c", "stuck", "audit"}
