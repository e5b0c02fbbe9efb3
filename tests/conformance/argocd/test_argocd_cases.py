from datetime import datetime

import pytest

from tests.argocd.objects import report
from tests.harness import case_rows


def errors(*manifests):
    return [finding for finding in report(*manifests).findings if finding.severity == "error"]


@pytest.mark.parametrize("row", case_rows("argocd/admission.json"))
def test_admission(row):
    found = errors(row["application"], row["project"])
    assert bool(found) != row["permitted"], (row.get("why"), found)
    assert all(finding.rule.endswith("-not-permitted") for finding in found)


@pytest.mark.parametrize("row", case_rows("argocd/project_validation.json"))
def test_project_validation(row):
    found = errors(row["project"])
    assert bool(found) != row["valid"], (row.get("why"), found)


@pytest.mark.parametrize("row", case_rows("argocd/sync_windows.json"))
def test_sync_windows(row):
    application = row["application"]
    automated = {**application, "spec": {**application["spec"], "syncPolicy": {"automated": {}}}}
    result = report(
        automated, row["project"], now=datetime.fromisoformat(row["at"]), options={"sync": row["manual"]}
    )
    closed = [finding for finding in result.findings if finding.rule == "argocd-sync-window-closed"]
    assert bool(closed) != row["can_sync"], result.findings
