"""The engine's rules beyond the conformance cases, through the protocol."""

import json
import subprocess
import sys
from functools import reduce
from itertools import pairwise
from pathlib import Path

import pytest
from google.protobuf import descriptor_pool
from google.protobuf.json_format import MessageToDict, ParseDict

from kubeplatform.render import protocol
from kubeplatform.render.composed import KEY_ANNOTATION, generated_name, placeholder_uid
from kubeplatform.render.messages import RenderRequest, RunFunctionRequest
from kubeplatform.render.objects import RenderError, condition_of
from kubeplatform.render.operation import watch_operation
from kubeplatform.render.sources import MemorySource, find_schema
from tests.crossplane.functions import FunctionServer, dead_address, desiring, scripted
from tests.crossplane.manifests import composition, config_map, manifest, operation, step, xrd

APP = manifest("shop.test/v1", "App", "cart", "shop", spec={}, metadata={"uid": "u1"})
STANDARD = composition("standard", "shop.test", step("fn"))


def render(*responses, kind="composite", version="v1", timeout=60, address=None, **given):
    """The output as proto JSON, and the requests that the function received."""
    if kind == "composite":
        given = {"compositeResource": APP, "composition": STANDARD, **given}
    with FunctionServer(scripted(*responses), version) as server:
        given["functions"] = [{"name": "fn", "address": address or server.address}]
        response, _ = protocol.render(ParseDict({kind: given}, RenderRequest()), timeout)
    return MessageToDict(response)[kind], server.requests


def with_meta(base, **metadata):
    return {**base, "metadata": {**base["metadata"], **metadata}}


def observed(key, **metadata):
    return manifest(
        "v1", "ConfigMap", key, "shop", metadata={"annotations": {KEY_ANNOTATION: key}, **metadata}
    )


def test_our_messages_leave_the_default_pool_to_the_function_sdk():
    with pytest.raises(KeyError):
        descriptor_pool.Default().FindMessageTypeByName(RunFunctionRequest.DESCRIPTOR.full_name)


def test_a_function_that_serves_only_v1beta1_is_called_there():
    output, _ = render(desiring({"a": config_map("a")}), version="v1beta1")
    assert len(output["composedResources"]) == 1


def test_a_dead_address_is_named():
    with (
        dead_address() as address,
        pytest.raises(RenderError, match=f'function "fn" at {address} does not answer'),
    ):
        render(address=address, timeout=0.3)


def test_a_function_that_raises_is_named():
    with pytest.raises(RenderError, match=r'step "compose": function "fn" at .* failed with UNKNOWN'):
        render()


def test_uids_and_names_agree_with_upstreams_examples():
    assert placeholder_uid(manifest("example.crossplane.io/v1", "XR", "example-xr")).startswith(
        "0749c14a-4f6a-5a82"
    )
    assert (
        generated_name("resource", "75e4a668-035f-4ce8-8c45-f4d3ac850155", "database")
        == "resource-38ce86992a27"
    )
    assert generated_name("a" * 70, "uid", "key")[:-12] == "a" * 50 + "-"
    pod = manifest("v1", "Pod", "test-pod", "default", metadata={"uid": "test-uid", "resourceVersion": "123"})
    watch = operation("w", step("fn"), kind="WatchOperation")
    assert watch_operation(watch, pod)["metadata"]["name"] == "w-2ae9bd3"


@pytest.mark.parametrize(
    ("metadata", "type_", "reason"),
    [
        ({"annotations": {"crossplane.io/paused": "true"}}, "Synced", "ReconcilePaused"),
        ({"deletionTimestamp": "2026-01-01T00:00:00Z"}, "Ready", "Deleting"),
    ],
)
def test_a_paused_or_deleted_composite_calls_nothing(metadata, type_, reason):
    output, requests = render(compositeResource=with_meta(APP, **metadata), observedResources=[observed("a")])
    assert condition_of(output["compositeResource"], type_)["reason"] == reason
    assert requests == [] and "deletedResources" not in output


@pytest.mark.parametrize(
    ("keys", "named"), [("a", "a"), ("ba", "a, b"), ("cab", "a, b, and c"), ("edcba", "a, b, c, and 2 more")]
)
def test_unready_resources_are_named(keys, named):
    output, _ = render({"desired": {"resources": {key: {"resource": config_map()} for key in keys}}})
    assert condition_of(output["compositeResource"], "Ready")["message"] == f"Unready resources: {named}"


def test_connection_details_reach_the_function():
    writer = {**observed("db"), "spec": {"writeConnectionSecretToRef": {"name": "login"}}}
    login = manifest("v1", "Secret", "login", "shop", data={"user": "YXBw"})
    _, (request,) = render({}, observedResources=[writer], credentials=[login])
    assert request["observed"]["resources"]["db"]["connectionDetails"] == {"user": "YXBw"}


def test_a_legacy_composite_is_given_a_connection_secret():
    writing = {**STANDARD, "spec": {**STANDARD["spec"], "writeConnectionSecretsToNamespace": "vault"}}
    _, (request,) = render({}, composition=writing, compositeResourceDefinition=xrd("shop.test", api="v1"))
    spec = request["observed"]["composite"]["resource"]["spec"]
    assert spec["writeConnectionSecretToRef"] == {"name": "u1", "namespace": "vault"}


