from kubeplatform.model.ref import Ref
from tests.harness import EXAMPLES


def test_the_example_runs_in_a_new_sandbox(new_sandbox, new_stack):
    sandbox = new_sandbox()
    stack = new_stack(EXAMPLES / "argocd", sandbox=sandbox)
    run = stack.up()
    live = sandbox.access.client.get(Ref("argoproj.io/v1alpha1", "Application", "shop-migrations", "argocd"))
    assert stack.outputs() == {
        "web_health": "Healthy",
        "migrated_to": live["status"]["history"][0]["revision"],
        "ci_token": "[secret]",
    }
    assert run.diagnostics("warning") == []
    stack.abandon()
