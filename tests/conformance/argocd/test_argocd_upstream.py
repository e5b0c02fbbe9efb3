"""The models against upstream's CRDs, and readiness against Applications from running installations."""

import pytest

from kubeplatform.families.argocd.kinds import APP_PROJECT, APPLICATION
from kubeplatform.families.argocd.models.application import ApplicationStatus
from kubeplatform.files import parse_yaml
from kubeplatform.model.kind import Observation
from tests.argocd.objects import Listing
from tests.harness import upstream, upstream_files
from tests.harness.schemas import crd_schema, fields_beyond, schema_gaps

READINESS = {
    "status-healthy": ("ready", ""),
    "status-healthy-plugin": ("ready", ""),
    "status-degraded": ("waiting", "has yet to compare"),
    "status-missing": ("waiting", "OutOfSync"),
    "status-out-of-sync-never-synced": ("ready", "OutOfSync and Healthy, with automated sync off"),
    "status-progressing-failed-attempt": ("waiting", "will be retried"),
}


def load(path):
    (content,) = parse_yaml(path.read_text(), path.name)
    return content["items"][0] if "items" in content else content


@pytest.mark.parametrize("kind", [APPLICATION, APP_PROJECT], ids=lambda kind: kind.kind)
def test_the_model_has_upstreams_fields_and_no_others(kind):
    schema = crd_schema(load(upstream(f"argocd/crds/v3.5.1/{kind.kind.lower()}-crd.yaml")))
    assert schema_gaps(kind.model, schema) == []
    assert [path for path in fields_beyond(kind.model, schema) if not path.endswith("ksonnet")] == []


@pytest.mark.parametrize("path", upstream_files("argocd/samples/status-*"))
def test_readiness_of_a_real_application(path):
    live = load(path)
    answer = APPLICATION.readiness(Observation(live, live, Listing()))
    state, words = READINESS[path.stem]
    assert answer.state == state
    assert words in answer.message if words else not answer.message
    assert ApplicationStatus.model_validate(APPLICATION.status(live)).sync == live["status"]["sync"]["status"]


def test_a_real_stale_status_is_seen_through_even_without_the_annotation():
    live = load(upstream("argocd/samples/status-degraded.yaml"))
    del live["metadata"]["annotations"]
    live["status"]["health"]["status"] = "Healthy"
    assert "old spec" in APPLICATION.readiness(Observation(live, live, Listing())).message
