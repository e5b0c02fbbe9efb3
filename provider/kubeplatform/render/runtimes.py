"""The annotations with which `crossplane render` finds a function that is already running."""

from collections.abc import Mapping

RUNTIME = "render.crossplane.io/runtime"
TARGET = "render.crossplane.io/runtime-development-target"


def development_address(annotations: Mapping[str, str]) -> str | None:
    """None for a function that is meant to run in Docker."""
    if annotations.get(RUNTIME) != "Development":
        return None
    return annotations.get(TARGET) or "localhost:9443"
