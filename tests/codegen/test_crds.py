from typing import Any, Literal

from pydantic import Field

from kubeplatform.codegen.crds import crd_for, schema_of
from kubeplatform.model.base import IntOrString, Model
from kubeplatform.model.kind import Kind
from tests.harness.schemas import crd_schema, fields_beyond, schema_gaps

KEEP = {"x-kubernetes-preserve-unknown-fields": True}


class Part(Model):
    open_ended = True
    parts: "list[Part] | None" = None


class WidgetSpec(Model):
    repo_url: str = Field(alias="repoURL")
    mode: Literal["fast", "safe"] | None = None
    port: IntOrString | None = None
    sizes: dict[str, int] | None = None
    values: dict[str, Any] | None = None
    part: Part | None = None


class Widget(Model):
    spec: WidgetSpec


def widget(version, **more):
    defaults = {"name": "test:Widget", "kind": "Widget", "plural": "widgets", "model": Widget}
    return Kind(api_version=f"example.com/{version}", **defaults | more)


def test_a_model_becomes_a_structural_schema():
    assert schema_of(WidgetSpec) == {
        "type": "object",
        "required": ["repoURL"],
        "properties": {
            "repoURL": {"type": "string"},
            "mode": {"type": "string", "enum": ["fast", "safe"]},
            "port": {"x-kubernetes-int-or-string": True},
            "sizes": {"type": "object", "additionalProperties": {"type": "integer"}},
            "values": {"type": "object", **KEEP},
            "part": {
                "type": "object",
                "properties": {"parts": {"type": "array", "items": {"type": "object", **KEEP}}},
                **KEEP,
            },
        },
    }


def test_the_versions_of_a_kind_share_one_crd():
    built_in = widget("v1", kind="Secret", custom=False)
    [crd] = crd_for([widget("v2", namespaced=False), widget("v1", status_subresource=False), built_in])
    assert (crd["metadata"]["name"], crd["spec"]["scope"]) == ("widgets.example.com", "Cluster")
    assert [(each["name"], each["storage"], each["subresources"]) for each in crd["spec"]["versions"]] == [
        ("v2", True, {"status": {}}),
        ("v1", False, {}),
    ]
    assert crd_schema(crd, "v1")["properties"]["status"] == {"type": "object", **KEEP}


def test_the_comparison_with_upstream_finds_each_kind_of_difference():
    upstream = schema_of(Widget)
    spec = upstream["properties"]["spec"]
    spec["required"] = []
    spec["properties"]["mode"]["enum"].append("slow")
    spec["properties"]["sizes"]["additionalProperties"] = {"type": "string"}
    spec["properties"]["colour"] = spec["properties"].pop("port")
    assert schema_gaps(Widget, upstream) == [
        "spec.repoURL: required only in the model",
        "spec.mode: the model refuses ['slow']",
        "spec.sizes{}: integer in the model, string upstream",
        "spec.colour: not in the model",
    ]
    assert fields_beyond(Widget, upstream) == ["spec.port"]
    assert fields_beyond(Widget, upstream, schema_of(Widget)) == []
