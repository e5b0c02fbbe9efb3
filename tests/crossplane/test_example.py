"""examples/crossplane, with the real function-pythonic. The manual's preview is this test's."""

import re

from kubeplatform.model.ref import Ref
from tests.harness import EXAMPLES, ROOT, grant, unique

BEFORE = {"replicas": 2}
AFTER = {"replicas": 3, "access": "none", "settings": {"theme": "dark"}}


def test_the_example_composes_and_a_reader_previews_a_change(pythonic, stack, sandbox, cluster, tmp_path):
    stack.configure({"function": pythonic, "cart": BEFORE})
    created = stack.up(EXAMPLES / "crossplane")
    assert "Composition webapp-standard: 2 to add" in created.text
    assert stack.outputs() == {"ready": True}
    assert cluster.get(Ref("apps/v1", "Deployment", "cart", "storefront"))["spec"]["replicas"] == 2
    assert cluster.get(Ref("v1", "Service", "cart", "storefront"))

    reader, kubeconfig = unique("reader"), tmp_path / "kubeconfig"
    grant(cluster, reader, [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}])
    kubeconfig.write_text(sandbox.user_kubeconfig(reader, []))
    assert "storefront/cart" not in stack.preview(env={"KUBECONFIG": kubeconfig}).text

    stack.configure({"cart": AFTER})
    preview = stack.preview(env={"KUBECONFIG": kubeconfig})
    (shown,) = re.findall(r"```text\n(.*?)```", (ROOT / "docs/crossplane.md").read_text(), re.DOTALL)
    assert "- Service storefront/cart (service)" in shown
    assert shown in preview.output
