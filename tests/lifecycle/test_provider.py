"""The object provider, called in the engine's order but without it."""

import pytest
from pulumi.dynamic import Config, ConfigureRequest
from pulumi.runtime import rpc

from kubeplatform.dynamic.base import RUN
from kubeplatform.dynamic.objects import ObjectProvider
from kubeplatform.dynamic.properties import run_input
from kubeplatform.lifecycle.records import Desired
from kubeplatform.model.errors import PlatformError
from tests.lifecycle.programs import argo, config_map


@pytest.fixture
def provider(sandbox):
    made = ObjectProvider()
    made.configure(ConfigureRequest(Config({"kubeplatform:kubeconfig": str(sandbox.kubeconfig)}, "test")))
    return made


def checked(provider, ref, body, olds=None, secret_paths=(), **how):
    metadata = {"name": ref.name, "namespace": ref.namespace}
    manifest = {"apiVersion": ref.api_version, "kind": ref.kind, "metadata": metadata, **body}
    desired = Desired(manifest=manifest, secret_paths=secret_paths)
    run = run_input(desired, stack="organization/test/provider", instance="one", **how)
    return provider.check(olds or {}, {**manifest, RUN: run}).inputs


def unmarked(outputs):
    return {name: rpc.unwrap_rpc_secret(value) for name, value in outputs.items()}


def test_a_change_that_must_delete_first_is_refused_if_the_program_forbids_that(provider, namespace):
    ref = config_map(namespace, "frozen")
    olds = checked(provider, ref, {"immutable": True, "data": {"a": "1"}})
    made, edit = provider.create(olds), {"immutable": True, "data": {"a": "2"}}
    assert provider.diff(made.id, made.outs, checked(provider, ref, edit, olds)).replaces == ["data"]
    with pytest.raises(PlatformError, match="Remove delete_before_replace=False"):
        provider.diff(made.id, made.outs, checked(provider, ref, edit, olds, creates_first=True))


def test_status_stays_secret_through_the_update_that_removes_a_secret(provider, namespace):
    def spec(revision):
        source = {"repoURL": "https://git.example.com/a", "path": ".", "targetRevision": revision}
        return {"spec": {"project": "default", "source": source, "destination": {"name": "in-cluster"}}}

    ref = argo("Application", namespace, "cart")
    olds = checked(provider, ref, spec("hidden"), secret_paths=[("spec", "source", "targetRevision")])
    made = provider.create(olds)
    cleared = provider.update(made.id, unmarked(made.outs), checked(provider, ref, spec("one"), olds))
    later = provider.update(made.id, unmarked(cleared.outs), checked(provider, ref, spec("two"), olds))
    assert [rpc.is_rpc_secret(each.outs["status"]) for each in (made, cleared, later)] == [True, True, False]
