"""Checks across resources grow in step with the program. Calls are counted, since time is too noisy."""

import cProfile

import pytest

from kubeplatform.checks import run_checks
from kubeplatform.families import kind_of
from kubeplatform.model.cluster import ApiResource
from kubeplatform.model.errors import NotFound
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from tests.argocd import objects as argocd
from tests.crossplane import manifests as crossplane
from tests.vcluster import manifests as vcluster


class EmptyCluster(argocd.Listing):
    address = "https://empty.example.com"

    def resource(self, _api_version, kind):
        return ApiResource(f"{kind.lower()}s", namespaced=True, verbs=frozenset({"get", "list"}))

    def get(self, _ref):
        return None

    def request(self, *_):
        raise NotFound("there is no such path", status=404)


def argocd_tenant(name):
    server, repository = f"https://{name}.example.com", f"https://git.example.com/{name}"
    return [
        argocd.project(name, sourceRepos=[repository], destinations=[{"server": server, "namespace": "*"}]),
        argocd.secret("cluster", name, name=name, server=server, project=name, config="{}"),
        argocd.secret("repository", f"{name}-git", url=repository, project=name),
        argocd.application(
            name,
            project=name,
            source={"repoURL": repository, "path": "."},
            destination={"server": server, "namespace": "web"},
        ),
    ]


def vcluster_tenant(name):
    allowed = [{"kind": "VirtualClusterTemplate", "group": "storage.loft.sh", "name": name}]
    return [
        vcluster.terraform(name, vcluster.sized("small", "2", "4Gi")),
        vcluster.make("VirtualClusterTemplate", name, template={}),
        vcluster.make("Project", name, allowedTemplates=allowed, allowedNodeTypes=[{"name": f"{name}.*"}]),
        vcluster.make("VirtualClusterInstance", name, namespace=f"p-{name}", templateRef={"name": name}),
    ]


def crossplane_tenant(name):
    group = f"{name}.example.com"
    return [
        crossplane.xrd(group),
        crossplane.function(name, package=f"registry.example.org/functions/{name}:v1"),
        crossplane.composition(name, group, crossplane.step(name)),
    ]


def calls_to_check(tenant, count):
    subjects = [Subject(each, kind_of(each)) for number in range(count) for each in tenant(f"t{number}")]
    with cProfile.Profile() as profile:
        report = run_checks(subjects, Inventory(connect=EmptyCluster))
    assert not report.failed, report.findings
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("tenant", [argocd_tenant, vcluster_tenant, crossplane_tenant])
def test_ten_times_the_tenants_is_ten_times_the_work(tenant):
    calls_to_check(tenant, 1)  # The first run builds the validators.
    assert calls_to_check(tenant, 300) < 11 * calls_to_check(tenant, 30)
