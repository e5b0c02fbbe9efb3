"""The operator's own CRD and samples."""

import json

import pytest

from kubeplatform.checks import run_checks
from kubeplatform.families.coco.kinds import CC_RUNTIME
from kubeplatform.families.coco.operator import config
from kubeplatform.families.coco.recipes import operator_spec
from kubeplatform.files import read_documents
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import Ref
from tests.harness import upstream, upstream_files
from tests.harness.schemas import crd_schema, fields_beyond, schema_gaps

CRD = "coco/crd/confidentialcontainers.org_ccruntimes.yaml"
SAMPLES = "coco/samples/*.yaml"
SAMPLE_OF_TEE = {
    "snp": "ccruntime-default",
    "tdx": "ccruntime-default",
    "dev": "ccruntime-default",
    "se": "ccruntime-s390x",
    "peer-pods": "ccruntime-peer-pods",
    "sgx": "enclave-cc-hw",
}

# The samples are alternatives. They can share a cluster only because no operator runs in this one.
PROGRAM = """
    import json
    from pathlib import Path

    from pulumi_kubeplatform import coco

    for sample in json.loads(Path("samples.json").read_text()):
        name = sample["metadata"]["name"]
        coco.CcRuntime(name, spec=sample["spec"], wait=False, waive=["coco-second-runtime"])
"""


def read(path):
    [document] = read_documents([path])
    return document.manifest


def test_the_model_has_every_spec_field_and_no_other():
    schema = crd_schema(read(upstream(CRD)))
    assert schema_gaps(CC_RUNTIME.model, schema) == []
    assert fields_beyond(CC_RUNTIME.model, schema) == []


@pytest.mark.parametrize("path", upstream_files(SAMPLES))
def test_a_sample_has_no_finding_alone_and_is_refused_beside_another(path):
    sample = read(path)
    assert run_checks([Subject(sample, CC_RUNTIME)]).findings == []
    both = [Subject({**sample, "metadata": {"name": "first"}}, CC_RUNTIME), Subject(sample, CC_RUNTIME)]
    assert [finding.rule for finding in run_checks(both).findings] == ["coco-second-runtime"]


@pytest.fixture(scope="module")
def deployed(new_sandbox, new_stack):
    sandbox = new_sandbox(crds=[upstream(CRD)], controllers=False)
    stack = new_stack(PROGRAM, sandbox=sandbox)
    samples = [read(path) for path in sorted(upstream("coco/samples").glob("*.yaml"))]
    stack.write(files={"samples.json": json.dumps(samples)})
    stack.up()
    stack.abandon()
    return sandbox.access.client


@pytest.mark.parametrize("path", upstream_files(SAMPLES))
def test_a_sample_reads_back_the_same(path, deployed):
    sample = read(path)
    assert deployed.get(Ref.of(sample))["spec"] == sample["spec"]


@pytest.mark.parametrize("tee", SAMPLE_OF_TEE)
def test_a_recipe_fits_the_crd_and_installs_what_the_sample_does(tee, deployed):
    sample = read(upstream(f"coco/samples/{SAMPLE_OF_TEE[tee]}.yaml"))
    spec = operator_spec(tee, node_selector={"tee": tee})
    ours = deployed.apply({**sample, "metadata": {"name": tee}, "spec": spec}, dry_run=True)

    def folders(pod, volumes="volumes", mounts="volumeMounts"):
        on_host = {volume["name"]: volume["hostPath"] for volume in pod[volumes]}
        return {mount["mountPath"]: on_host[mount["name"]] for mount in pod[mounts]}

    def facts(runtime):
        fields = [f"{step}Cmd" for step in ("install", "uninstall", "cleanup")]
        fields += ["payloadImage", "installDoneLabel", "uninstallDoneLabel"]
        hooks = [config(runtime, hook) for hook in ("preInstall", "postUninstall")]
        return (
            runtime["spec"]["runtimeName"],
            [config(runtime, field) for field in fields],
            folders(config(runtime), "installerVolumes", "installerVolumeMounts"),
            [(hook["image"], folders(hook)) for hook in hooks],
        )

    assert facts(ours) == facts(sample)
    assert config(ours, "runtimeClasses", 0) in config(sample, "runtimeClasses")
