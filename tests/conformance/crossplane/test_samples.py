"""Upstream's samples, declared as typed resources against upstream's own CRDs."""

import json

import pytest

from kubeplatform.families.crossplane.kinds import KINDS
from kubeplatform.files import read_documents
from kubeplatform.model.errors import Invalid
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import dig, leaves
from tests.harness import upstream, upstream_files
from tests.harness.schemas import crd_schema, fields_beyond, schema_gaps

PROGRAM = """
import json
from pathlib import Path

import pulumi_kubeplatform as kp
from pulumi_kubeplatform import crossplane

for name, sample in json.loads(Path("samples.json").read_text()).items():
    api_version, kind = sample["apiVersion"], sample["kind"]
    body = {"metadata": sample["metadata"], "spec": sample.get("spec")}
    if kind == "ConfigMap":
        kp.Object(name, manifest=sample)
    elif kind == "CompositeResourceDefinition":
        crossplane.CompositeResourceDefinition(name, api_version=api_version, **body)
    elif api_version.partition("/")[0].endswith("crossplane.io"):
        getattr(crossplane, kind)(name, **body)
    else:
        crossplane.Composite(name, api_version=api_version, kind=kind, **body)
"""

REFUSED_BY = {
    "invalid-composition-duplicate-steps": "pipeline-duplicate-name",
    "invalid-composition-missing-secretref": "pipeline-credentials",
}


def load(path):
    text = json.dumps(read_documents([str(path)])[0].manifest)
    # Upstream gives this XRD the name of another sample.
    return json.loads(
        text.replace("nop.example.org", "scale.example.org") if path.stem == "scale-xrd" else text
    )


def samples(valid):
    paths = sorted(upstream("crossplane/samples").glob("*.yaml"))
    return {path.stem: load(path) for path in paths if path.stem.startswith("invalid-") != valid}


@pytest.fixture(scope="module")
def upstream_sandbox(new_sandbox):
    return new_sandbox(crds=[upstream("crossplane/crds")])


@pytest.fixture(scope="module")
def deployed(upstream_sandbox, new_stack):
    stack = new_stack(PROGRAM, sandbox=upstream_sandbox)
    stack.write(files={"samples.json": json.dumps(samples(valid=True))})
    stack.up()
    stack.abandon()
    return upstream_sandbox.access.client


@pytest.fixture(scope="module")
def refusal(upstream_sandbox, new_stack):
    stack = new_stack(PROGRAM, sandbox=upstream_sandbox)
    stack.write(files={"samples.json": json.dumps(samples(valid=False))})
    return stack.preview(fails=True)


@pytest.mark.parametrize("path", upstream_files("crossplane/samples/[!i]*.yaml"))
def test_a_sample_arrives_unchanged(deployed, path):
    sample = load(path)
    live = deployed.get(Ref.of(sample))
    assert {where: dig(live, *where) for where, _ in leaves(sample)} == dict(leaves(sample))


@pytest.mark.parametrize("path", upstream_files("crossplane/samples/invalid-*.yaml"))
def test_an_invalid_sample_is_refused_by_us_as_by_the_server(upstream_sandbox, refusal, path):
    sample = load(path)
    (error,) = (line for line in refusal.output.splitlines() if f"error: {Ref.of(sample)}:" in line)
    assert error.rstrip().endswith(f"[{REFUSED_BY[path.stem]}]")
    with pytest.raises(Invalid):
        upstream_sandbox.access.client.apply(sample, dry_run=True)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind.model], ids=lambda kind: kind.name)
def test_a_model_has_upstreams_fields_and_no_others(kind):
    (crd,) = read_documents([str(upstream(f"crossplane/crds/{kind.group}_{kind.plural}.yaml"))])
    schema = crd_schema(crd.manifest, kind.api_version.partition("/")[2])
    # Upstream's schemas take an object with no spec, and require a Composition's pipeline by a CEL rule.
    stricter = {f"{path}: required only in the model" for path in ("spec", "spec.pipeline")}
    assert set(schema_gaps(kind.model, schema)) <= stricter
    assert fields_beyond(kind.model, schema) == []
