"""Schemas made from pydantic models, and our defaulting and validation, held against a real API server."""

import enum
import random
from contextlib import nullcontext
from typing import Any, Literal

import pytest
from pydantic import BaseModel, Field, SecretStr, create_model

from kubeplatform.families.crossplane.definitions import Definition
from kubeplatform.families.crossplane.openapi import schema_of
from kubeplatform.families.crossplane.structural import schema_faults, unknown_fields, violations
from kubeplatform.model.errors import Invalid, PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.render.objects import condition_of
from tests.crossplane.manifests import manifest, xrd
from tests.harness import eventually, unique


class Tier(enum.Enum):
    GOLD = "gold"
    SILVER = "silver"


class Disk(BaseModel):
    size: int = Field(default=10, gt=0, le=100, multiple_of=5)
    storage_class: str | None = Field(default=None, alias="storageClass", pattern="^[a-z]+$")


class Database(BaseModel):
    engine: Literal["postgres"]
    owner: str | None
    tier: Tier = Tier.SILVER
    port: int | str = 5432
    ratio: float = Field(default=0.5, lt=1)
    disk: Disk = Disk()
    extra_disks: list[Disk] = Field(default=[], max_length=1)
    named: dict[str, Disk] | None = None
    tags: set[str] | None = None
    tuning: dict[str, Any] | None = None
    anything: Any = None


class Tree(BaseModel):
    children: list["Tree"]


DISKS = [
    {},
    {"size": 15},
    {"size": 0},
    {"size": 7},
    {"size": None},
    {"storageClass": "fast"},
    {"storageClass": "A"},
]
VALUES = {
    "engine": ["mysql", 1],
    "owner": ["me", True],
    "tier": ["gold", "tin"],
    "port": [1, "pg", 1.5, True],
    "ratio": [0, 0.9, 1, "1"],
    "disk": [*DISKS, {"sise": 5}, []],
    "extra_disks": [[], [{}, {}], *([disk] for disk in DISKS)],
    "named": [{"a": disk} for disk in DISKS],
    "tags": [["a", "b"], [1]],
    "tuning": [{"a": {"b": [1]}}, "a"],
    "anything": [1, {"a": "b"}],
    "unheard": [1],
}


def test_our_verdicts_and_defaults_are_the_servers(cluster, namespace):
    group = f"{unique('schema')}.test"
    definition = xrd(group, "Database", schema_of(Database), defaultCompositionUpdatePolicy="Manual")
    assert list(schema_faults(schema_of(Database), ())) == []
    created = cluster.apply(definition)
    eventually(lambda: condition_of(cluster.get(Ref.of(definition)), "Established"))
    schema, chance, accepted = Definition(definition).schema("v1"), random.Random(7), 0
    singly = [{name: value} for name, values in VALUES.items() for value in values]
    mixed = [chance.choice(singly) | chance.choice(singly) for _ in range(40)]
    for fields in (*singly, *mixed):
        declared = manifest(f"{group}/v1", "Database", "db", namespace, spec={"engine": "postgres", **fields})
        ours = Definition(definition).with_defaults(declared)
        faults = [*violations(ours, schema), *unknown_fields(declared["spec"], schema["properties"]["spec"])]
        try:
            theirs = cluster.apply(declared, dry_run=True)
        except Invalid as refusal:
            assert faults, (fields, refusal)
        else:
            assert (faults, ours["spec"]) == ([], theirs["spec"]), fields
            accepted += 1
    assert 20 < accepted < len(singly) + len(mixed) - 20
    cluster.delete(Ref.of(created), uid=created["metadata"]["uid"])


def test_a_field_that_may_be_none_is_not_required():
    assert schema_of(Database)["required"] == ["engine"]


@pytest.mark.parametrize(
    ("annotation", "said"),
    [
        (Tree, r"Api.a.children\[\] is recursive"),
        (Disk | int, "Api.a is a union"),
        (tuple[int, str], "tuple"),
    ],
)
def test_what_a_crd_cannot_hold_is_refused(annotation, said):
    with pytest.raises(PlatformError, match=said):
        schema_of(create_model("Api", a=annotation))


NEEDS_SIZE = {
    "type": "object",
    "required": ["size"],
    "properties": {"size": {"type": "integer", "default": 1}},
}


@pytest.mark.parametrize(
    ("field", "refused"),
    [
        ({**NEEDS_SIZE, "default": {"size": 2}}, False),
        ({**NEEDS_SIZE, "default": {}}, True),
        ({**NEEDS_SIZE, "default": {"size": 2, "sise": 2}}, True),
        ({"type": "array", "items": {"type": "string"}, "uniqueItems": True}, True),
        ({"type": "array", "items": {"type": "string"}, "uniqueItems": False}, False),
    ],
)
def test_a_schema_is_refused_as_by_the_server(cluster, field, refused):
    group, root = f"{unique('schema')}.test", {"type": "object", "properties": {"a": field}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}
    spec = {"group": group, "names": {"kind": "A", "plural": "as"}, "scope": "Cluster", "versions": [version]}
    crd = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"as.{group}", spec=spec)
    with pytest.raises(Invalid) if refused else nullcontext():
        cluster.apply(crd, dry_run=True)
    assert bool(list(schema_faults(field, ()))) == refused


def test_a_secrets_default_is_not_put_in_the_schema():
    model = create_model("Api", password=(SecretStr, SecretStr("changeme")))
    assert "default" not in schema_of(model)["properties"]["password"]
