"""Every family's samples through `kubeplatform convert` and `pulumi up`, against the upstream CRDs."""

import json
from base64 import b64decode, b64encode

import pytest

from kubeplatform.checks import run_checks
from kubeplatform.checks.schema import respell
from kubeplatform.convert import LiveObjects, convert
from kubeplatform.families import kind_of
from kubeplatform.files import Document, parse_documents, read_documents
from kubeplatform.model.authored import authored, content
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import with_metadata
from kubeplatform.sandbox.certificates import KeyPair
from kubeplatform.sandbox.crds import install_crds
from tests.convert.programs import declarations, secret_config
from tests.harness import create_namespace, eventually, upstream, upstream_files

FAMILIES = ("argocd", "coco", "crossplane", "vcluster")
SAMPLES = [sample for family in FAMILIES for sample in upstream_files(f"{family}/samples/*.yaml")]
CRDS = ("argocd/crds/v3.5.1", "coco/crd", "crossplane/crds", "vcluster/schemas/v4.11.2.json")

REFUSED = {
    "app-every-field-v1.8.7.yaml": "argocd-source-shape",
    "app-parameters.yaml": "invalid-name",
    "invalid-composition-duplicate-steps.yaml": "pipeline-duplicate-name",
    "invalid-composition-missing-secretref.yaml": "pipeline-credentials",
}
# Each of these cannot share a cluster with one that is deployed: a second CcRuntime, or an XRD of one name.
ALTERNATIVES = ("ccruntime-peer-pods", "ccruntime-s390x", "enclave-cc-", "scale-xrd")
DEPLOYED = [each for each in SAMPLES if each.id not in REFUSED and not each.id.startswith(ALTERNATIVES)]
CERTIFICATE = b64encode(KeyPair.authority("sample").certificate.encode()).decode()


def objects_of(path):
    text = path.read_text().replace("<base64 encoded certificate>", CERTIFICATE)
    manifests = [document.manifest for document in parse_documents(text, path.name)]
    if path.parents[1].name != "argocd":
        return manifests
    # Argo CD's samples share names, and their `default` projects would forbid the Applications.
    own = path.stem.replace(".", "-")
    renamed = {"name": own} if manifests[0]["metadata"]["name"] == "default" else {}
    return [with_metadata(manifest, namespace=own, **renamed) for manifest in manifests]


def meaning(manifest):
    """What an object says. A null field is an absent one, and a cluster's config is its JSON."""
    if manifest["kind"] != "Secret":
        kind = kind_of(manifest)
        return respell(kind.model, content(manifest)) if kind and kind.model else content(manifest)
    keys = {key: b64decode(text).decode() for key, text in manifest.get("data", {}).items()}
    keys |= manifest.get("stringData", {})
    return {key: json.loads(text) if key == "config" else text for key, text in keys.items()}


@pytest.mark.parametrize("path", SAMPLES)
def test_a_program_declares_the_same_specs(path):
    documents = read_documents([path])
    declared = declarations(convert(documents))
    for document, (function, _, keywords) in zip(documents, declared, strict=True):
        manifest = document.manifest
        if function == "kp.Object":
            assert content(keywords["manifest"]) == content(manifest)
        elif manifest["kind"] != "Secret":
            assert respell(kind_of(manifest).model, {"spec": keywords["spec"]}) == meaning(manifest)
        else:
            assert keywords.get("url") == meaning(manifest).get("url")


@pytest.mark.parametrize(("name", "rule"), REFUSED.items())
def test_a_sample_that_is_not_deployed_is_rightly_refused(name, rule):
    [path] = upstream(".").glob(f"*/samples/{name}")
    findings = run_checks(convert(read_documents([path])).subjects).findings
    assert rule in {finding.rule for finding in findings if finding.severity == "error"}


@pytest.fixture(scope="module")
def samples():
    upstream(".")
    return [manifest for sample in DEPLOYED for manifest in objects_of(*sample.values)]


@pytest.fixture(scope="module")
def bare(new_sandbox, samples):
    """The upstream CRDs, and what the absent controllers would add: namespaces and composites' CRDs."""
    sandbox = new_sandbox(crds=[upstream(path) for path in CRDS], controllers=False)
    client = sandbox.access.client
    for namespace in {Ref.of(sample).namespace for sample in samples} - {""}:
        create_namespace(client, namespace)
    install_crds(client, [open_crd(sample) for sample in samples if kind_of(sample) is None])
    return sandbox


def open_crd(composite):
    ref = Ref.of(composite)
    plural = f"{ref.kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {"name": ref.api_version.partition("/")[2], "served": True, "storage": True, "schema": schema}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{ref.group}"},
        "spec": {
            "group": ref.group,
            "names": {"kind": ref.kind, "plural": plural},
            "scope": "Namespaced" if ref.namespace else "Cluster",
            "versions": [version],
        },
    }


def deploy(new_stack, sandbox, program, samples):
    stack = new_stack(sandbox=sandbox, config={"kubeplatform:wait": "false", **secret_config(program)})
    stack.write(files={"__main__.py": program.text})
    stack.up()
    stack.abandon()
    return {Ref.of(sample).key: sandbox.access.client.get(Ref.of(sample)) for sample in samples}


@pytest.fixture(scope="module")
def created(new_stack, bare, samples):
    return deploy(new_stack, bare, convert([Document(sample, "sample") for sample in samples]), samples)


@pytest.fixture(scope="module")
def by_hand(bare, samples, created):
    """The same objects, made again without Pulumi."""
    client = bare.access.client
    for live in created.values():
        client.patch(Ref.of(live), {"metadata": {"finalizers": None}})
        client.delete(Ref.of(live), uid=live["metadata"]["uid"])
    eventually(lambda: not any(client.get(Ref.of(live)) for live in created.values()))
    # Some samples were read from a cluster, and name owners that this one lacks.
    bodies = [authored(with_metadata(sample, ownerReferences=None)) for sample in samples]
    return {Ref.of(body).key: client.create(body, manager="kubectl-create") for body in bodies}


@pytest.fixture(scope="module")
def adopted(new_stack, bare, samples, by_hand):
    requests = {f"{ref.kind}.{ref.group}/{ref.name}" for ref in map(Ref.of, samples)}
    documents = LiveObjects(bare.access.client).documents(sorted(requests))
    return deploy(new_stack, bare, convert(documents, adopt=True), samples)


@pytest.mark.parametrize("path", DEPLOYED)
def test_a_converted_file_creates_the_same_specs(path, created, by_hand):
    for sample in objects_of(path):
        key = Ref.of(sample).key
        # The CRD's defaults are in both.
        assert meaning(created[key]) == meaning(by_hand[key])


@pytest.mark.parametrize("path", DEPLOYED)
def test_a_live_object_is_adopted_with_the_same_uid_and_spec(path, by_hand, adopted):
    for sample in objects_of(path):
        before, after = (objects[Ref.of(sample).key] for objects in (by_hand, adopted))
        assert after["metadata"]["uid"] == before["metadata"]["uid"]
        assert meaning(after) == meaning(before)
        assert "pulumi-kubeplatform/stack" in after["metadata"]["annotations"]
