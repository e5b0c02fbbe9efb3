"""Fixtures for testing Pulumi programs on a sandbox. pytest finds them once the package is installed."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from kubeplatform.sandbox.access import Access


@pytest.fixture(scope="session")
def kubeplatform_sandbox_options() -> dict[str, Any]:
    """Override this to choose `crds=[...]` or `controllers=False`."""
    return {}


@pytest.fixture(scope="session")
def kubeplatform_sandbox(kubeplatform_sandbox_options: dict[str, Any]) -> Iterator["Access"]:
    """A running sandbox: its `env` aims Pulumi at it, and its `client` reads the cluster."""
    from kubeplatform.sandbox.runtime import Sandbox

    with Sandbox(**kubeplatform_sandbox_options) as sandbox:
        yield sandbox.access
