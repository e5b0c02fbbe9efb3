"""The rule engine against what the real kapp did, and against Configs that people have published."""

import pytest

from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.rules import RuleSet, builtin_readiness, config_documents
from kubeplatform.rules.labels import labelled
from kubeplatform.rules.ordering import Change, ChangeGraph
from kubeplatform.rules.versions import resolve_versions
from tests.harness import case_rows, require_program, upstream_files


def rows(name):
    return case_rows(f"kapp/{name}.json", lambda content: content["cases"])


def rules_of(row):
    if row.get("ytt"):
        require_program("ytt")
    return RuleSet.load([row["config"]])


@pytest.mark.parametrize("row", rows("matchers"))
def test_matchers(row):
    rule = {"path": ["kind"], "resourceMatchers": [row["matcher"]]}
    rules = RuleSet.load(config_documents({"diffMaskRules": [rule]}))
    assert bool(rules.masks.matching(row["resource"])) is row["matches"]


@pytest.mark.parametrize("row", rows("rebase"))
def test_rebase(row):
    body, expected = rules_of(row).for_apply(row["new"], row["existing"]).body, row["result"]
    if row.get("live_metadata"):
        # kapp copies the live metadata, but for labels and annotations. Apply keeps it by itself.
        body, expected = (
            {
                **one,
                "metadata": {
                    k: one["metadata"].get(k) for k in ("name", "namespace", "labels", "annotations")
                },
            }
            for one in (body, expected)
        )
    assert as_recorded(body) == as_recorded(expected)


def as_recorded(manifest):
    """The recordings lack metadata maps that were empty."""
    return {**manifest, "metadata": {key: value for key, value in manifest["metadata"].items() if value}}


@pytest.mark.parametrize("row", rows("wait"))
def test_wait(row):
    readiness = rules_of(row).readiness(row["resource"]) or builtin_readiness(row["resource"])
    assert readiness.state == {"done": "ready"}.get(row["outcome"], row["outcome"])


@pytest.mark.parametrize("row", rows("order"))
def test_order(row):
    changes = [Change(row["operation"], manifest) for manifest in row["resources"]]
    if row.get("cycle"):
        with pytest.raises(PlatformError, match="form a cycle"):
            ChangeGraph(rules_of(row), changes)
        return
    graph = ChangeGraph(rules_of(row), changes)
    names = [f"{manifest['kind']}/{manifest['metadata']['name']}" for manifest in row["resources"]]
    edges = [[names[first], name] for then, name in enumerate(names) for first in graph.prerequisites(then)]
    assert sorted(edges) == sorted(row["before"])


@pytest.mark.parametrize("row", rows("versioned"))
def test_versioned(row):
    present = {}
    for step in row["steps"]:
        result = resolve_versions(
            rules_of(row), step["resources"], present, list(present.values()).__contains__
        )
        present = {ref: present[ref] for ref in result.retained} | {
            Ref.of(one): one for one in result.manifests
        }
        assert present == {Ref.of(one): one for one in step["result"]}


@pytest.mark.parametrize("row", rows("labels"))
def test_labels(row):
    result = labelled(
        rules_of(row), row["resource"], row["app_label"], default_scoping=row["default_scoping_rules"]
    )
    assert result == row["result"]


@pytest.mark.parametrize("path", upstream_files("kapp/samples/*.y*ml"))
def test_a_published_config_loads_with_no_worse_than_stray_keys(path):
    documents = config_documents(path)
    assert documents
    assert all("means nothing here" in warning for warning in RuleSet.load(documents).warnings)