def test_extra_resources_are_answered_in_their_own_field_and_then_dropped():
    asking = {"requirements": {"extraResources": {"all": {"apiVersion": "v1", "kind": "ConfigMap"}}}}
    _, requests = render(asking, {}, {}, requiredResources=[config_map("b"), config_map("a")])
    items = requests[1]["extraResources"]["all"]["items"]
    assert [item["resource"]["metadata"]["name"] for item in items] == ["a", "b"]
    assert ["extraResources" in request for request in requests] == [False, True, False]


def test_asking_for_what_was_bootstrapped_needs_no_second_call():
    type_ = {"apiVersion": "v1", "kind": "ConfigMap"}
    needing = step("fn", requirements={"requiredResources": [{"requirementName": "x", "name": "a", **type_}]})
    asking = {"requirements": {"resources": {"x": {"matchName": "a", **type_}}}}
    output, requests = render(asking, composition=composition("c", "shop.test", needing))
    assert (len(requests), len(output["requiredResources"])) == (1, 2)


def credentials(name):
    return [{"name": "api", "source": "Secret", "secretRef": {"name": name, "namespace": "shop"}}]


@pytest.mark.parametrize(
    ("given", "response", "said"),
    [
        ({"composition": composition("c", "other.test", step("fn"))}, {}, "not compatible"),
        ({"composition": composition("c", "shop.test", step("absent"))}, {}, 'unknown function "absent"'),
        (
            {"composition": composition("c", "shop.test", step("fn", credentials=credentials("x")))},
            {},
            "not found",
        ),
        ({"composition": {"spec": {"pipeline": {"step": "one"}}}}, {}, "spec.pipeline must be a list"),
        ({"compositeResourceDefinition": xrd("shop.test", "Other")}, {}, "does not match the input XR"),
        ({"compositeResource": with_meta(APP, labels={"v": 1})}, {}, "labels.v must be a string; put it in"),
        ({"compositeResource": {}}, {}, "needs an apiVersion"),
        ({"observedResources": [manifest("v1", "ConfigMap", "a", "shop")]}, {}, "without required"),
        ({"observedResources": [observed("a", namespace="other")]}, {}, "not in the same namespace"),
        ({}, desiring({"a": config_map("a:b")}), "invalid name"),
        ({}, desiring({"a": {"metadata": "a"}}), "metadata must be a mapping"),
        (
            {},
            desiring({"a": observed("a", ownerReferences=[{"uid": "u2", "controller": True}])}),
            "already controlled",
        ),
    ],
)
def test_errors_name_their_cause(given, response, said):
    with pytest.raises(RenderError, match=said):
        render(response, **given)


def test_an_object_that_is_too_deep_for_protobuf_is_refused(tmp_path):
    # In a process of its own, since importing pulumi lifts protobuf's limit.
    deep = reduce(lambda inner, _: {"a": inner}, range(40), {})
    for name, document in {"xr": {**APP, "spec": deep}, "composition": STANDARD}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(document))
    command = [Path(sys.executable).with_name("kubeplatform"), "render", "xr.json", "composition.json"]
    done = subprocess.run(
        [*command, "--function=fn=127.0.0.1:1"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "nested more than 30 levels" in done.stderr


def test_rbac_names_may_hold_colons():
    output, _ = render(desiring({"a": manifest("rbac.authorization.k8s.io/v1", "Role", "team:read")}))
    assert output["composedResources"][0]["metadata"]["name"] == "team:read"


def test_a_finished_operation_gives_no_output_and_an_exhausted_one_fails():
    once = operation("once", step("fn"), retryLimit=2)
    finished = {**once, "status": {"conditions": [{"type": "Succeeded", "status": "False"}]}}
    assert render(kind="operation", operation=finished) == ({}, [])
    output, requests = render(kind="operation", operation={**once, "status": {"failures": 2}})
    assert condition_of(output["operation"], "Succeeded")["message"] == "failure limit of 2 reached"
    assert requests == []


def document(**schemas):
    schemas["Root"]["x-kubernetes-group-version-kind"] = [{"group": "", "version": "v1", "kind": "Root"}]
    return MemorySource(documents=[{"components": {"schemas": schemas}}])


def refers_to(name):
    return {"allOf": [{"$ref": f"#/components/schemas/{name}"}]}


def test_a_recursive_schema_ends_in_a_plain_object():
    schema = find_schema(document(Root={"properties": {"self": refers_to("Root")}}), "v1", "Root")
    assert schema["properties"] == {"self": {"type": "object"}}


def test_a_schema_that_explodes_is_refused():
    names = ["Root", *map(str, range(40))]
    schemas = {a: {"properties": dict.fromkeys("xy", refers_to(b))} for a, b in pairwise(names)}
    with pytest.raises(RenderError, match="expands to more than"):
        find_schema(document(**schemas, **{"39": {"type": "string"}}), "v1", "Root")
