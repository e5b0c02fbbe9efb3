import pytest

from kubeplatform.model.ref import Ref
from tests.coco.runtimes import node
from tests.harness import unique


class Pool:
    """Nodes that only one module selects."""

    def __init__(self, cluster):
        self.labels = {"example.com/pool": unique("pool")}
        self._cluster = cluster

    def add(self, *names):
        for name in names:
            self._cluster.create(node(name, self.labels), manager="test")

    @property
    def nodes(self):
        return self._cluster.list("v1", "Node", labels=self.labels)

    def remove(self, *names):
        """The nodes named, or else all."""
        for live in self.nodes:
            if not names or Ref.of(live).name in names:
                self._cluster.delete(Ref.of(live), uid=live["metadata"]["uid"])


@pytest.fixture(scope="module")
def pool(cluster, module_cleanup):
    pool = Pool(cluster)
    module_cleanup.callback(pool.remove)
    return pool
