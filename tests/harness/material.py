"""Files and programs from outside the repository. Without them a test skips, which fails it in CI."""

import json
import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"

_SHARED = ROOT.parent / "shared"
_CASES = Path(os.environ.get("KUBEPLATFORM_CASES") or _SHARED / "cases").absolute()
_UPSTREAM = _SHARED / "upstream"


def cases_path(relative):
    """A path under `$KUBEPLATFORM_CASES`, for use inside a test or fixture."""
    return _require(_CASES / relative)


def upstream(relative):
    """A path under the upstream material, for use inside a test or fixture."""
    return _require(_UPSTREAM / relative)


def case_rows(relative, select=lambda content: content["cases"]):
    """Parameters for `parametrize`: one for each row of a JSON file, with the row's `name` as its id.

    `select` gives the list of rows, where that is not the file's `cases`.
    """
    path = _CASES / relative
    if not path.exists():
        return [_absent(path)]
    return [pytest.param(row, id=row["name"]) for row in select(json.loads(path.read_bytes()))]


def upstream_files(pattern):
    """Parameters for `parametrize`: the path of each upstream file that matches a glob."""
    paths = sorted(_UPSTREAM.glob(pattern))
    return [pytest.param(path, id=path.name) for path in paths] or [_absent(_UPSTREAM / pattern)]


def require_program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH; .ci/run installs it")


def _require(path):
    return path if path.exists() else pytest.skip(f"{path} is absent")


def _absent(path):
    return pytest.param(None, id="absent", marks=pytest.mark.skip(reason=f"{path} is absent"))
