"""Makes sure that "it is not there" was said by the cluster that held the object."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from kubeplatform.kube import Client
from kubeplatform.kube.identity import cluster_id, describe_cluster, same_cluster
from kubeplatform.model.errors import ApiError, Denied, PlatformError, Unreachable

FORGET_VARIABLE = "KUBEPLATFORM_FORGET_CLUSTER"


class WrongCluster(PlatformError):
    """The connection leads somewhere else than state says, or there is no telling."""


def require_same_cluster(
    client: Client,
    recorded: Mapping[str, str],
    name: object,
    namespace: str = "",
    *,
    doubt_passes: bool = False,
) -> None:
    """`name` is what state holds there, for the message."""
    current = client.identity(namespace)
    verdict = same_cluster(recorded, current)
    if verdict or (verdict is None and doubt_passes):
        return
    other = (
        "another cluster" if verdict is False else "a cluster that these credentials cannot tell from another"
    )
    raise WrongCluster(
        f"{name} lives in {describe_cluster(recorded)}, but the connection leads to {other}: "
        f"{describe_cluster(current)}. Nothing was changed. Point the kubeconfig or context at the first."
    )


def is_outage(error: PlatformError) -> bool:
    """Whether the cluster would not say anything of an object, one way or the other."""
    # A plain ApiError is a 429, a 5xx, or the page of a gateway whose cluster is no more.
    return isinstance(error, Unreachable | Denied) or type(error) is ApiError


@contextmanager
def unless_forgotten(recorded: Mapping[str, str], name: object, say: Callable[[str], None]) -> Iterator[None]:
    """Round a read or a delete. Swallows an outage only if the user has named this cluster as dead."""
    try:
        yield
    except PlatformError as error:
        if not (is_outage(error) or isinstance(error, WrongCluster)):
            raise
        dead = cluster_id(recorded)
        if dead not in os.environ.get(FORGET_VARIABLE, "").replace(",", " ").split():
            cause = str(error) if isinstance(error, WrongCluster) else f"{name}: {str(error).rstrip('.')}."
            raise PlatformError(
                f"{cause} It stays in state. If that cluster is gone for good, run again with "
                f"{FORGET_VARIABLE}={dead} to drop its resources from state."
            ) from error
        say(f"{name}: dropped from state and not deleted, as {FORGET_VARIABLE} asks.")
