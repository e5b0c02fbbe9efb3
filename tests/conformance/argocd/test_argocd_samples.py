"""Upstream's sample manifests, through `pulumi up` against upstream's CRDs."""

import json

import pytest

from kubeplatform.files import parse_yaml
from kubeplatform.model.ref import Ref
from tests.argocd.objects import report, text_of
from tests.harness import create_namespace, upstream, upstream_files

REFUSED = {
    # A catalogue of fields, which sets helm, kustomize, directory and plugin at once.
    "app-every-field-v1.8.7": "argocd-source-shape",
    # These have a placeholder where the base64 of a certificate belongs.
    "cluster-aws": "argocd-bad-pem",
    "cluster-bearer-token": "argocd-bad-pem",
    "cluster-exec-provider": "argocd-bad-pem",
    "cluster-project-scoped": "argocd-bad-pem",
}
PROGRAM = """
    import json
    from pathlib import Path

    import pulumi_kubeplatform as kp
    from pulumi_kubeplatform import argocd

    for name, sample, waive in json.loads(Path("samples.json").read_text()):
        if sample["kind"] == "Secret":
            kp.Object(name, manifest=sample, waive=waive)
        else:
            typed = getattr(argocd, sample["kind"])
            typed(name, metadata=sample["metadata"], spec=sample["spec"], wait=False, waive=waive)
"""


def objects_in(path):
    """Each sample gets a namespace, since several share a name."""
    documents = parse_yaml(path.read_text(), path.name)
    for document in documents[0].get("items", documents):
        metadata = {key: value for key, value in document["metadata"].items() if key in ("name", "labels")}
        body = {key: value for key, value in document.items() if key in ("spec", "stringData", "type")}
        yield {
            "apiVersion": document.get("apiVersion", "argoproj.io/v1alpha1"),
            "kind": document.get("kind", "Application"),
            "metadata": {**metadata, "namespace": path.stem.replace(".", "-")},
            **body,
        }


@pytest.fixture(scope="module")
def deployed(new_sandbox, new_stack):
    sandbox = new_sandbox(crds=sorted(upstream("argocd/crds/v3.5.1").iterdir()), controllers=False)
    # The samples are unrelated, so one's project must not be taken for another's.
    unrelated = [
        "argocd-source-not-permitted",
        "argocd-destination-not-permitted",
        "argocd-namespace-not-permitted",
    ]
    samples = [
        (f"{path.stem}-{index}", sample, [*unrelated, *filter(None, [REFUSED.get(path.stem)])])
        for path in sorted(upstream("argocd/samples").iterdir())
        for index, sample in enumerate(objects_in(path))
    ]
    for namespace in {sample["metadata"]["namespace"] for _, sample, _ in samples}:
        create_namespace(sandbox.access.client, namespace)
    stack = new_stack(sandbox=sandbox)
    stack.write(files={"samples.json": json.dumps(samples)})
    stack.up(PROGRAM)
    stack.abandon()
    return sandbox.access.client


@pytest.mark.parametrize("path", upstream_files("argocd/samples/*"))
def test_a_sample_is_refused_only_for_its_listed_reason(path):
    errors = {finding.rule for finding in report(*objects_in(path)).findings if finding.severity == "error"}
    assert errors == ({REFUSED[path.stem]} if path.stem in REFUSED else set())


@pytest.mark.parametrize("path", upstream_files("argocd/samples/*"))
def test_a_sample_reads_back_the_same(deployed, path):
    for sample in objects_in(path):
        live = deployed.get(Ref.of(sample))
        if sample["kind"] == "Secret":
            assert text_of(live) == sample["stringData"]
        else:
            assert live["spec"] == sample["spec"]
