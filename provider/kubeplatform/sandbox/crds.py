"""The sandbox's CustomResourceDefinitions."""

import time
from collections.abc import Sequence
from pathlib import Path

from kubeplatform.codegen.crds import crd_for
from kubeplatform.families import all_kinds
from kubeplatform.files import read_documents
from kubeplatform.model.cluster import Cluster
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig

_ESTABLISH_TIMEOUT = 120


def load_crds(paths: Sequence[str | Path] = ()) -> list[Manifest]:
    """A CRD for each kind that we know: the one found under `paths`, else one made from our model."""
    given = [crd for path in paths for crd in _crds_in(path)]
    return list({crd["metadata"]["name"]: crd for crd in (*crd_for(all_kinds()), *given)}.values())


def _crds_in(path: str | Path) -> list[Manifest]:
    documents = read_documents([str(path)])
    crds = [each for each in documents if each.manifest.get("kind") == "CustomResourceDefinition"]
    if not crds:
        raise PlatformError(f"{path} holds no CustomResourceDefinition; name a file or folder that does")
    for crd in crds:
        if not isinstance(dig(crd.manifest, "metadata", "name"), str):
            raise PlatformError(f"{crd.origin}: the CustomResourceDefinition lacks metadata.name; add it")
    return [crd.manifest for crd in crds]


def install_crds(cluster: Cluster, crds: Sequence[Manifest]) -> None:
    """Returns once each of them is served."""
    for crd in crds:
        cluster.apply(crd, manager="kubeplatform-sandbox")
    deadline = time.monotonic() + _ESTABLISH_TIMEOUT
    for ref in map(Ref.of, crds):
        while not _is_established(cluster.get(ref)):
            if time.monotonic() > deadline:
                raise PlatformError(f"{ref} was never established; check that no other CRD has its names")
            time.sleep(0.1)


def _is_established(crd: Manifest | None) -> bool:
    conditions = dig(crd, "status", "conditions") or ()
    return any((each["type"], each["status"]) == ("Established", "True") for each in conditions)
