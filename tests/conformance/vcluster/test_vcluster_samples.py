"""The vendor's samples, through `pulumi up` and the typed resources, against the upstream schemas."""

import json

import pytest

from kubeplatform.checks import run_checks
from kubeplatform.files import parse_documents
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.ref import Ref
from tests.harness import create_namespace, eventually, upstream, upstream_files
from tests.vcluster.manifests import make, subject

REFUSED = {"app-parameters.yaml": "its name holds a placeholder in braces, which no name may"}

PROGRAM = """
    import json
    from pathlib import Path

    from pulumi_kubeplatform import vcluster

    for index, sample in enumerate(json.loads(Path("samples.json").read_text())):
        resource = getattr(vcluster, sample["kind"])
        resource(f"sample-{index}", metadata=sample["metadata"], spec=sample["spec"], wait=False)
"""


def manifests(path, *, filled_in=True):
    text = path.read_text()
    if filled_in and path.name in REFUSED:
        text = text.replace("{REPLACE_VCLUSTER_NAME}", "demo")
    return [document.manifest for document in parse_documents(text, path.name)]


@pytest.fixture(scope="module")
def platform(new_sandbox):
    return new_sandbox(crds=[upstream("vcluster/schemas/v4.11.2.json")], controllers=False)


@pytest.fixture(scope="module")
def deployed(platform, new_stack):
    samples = [
        each for path in sorted(upstream("vcluster/samples").glob("*.yaml")) for each in manifests(path)
    ]
    for namespace in {Ref.of(sample).namespace for sample in samples} - {""}:
        create_namespace(platform.access.client, namespace)
    stack = new_stack(PROGRAM, sandbox=platform)
    stack.write(files={"samples.json": json.dumps(samples)})
    stack.up()
    stack.abandon()
    return platform.access.client


@pytest.mark.parametrize("path", upstream_files("vcluster/samples/*.yaml"))
def test_a_sample_reads_back_the_same(path, deployed):
    for sample in manifests(path):
        # A null in a typed field says the same as leaving it out.
        spec = {name: value for name, value in sample["spec"].items() if value is not None}
        assert deployed.get(Ref.of(sample))["spec"] == spec


@pytest.mark.parametrize("name", REFUSED)
def test_a_sample_is_rightly_refused(name):
    (sample,) = manifests(upstream(f"vcluster/samples/{name}"), filled_in=False)
    errors = [finding for finding in run_checks([subject(sample)]).findings if finding.severity == "error"]
    assert [finding.path for finding in errors] == ["metadata.name"], REFUSED[name]


def test_the_served_schema_shows_which_fields_a_platform_lacks(deployed):
    project = make(
        "Project",
        allowedNodeTypes=[{"name": "aws.*"}],
        rancher={"enabled": True},
        argoCD={"project": {"roles": [{"rules": [{"kind": "applications", "permission": True}]}]}},
    )

    def unsupported():
        findings = run_checks([subject(project)], Inventory(connect=lambda: deployed)).findings
        return {each.path: each.message for each in findings if each.rule == "vcluster-unsupported-field"}

    assert list(unsupported()) == ["spec.rancher"]

    oldest = json.loads(upstream("vcluster/schemas/v4.5.0.json").read_bytes())["items"]
    crd = next(each for each in oldest if each["metadata"]["name"] == "projects.management.loft.sh")
    newest = deployed.get(Ref.of(crd))["spec"]
    deployed.patch(Ref.of(crd), {"spec": crd["spec"]})
    try:
        eventually(lambda: "spec.rancher" not in unsupported())
        found = unsupported()
    finally:
        deployed.patch(Ref.of(crd), {"spec": newest})
    assert list(found) == ["spec.allowedNodeTypes", "spec.argoCD.project.roles[0].rules[0].kind"]
    assert "too old for this field, which came with v4.10" in found["spec.allowedNodeTypes"]
