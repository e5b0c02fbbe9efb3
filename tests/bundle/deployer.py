"""Drives a bundle's lifecycle directly against the API server, without Pulumi."""

from kubeplatform.lifecycle.bundle.deploying import deploy
from kubeplatform.lifecycle.bundle.plan import Plan
from kubeplatform.lifecycle.bundle.previewing import Forecast
from kubeplatform.lifecycle.bundle.refreshing import refresh
from kubeplatform.lifecycle.bundle.state import Source, Spec, State
from kubeplatform.lifecycle.ownership import Claimant
from kubeplatform.lifecycle.session import Session
from kubeplatform.model.ref import describe
from tests.harness import unique


class Deployer:
    """Keeps a bundle's state between deploys, through its stored form."""

    def __init__(self, client, namespace, claimant=None):
        self.said = []
        self.session = Session(client, self.said.append)
        self.namespace = namespace
        self.claimant = claimant or Claimant(stack="org/project/stack", instance=unique())
        self.state = State.new(self.claimant.stack, unique())

    def spec(self, manifests, rules=None, **settings):
        sources = {describe(manifest): Source(manifest) for manifest in manifests}
        return Spec(sources=sources, rules=[rules] if rules else [], namespace=self.namespace, **settings)

    def up(self, *manifests, fails=False, elsewhere=(), timeout=120, wait=True, **settings):
        spec = self.spec(manifests, **settings)
        state = deploy(self.session, spec, self.state, self.claimant, elsewhere, wait=wait, timeout=timeout)
        self.state = State.from_text(state.to_text())
        assert bool(state.pending) is fails, state.pending
        if not fails:
            for after in (self.state, refresh(self.session, self.state)):
                assert Plan(self.session, spec, after, elsewhere).steps == []
        return state.pending

    def preview(self, *manifests, **settings):
        plan = Plan(self.session, self.spec(manifests, **settings), self.state, preview=True)
        return [
            line.strip().replace(f"{self.namespace}/", "") for line in Forecast(plan, self.claimant).lines()
        ]

    def sibling(self):
        """Another bundle of the same stack, such as this one under a new name."""
        return Deployer(self.session.client, self.namespace, self.claimant)

    def refresh(self):
        self.state = State.from_text(refresh(self.session, self.state).to_text())

    @property
    def names(self):
        return sorted(record.ref.name for record in self.state.records.values())


def written(proxy, method="PATCH"):
    return [request.path.rpartition("/")[2] for request in proxy.writes if request.method == method]
