"""No secret reaches a forecast, nor anything that a function makes of one."""

import pytest

from kubeplatform.model.ref import Ref
from kubeplatform.model.values import NotKnownYet
from kubeplatform.render.composed import name_suffix
from tests.crossplane.manifests import config_map, manifest
from tests.crossplane.previewing import PASSWORD, name_of
from tests.harness import create_namespace


@pytest.fixture(scope="module")
def logged_in(platform):
    namespace = create_namespace(platform.cluster)
    credentials = [{"name": "db", "source": "Secret", "secretRef": {"name": "db", "namespace": namespace}}]
    using = platform.composition(credentials=credentials)
    secret = manifest("v1", "Secret", "db", namespace, stringData={"password": PASSWORD})
    platform.deploy(secret, using, platform.app(namespace, using, host="east", zone="one"))
    return lambda **spec: platform.app(namespace, using, **spec)


def test_secrets_and_what_is_derived_from_them_stay_masked(platform, logged_in):
    assert platform.forecast(logged_in(host="east", zone="one")) == []
    fields = [
        line.strip()
        for line in platform.forecast(logged_in(host="west", zone="two"))
        if line.startswith("    ")
    ]
    masked = [f"~ data.{key}: [secret] => [secret]" for key in ("backwards", "digest", "host", "url")]
    assert fields == [*masked, '~ data.zone: "one" => "two"', *masked]


def test_credentials_that_do_not_exist_yet_leave_the_effect_unknown(platform, namespace):
    secret_ref = {"name": "absent", "namespace": namespace}
    using = platform.composition(credentials=[{"name": "db", "source": "Secret", "secretRef": secret_ref}])
    (finding,) = platform.preview(using, platform.app(namespace, using)).findings
    assert finding.rule == "render-unavailable" and 'Secret "absent" not found' in finding.message


def test_a_fatal_message_is_masked(platform, logged_in):
    (finding,) = platform.preview(logged_in(host="east", zone="one", complain=True)).findings
    assert finding.message.endswith("cannot log in with [secret] ([secret], [secret])")


def test_a_pulumi_secret_in_the_spec_hides_its_old_value_too(platform, namespace):
    def app(token):
        return platform.app(namespace, resources={"a": config_map("a", token=token)})

    platform.deploy(app("first-token"))
    forecast = platform.forecast(
        app("second-token"), secret_paths=[("spec", "resources", "a", "data", "token")]
    )
    assert forecast[2:] == ["      ~ data.token: [secret] => [secret]"]


@pytest.mark.parametrize("length", [5, 8, 64])
def test_a_hash_of_a_secret_in_a_name_is_masked_but_a_generated_name_is_not(platform, logged_in, length):
    app = logged_in(host="east", zone="one", checksum=length)
    namespace, uid = app["metadata"]["namespace"], platform.cluster.get(Ref.of(app))["metadata"]["uid"]
    assert platform.forecast(app)[1:] == [
        f"  + ConfigMap {namespace}/cart-{name_suffix(uid, 'unnamed')} (unnamed)",
        f"  + ConfigMap {namespace}/login-[secret] (versioned)",
    ]


def test_with_no_cluster_credentials_come_from_the_program(platform):
    credentials = [{"name": "db", "source": "Secret", "secretRef": {"name": "db", "namespace": "shop"}}]
    using = platform.composition(credentials=credentials)
    secret = manifest("v1", "Secret", "db", "shop", stringData={"password": PASSWORD})
    app = platform.app("shop", using, host="east", zone="one")
    report = platform.preview(platform.definitions[0], using, secret, app, connect=no_cluster)
    assert "+ Secret shop/login (login)" in report.notes[0][1]


def no_cluster():
    raise NotKnownYet("the cluster")


def test_a_claims_secret_is_not_made_public_by_being_in_its_composite(platform, namespace):
    claim = manifest(f"{platform.group}/v1", "Disk", "data", namespace, spec={"token": PASSWORD})
    using = platform.composition({"hint": 1}, kind="XDisk")
    reference = {"apiVersion": claim["apiVersion"], "kind": "Disk", "name": "data", "namespace": namespace}
    spec = {**claim["spec"], "claimRef": reference, "compositionRef": {"name": name_of(using)}}
    platform.deploy(using, manifest(f"{platform.group}/v1", "XDisk", namespace, spec=spec))
    using["spec"]["pipeline"][0]["input"]["hint"] = PASSWORD.index("-")
    forecast = platform.forecast(using, claim, secret_paths=[("spec", "token")], plain=True)
    assert forecast[-1] == "      ~ data.start: [secret] => [secret]"
