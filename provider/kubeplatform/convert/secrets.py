"""Finds the values that must not be printed, and puts a placeholder in the place of each."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kubeplatform.model.authored import content
from kubeplatform.model.kind import Kind
from kubeplatform.model.values import Manifest, Path, format_path, leaves, replaced

_CREDENTIAL = re.compile(
    r"""
      ://[^\s/@:"']*:(?![$<]|\{\{)[^\s/@"]+@  # A URL's password, unless it is a placeholder.
    | https?://[\w-]{20,}@                     # A token in the place of a user's name.
    | PRIVATE\ KEY(\ BLOCK)?-----
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Hidden:
    value: Any = field(repr=False)
    name: str
    """The field's own name, for the config key."""
    place: str
    """Where in the object the user can find the value."""


def telltale_paths(value: Any) -> list[Path]:
    """Text that holds a URL with credentials, or a private key, is a secret wherever it stands."""
    return [path for path, leaf in leaves(value) if isinstance(leaf, str) and _CREDENTIAL.search(leaf)]


def stray_secret_paths(manifest: Manifest, kind: Kind | None) -> list[Path]:
    """A Secret with a misspelt field or apiVersion is refused later, and must not leak now."""
    if manifest["kind"].lower() != "secret":
        return []
    accounted_for = ("type", "immutable", *(("data", "stringData") if kind else ()))
    return [(key,) for key in content(manifest) if key not in accounted_for]


def hide(value: Any, paths: Iterable[Path], within: str = "") -> Any:
    def placeholder(path: Path, secret: Any) -> Any:
        # One config key for each entry is easier to set than JSON.
        if isinstance(secret, dict) and all(isinstance(item, str) for item in secret.values()):
            return {key: placeholder((*path, key), item) for key, item in secret.items()}
        name = next(part for part in reversed(path) if isinstance(part, str))
        return secret if isinstance(secret, Hidden) else Hidden(secret, name, format_path(path) + within)

    # Outermost first, or a placeholder would end up inside a secret's value.
    for path in sorted(paths, key=len):
        value = replaced(value, path, partial(placeholder, path))
    return value
