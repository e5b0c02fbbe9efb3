"""`examples/bundle`, through the real CLI."""

from types import SimpleNamespace

import pytest

from kubeplatform.model.ref import Ref
from tests.harness import EXAMPLES

RUNNER = Ref("apps/v1", "Deployment", "runner", "reports")
REVENUE = Ref("reports.example.com/v1", "Report", "revenue", "reports")


@pytest.fixture(scope="module")
def story(new_stack, cluster):
    stack = new_stack(EXAMPLES / "bundle")
    story = SimpleNamespace(first_preview=stack.preview())
    stack.up(quiet=False)
    story.first = stack.outputs()

    cluster.patch(RUNNER, {"spec": {"replicas": 3}}, manager="autoscaler")
    cluster.patch(REVENUE, {"spec": {"paused": True}}, manager="on-call")
    stack.assert_quiet()
    settings = (stack.directory / "k8s/settings.yaml").read_text()
    stack.write(files={"k8s/settings.yaml": settings.replace("EUR", "CHF")})
    story.preview = stack.preview()
    stack.up()
    story.runner, story.revenue = cluster.get(RUNNER), cluster.get(REVENUE)
    story.settings = cluster.list(
        "v1", "ConfigMap", "reports", labels=dict([story.first["selector"].split("=")])
    )
    stack.destroy()
    return story


def test_the_first_preview_lists_each_object(story):
    assert 'Bundle "reports": 6 to create' in story.first_preview.text
    assert "+ ConfigMap reports/settings-ver-1" in story.first_preview.text
    assert "Report reports/revenue" in story.first["members"]


def test_a_change_is_previewed_field_by_field_with_its_consequences(story):
    text = story.preview.text
    assert '~ CURRENCY : "EUR" => "CHF"' in text
    assert "1 to create, 3 to update" in text
    assert '~ Report reports/revenue ~ spec.settingsRef.name: "settings-ver-1" => "settings-ver-2"' in text
    assert "CustomResourceDefinition" not in text


def test_references_move_to_the_new_version_and_the_old_one_stays(story):
    (container,) = story.runner["spec"]["template"]["spec"]["containers"]
    assert container["envFrom"] == [{"configMapRef": {"name": "settings-ver-2"}}]
    assert story.revenue["spec"]["settingsRef"] == {"name": "settings-ver-2"}
    assert [one["data"]["CURRENCY"] for one in story.settings] == ["EUR", "CHF"]
    assert story.settings[0]["data"]["FISCAL_YEAR_START"] == "2026-04-01"


def test_the_config_keeps_what_others_set_and_adds_its_label(story):
    assert (story.runner["spec"]["replicas"], story.revenue["spec"]["paused"]) == (3, True)
    assert story.runner["spec"]["template"]["metadata"]["labels"]["example.com/team"] == "finance"


def test_destroy_leaves_nothing(story, cluster):
    assert cluster.get(REVENUE) is cluster.get(Ref("v1", "Namespace", "reports")) is None
