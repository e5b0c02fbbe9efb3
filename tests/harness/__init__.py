"""What tests share. The fixtures are in `tests/conftest.py`."""

from tests.harness.cluster import create_namespace, eventually, grant, service_account_kubeconfig, unique
from tests.harness.material import (
    EXAMPLES,
    ROOT,
    case_rows,
    cases_path,
    require_program,
    upstream,
    upstream_files,
)
from tests.harness.run import Run, Step
from tests.harness.stack import Stack

__all__ = [
    "EXAMPLES",
    "ROOT",
    "Run",
    "Stack",
    "Step",
    "case_rows",
    "cases_path",
    "create_namespace",
    "eventually",
    "grant",
    "require_program",
    "service_account_kubeconfig",
    "unique",
    "upstream",
    "upstream_files",
]
