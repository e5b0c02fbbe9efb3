"""A stack of each state format, as its release exported it, must preview with no change.

For a new format, add a folder: deploy its program to the sandbox as the stack `stored` of the
project `test`, and save `pulumi stack export` without its `sourcePosition` fields.
"""

import json
from pathlib import Path

import pytest

from kubeplatform.lifecycle.records import FORMAT_VERSION

HERE = Path(__file__).parent


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_it_previews_with_no_change(version, new_stack):
    folder = HERE / f"v{version}"
    deployment = json.loads((folder / "export.json").read_text())["deployment"]
    stack = new_stack(folder, name="stored", env={"KUBECONFIG": "/nonexistent"})
    salt = deployment["secrets_providers"]["state"]["salt"]
    (stack.directory / "Pulumi.stored.yaml").write_text(json.dumps({"encryptionsalt": salt}))
    try:
        stack.pulumi("stack", "import", "--file", "export.json")
        run = stack.preview(args=["--expect-no-changes"])
    finally:
        stack.abandon()
    stored = {resource["urn"] for resource in deployment["resources"] if resource["custom"]}
    assert stored <= {step.urn for step in run.steps if step.op == "same"}
