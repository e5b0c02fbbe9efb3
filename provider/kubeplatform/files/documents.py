"""From text to objects, and back. PyYAML is imported only once there is YAML to handle."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kubeplatform.files.json_reader import read_json
from kubeplatform.files.limits import MAX_BYTES, too_large
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.values import Manifest


@dataclass(frozen=True, slots=True)
class Document:
    manifest: Manifest
    origin: str
    """`k8s/app.yaml:12`, or `k8s/all.yaml:1 items[3]` for an item of a List."""

    @property
    def why_no_object(self) -> str | None:
        """For what often lies among manifests, such as a chart's values: the cause and the next step."""
        if "kind" not in self.manifest:
            return "this has no kind, so it is no Kubernetes object; give it one, or leave the file out"
        if str(self.manifest.get("apiVersion")).startswith("kustomize.config.k8s.io/"):
            return "this is input for Kustomize; pipe in the output of `kubectl kustomize FOLDER`, with -"
        return None


def parse_yaml(text: str, origin: str) -> list[Any]:
    """The value of each document in YAML or JSON text. Empty documents are left out."""
    return [value for _, value in _values(text, origin)]


def parse_documents(text: str, origin: str) -> list[Document]:
    """The objects in YAML or JSON text, with each List replaced by its items."""
    return [found for line, value in _values(text, origin) for found in _objects(value, f"{origin}:{line}")]


def dump_yaml(*documents: Any) -> str:
    """One YAML document for each value, with keys in the order given."""
    from kubeplatform.files.yaml_writer import write_yaml

    return write_yaml(documents)


def _values(text: str, origin: str) -> list[tuple[int, Any]]:
    if len(text) > MAX_BYTES:
        raise too_large(origin)
    values, rest = read_json(text, origin)
    if rest:
        from kubeplatform.files.yaml_reader import read_yaml

        values += read_yaml(rest, origin)
    return [(line, value) for line, value in values if value is not None]


def _objects(value: Any, origin: str) -> Iterator[Document]:
    if not isinstance(value, dict):
        found, advice = "a single value", "check that this file holds manifests"
        if isinstance(value, list):
            found, advice = "a list", "put --- between objects, or put them in the items of a kind: List"
        raise PlatformError(f"{origin}: expected an object with apiVersion and kind, found {found}; {advice}")
    kind = value.get("kind")
    if not (kind == "List" or (isinstance(kind, str) and kind.endswith("List") and "items" in value)):
        yield Document(value, origin)
        return
    items = value.get("items")
    if "items" not in value or not isinstance(items, list | None):
        raise PlatformError(
            f"{origin}: a {kind} needs a list under items; check its spelling and indentation"
        )
    for index, item in enumerate(items or ()):
        # The API server leaves the type out of the items of a PodList and its like.
        if kind != "List" and isinstance(item, dict) and not item.keys() & {"apiVersion", "kind"}:
            item = {"apiVersion": value.get("apiVersion"), "kind": kind.removesuffix("List"), **item}
        yield from _objects(item, f"{origin} items[{index}]")
