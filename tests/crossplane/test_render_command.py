"""`kubeplatform render`, as people and programs call it."""

import json
import subprocess
import sys
from itertools import count

import pytest

from kubeplatform.cli import main
from kubeplatform.files import dump_yaml, parse_yaml
from kubeplatform.render.composed import KEY_ANNOTATION
from tests.crossplane.functions import FunctionServer, relay
from tests.crossplane.manifests import composition, config_map, function, manifest, operation, step, xrd

STANDARD = composition("standard", "shop.test", step("fn"))

PYTHONIC_SOURCE = """
class App(BaseComposite):
    def compose(self):
        prices = self.requireds.prices("v1", "ConfigMap", namespace="shop", name="prices")
        if prices:
            settings = self.resources.settings("v1", "ConfigMap")
            settings.data.pen = prices[0].data.pen
            settings.data.user = self.credentials.api.user
            settings.data.region = self.context.region
            self.status.replicas = self.spec.replicas
"""


def app(**spec):
    return manifest("shop.test/v1", "App", "cart", "shop", spec=spec)


@pytest.fixture
def saved(tmp_path):
    numbers = count()

    def save(*documents):
        path = tmp_path / f"{next(numbers)}.yaml"
        path.write_text(dump_yaml(*documents))
        return str(path)

    return save


@pytest.fixture
def render(capsys):
    """The exit code, the documents printed, and standard error."""

    def run(*words):
        exit_code = main(["render", *words])
        output, errors = capsys.readouterr()
        return exit_code, parse_yaml(output, "output"), errors

    return run


@pytest.fixture
def server():
    with FunctionServer(lambda request: {**relay(request), "context": request.get("context", {})}) as running:
        yield running


def test_a_function_that_we_did_not_write_gets_requirements_credentials_and_context(pythonic, render, saved):
    secret_ref = {"name": "login", "namespace": "shop"}
    compose = step(
        "pythonic",
        given={"composite": PYTHONIC_SOURCE},
        credentials=[{"name": "api", "source": "Secret", "secretRef": secret_ref}],
    )
    schema = {"type": "object", "properties": {"replicas": {"type": "integer", "default": 3}}}
    exit_code, (composite, settings), errors = render(
        *(saved(app()), saved(composition("c", "shop.test", compose)), saved(function("pythonic", pythonic))),
        *("--xrd", saved(xrd("shop.test", schema=schema)), "--context-values", "region=east"),
        *("-e", saved(manifest("v1", "ConfigMap", "prices", "shop", data={"pen": "2"}))),
        *(
            "--function-credentials",
            saved(manifest("v1", "Secret", "login", "shop", stringData={"user": "app"})),
        ),
    )
    assert (exit_code, errors) == (0, "")
    assert settings["data"] == {"pen": "2", "user": "app", "region": "east"}
    assert composite["status"]["replicas"] == 3


def test_output_is_sorted_by_key_with_fixed_times_and_the_extras_asked_for(render, saved, server):
    existing = manifest("v1", "ConfigMap", "kept", "shop", metadata={"annotations": {KEY_ANNOTATION: "b"}})
    xr = app(resources={"b": config_map(), "a": config_map("first")})
    exit_code, documents, _ = render(
        *(
            saved(xr),
            saved(STANDARD),
            "--function",
            f"fn={server.address}",
            "-o",
            saved(existing),
            "-r",
            "-c",
            "-x",
        ),
        *("--context-files", f"env={saved({'tier': 1})}", "--context-values", 'list=[1, "a=b"]'),
    )
    composite, first, second, result, context = documents
    assert exit_code == 0
    assert composite["spec"]["resources"] == xr["spec"]["resources"]
    assert {each["lastTransitionTime"] for each in composite["status"]["conditions"]} == {
        "2024-01-01T00:00:00Z"
    }
    assert (first["metadata"]["name"], second["metadata"]["name"]) == ("first", "kept")
    assert (result["kind"], result["reason"]) == ("Result", "SelectComposition")
    assert context["fields"] == {"env": {"tier": 1}, "list": [1, "a=b"]}


def test_annotations_on_the_command_line_apply_to_every_function(render, saved, server):
    prefix = "render.crossplane.io/runtime"
    annotations = ["-a", f"{prefix}=Development", "-a", f"{prefix}-development-target={server.address}"]
    assert render(saved(app()), saved(STANDARD), saved(function("fn")), *annotations)[0] == 0
    assert len(server.requests) == 1


def test_a_fatal_result_exits_3_and_prints_no_manifests(render, saved, server):
    exit_code, documents, errors = render(
        saved(app(fatal="no")), saved(STANDARD), saved(function("fn", server.address))
    )
    assert (exit_code, documents) == (3, [])
    assert "returned a fatal result: no" in errors


def test_a_watch_operation_is_handed_the_watched_resource(render, saved, server):
    watch = operation(
        "on-change", step("fn", given={"resources": {"a": config_map("a")}}), kind="WatchOperation"
    )
    _, documents, _ = render(
        saved(watch), saved(function("fn", server.address)), "-w", saved(config_map("prices"))
    )
    assert [each["kind"] for each in documents] == ["Operation", "ConfigMap"]
    (item,) = server.requests[0]["requiredResources"]["ops.crossplane.io/watched-resource"]["items"]
    assert item["resource"]["metadata"]["name"] == "prices"


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ([[app()]], "needs a Composition"),
        ([[app(), app()], [STANDARD]], "holds 2 objects"),
        ([[STANDARD], [app()]], "expected a Composition, found App shop/cart"),
        ([[app()], [{**STANDARD, "spec": {"mode": "Resources"}}]], "no function pipeline"),
        ([[app()], [STANDARD], [function("fn")]], "--function fn=HOST:PORT"),
        ([[{"metadata": {"name": "cart"}}], [STANDARD]], "needs an apiVersion"),
    ],
)
def test_wrong_files_are_explained(render, saved, files, said):
    exit_code, _, errors = render(*(saved(*documents) for documents in files))
    assert exit_code == 1 and said in errors


def test_a_flag_for_the_other_kind_of_input_is_refused(render, saved):
    exit_code, _, errors = render(saved(operation("once", step("fn"))), "-o", saved(config_map("a")))
    assert exit_code == 1 and "--observed-resources has no meaning for Operation once" in errors


def engine(*words, given):
    command = [sys.executable, "-c", "import sys, kubeplatform.cli as cli; sys.exit(cli.main())", *words]
    return subprocess.run(command, input=given, capture_output=True, check=False)


def test_it_stands_in_for_the_engine_and_speaks_json(server):
    given = {"compositeResource": app(fatal="no"), "composition": STANDARD}
    request = {"composite": {**given, "functions": [{"name": "fn", "address": server.address}]}}
    process = engine("internal", "render", "--json", "--timeout", "1m30s", given=json.dumps(request).encode())
    assert process.returncode == 3
    assert json.loads(process.stdout)["composite"]["compositeResource"]["kind"] == "App"


def test_json_without_the_flag_is_explained():
    process = engine("render", given=b'{"composite": {}}')
    assert (process.returncode, process.stdout) == (1, b"")
    assert b"pass --json" in process.stderr
