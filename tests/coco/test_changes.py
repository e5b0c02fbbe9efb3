import pytest

from kubeplatform.families.coco.changes import unheeded_changes
from kubeplatform.families.coco.models import InstallConfig
from kubeplatform.families.coco.operator import DEFAULT_SELECTOR
from kubeplatform.model.shapes import fields_of
from kubeplatform.model.values import UNKNOWN, format_path
from tests.coco.runtimes import POOL, runtime

IN_PLACE = {
    "installType",
    "imagePullSecret",
    "osNativeRepo",
    "runtimeImage",
    "guestKernelImage",
    "guestInitrdImage",
    "postUninstall",
}


def changed(old, new):
    return [format_path(path) for path in unheeded_changes(old, new)]


@pytest.mark.parametrize("field", [field.json_name for field in fields_of(InstallConfig)])
def test_every_field_that_the_operator_reads_at_install_needs_a_replacement(field):
    paths = changed(runtime(), runtime(**{field: {"image": "another"}}))
    assert {path.split(".")[2] for path in paths} == {field} - IN_PLACE


@pytest.mark.parametrize(
    ("spec", "paths"),
    [
        ({"ccNodeSelector": {"matchLabels": {**POOL, "zone": ""}}}, ["spec.ccNodeSelector"]),
        ({"ccNodeSelector": None}, ["spec.ccNodeSelector"]),
        ({"ccNodeSelector": {"matchLabels": UNKNOWN}}, ["spec.ccNodeSelector"]),
        ({"ccTolerations": [{"operator": "Exists"}]}, ["spec.ccTolerations"]),
        ({"ccTolerations": [{"key": UNKNOWN}]}, ["spec.ccTolerations"]),
        ({"ccNodeSelector": {"matchLabels": POOL, "matchExpressions": [{"key": "a"}]}}, []),
        ({"runtimeName": "enclave-cc"}, []),
    ],
)
def test_changes_to_the_spec(spec, paths):
    assert changed(runtime(), runtime(spec=spec)) == paths


def test_spelling_out_a_default_reinstalls_nothing():
    terse = runtime(spec={"ccNodeSelector": None}, environmentVariables=[{"name": "A"}], preInstall=None)
    spelt = runtime(
        spec={"ccNodeSelector": {"matchLabels": DEFAULT_SELECTOR}, "ccTolerations": []},
        environmentVariables=[{"name": "A", "value": ""}],
        preInstall={},
        debug=False,
        imagePullPolicy="Always",
    )
    assert changed(terse, spelt) == changed(spelt, terse) == []


def test_zero_seconds_is_not_for_ever():
    brief = runtime(spec={"ccTolerations": [{"key": "a", "tolerationSeconds": 0}]})
    assert changed(runtime(spec={"ccTolerations": [{"key": "a"}]}), brief) == ["spec.ccTolerations"]
