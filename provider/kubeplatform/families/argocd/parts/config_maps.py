"""What the parts of Argo CD's ConfigMaps have in common."""

from collections.abc import Callable, Iterable

from kubeplatform.model.base import Model
from kubeplatform.model.kind import Check, Kind, Link, Subject
from kubeplatform.model.part import PART_API_VERSION
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig

NOT_INSTALLED = (
    "It comes with Argo CD: check `namespace`, and if this program installs Argo CD, "
    "make this resource depend on that."
)


def part_kind(model: type[Model], check: Check, **links: Callable[[Subject], Iterable[Link]]) -> Kind:
    return Kind(
        name=f"argocd:{model.__name__}",
        api_version=PART_API_VERSION,
        kind=model.__name__,
        namespaced=True,
        custom=False,
        model=model,
        checks=[check],
        needs=links.get("needs"),
        supplies=links.get("supplies"),
    )


def config_map(name: str, declaration: Manifest) -> Ref:
    return Ref("v1", "ConfigMap", name, declaration["metadata"]["namespace"])


def read_key(host: Manifest, key: str) -> str | None:
    text: str | None = dig(host, "data", key)
    return text


def write_key(host: Manifest, key: str, text: str | None) -> Manifest:
    data = {**(host.get("data") or {}), key: text}
    return {**host, "data": {name: value for name, value in data.items() if value is not None}}
