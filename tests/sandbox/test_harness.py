"""The harness must notice what it promises to notice."""

import pytest

PROGRAM = """
import pulumi
from pulumi.dynamic import CreateResult, DiffResult, Resource, ResourceProvider

class Restless(ResourceProvider):
    def create(self, props):
        return CreateResult("id", props)

    def diff(self, _id, olds, news):
        return DiffResult(changes=True)

class Thing(Resource):
    pass

Thing(Restless(), "restless", {})
pulumi.export("colour", pulumi.Config().require("colour"))
pulumi.export("hidden", pulumi.Output.secret("hunter2"))
"""


def test_a_diff_that_never_goes_away_fails_the_step(stack):
    stack.configure({"colour": "green"})
    with pytest.raises(pytest.fail.Exception, match=r"a preview after up shows \[\('update', 'restless'\)\]"):
        stack.up(PROGRAM)
    assert stack.runs[0].changes == {"restless": "create"}
    assert stack.resource("restless")["id"] == "id"
    assert stack.outputs() == {"colour": "green", "hidden": "[secret]"}
    assert stack.outputs(show_secrets=True)["hidden"] == "hunter2"


def test_a_traceback_fails_even_a_step_that_should_fail(stack):
    with pytest.raises(pytest.fail.Exception, match="shown a traceback"):
        stack.preview("1 / 0", fails=True)
