"""The models against the schemas of the oldest and the newest platform that we know."""

import json
from functools import cache

import pytest

from kubeplatform.families.vcluster.kinds import KINDS
from kubeplatform.model.base import Since
from kubeplatform.model.shapes import ListOf, fields_of, models_in
from tests.harness import upstream
from tests.harness.schemas import crd_schema, fields_beyond, schema_gaps

OLDEST, NEWEST = "v4.5.0", "v4.11.2"
each_kind = pytest.mark.parametrize("kind", KINDS, ids=[f"{kind.plural}.{kind.group}" for kind in KINDS])


@cache
def crds(version):
    items = json.loads(upstream(f"vcluster/schemas/{version}.json").read_bytes())["items"]
    return {(crd["spec"]["group"], crd["spec"]["names"]["kind"]): crd for crd in items}


def schemas(kind):
    found = {version: crds(version).get((kind.group, kind.kind)) for version in (OLDEST, NEWEST)}
    return {version: crd_schema(crd) for version, crd in found.items() if crd}


def test_every_kind_is_known_with_its_plural_scope_and_subresource():
    assert {
        (kind.group, kind.kind): (kind.plural, kind.namespaced, kind.status_subresource) for kind in KINDS
    } == {
        key: (
            crd["spec"]["names"]["plural"],
            crd["spec"]["scope"] == "Namespaced",
            bool(crd["spec"]["versions"][0].get("subresources")),
        )
        for key, crd in (crds(OLDEST) | crds(NEWEST)).items()
    }


@each_kind
def test_every_field_is_known_and_none_is_invented(kind):
    # A spec with a required field is required itself.
    expected = ["spec: required only in the model"] if kind.kind in ("NodeClaim", "NodeProvider") else []
    for schema in schemas(kind).values():
        assert [gap for gap in schema_gaps(kind.model, schema) if gap not in expected] == []
    assert fields_beyond(kind.model, *schemas(kind).values()) == []


def marked_since(model, prefix=""):
    for field in fields_of(model):
        path = prefix + field.json_name
        if field.marker(Since):
            yield path
        else:
            for inner in models_in(field.shape):
                yield from marked_since(inner, path + ("[]." if isinstance(field.shape, ListOf) else "."))


@each_kind
def test_exactly_the_fields_that_the_oldest_lacks_are_marked(kind):
    lacking = fields_beyond(kind.model, next(iter(schemas(kind).values())))
    outermost = [
        path
        for path in lacking
        if not any(path.startswith((f"{other}.", f"{other}[", f"{other}{{")) for other in lacking)
    ]
    assert sorted(marked_since(kind.model)) == outermost
