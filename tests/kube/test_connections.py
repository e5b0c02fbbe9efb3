import base64
import json
import os
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from kubeplatform.files import dump_yaml
from kubeplatform.kube import Client, Connection
from kubeplatform.kube.pool import _proxy_from_environment
from kubeplatform.model.errors import Denied, PlatformError, Unreachable
from kubeplatform.model.ref import Ref
from kubeplatform.sandbox.certificates import KeyPair
from tests.harness.proxy import ALWAYS, FaultProxy, page, rewrite
from tests.kube.kubeconfigs import EXEC_VERSION, kubeconfig, plugin_user
from tests.kube.objects import whoami
from tests.kube.tunnel import Tunnel

SECRET = "hunter2-hunter2"
PAST, FUTURE = "2001-01-01T00:00:00Z", "2999-01-01T00:00:00Z"


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in ("KUBECONFIG", "KUBERNETES_SERVICE_HOST", "POD_NAMESPACE", "NO_PROXY", "no_proxy"):
        monkeypatch.delenv(variable, raising=False)


def client_of(config, **settings):
    return Client(Connection(kubeconfig=config, **settings))


def user_of(config, **settings):
    return whoami(client_of(config, **settings))["username"]


def b64(text):
    return base64.b64encode(text.encode()).decode()


def entries(kind, **named):
    return {f"{kind}s": [{"name": name, kind: value} for name, value in named.items()]}


@pytest.fixture
def files(sandbox, tmp_path, monkeypatch):
    """Kubeconfigs that disagree, each in a folder of its own with its own certificate."""
    for name in ("first", "second"):
        (folder := tmp_path / name).mkdir()
        (folder / f"{name}-ca.crt").write_text(sandbox.authority.certificate)
        sandbox.authority.issue(name).write(folder / "me")
        user = {"client-certificate": "me.crt", "client-key": "me.key"}
        context = {"cluster": "shared", "user": "shared"}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            **entries(
                "cluster", shared={"server": sandbox.server, "certificate-authority": f"{name}-ca.crt"}
            ),
            **entries("user", shared=user, **{name: user}),
            **entries(
                "context", **{name: context | {"namespace": name}, f"own-{name}": context | {"user": name}}
            ),
        }
        (folder / "config").write_text(dump_yaml(config))
    (tmp_path / "empty").touch()
    (tmp_path / "choice").write_text("current-context: second\n")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("paths", "context", "user", "namespace"),
    [
        (["first/config", "second/config"], "", "first", "first"),
        (["missing", "", "empty", "second/config", "first/config"], "", "second", "second"),
        (["choice", "first/config", "second/config"], "", "first", "second"),
        (["first/config", "second/config"], "own-second", "second", "default"),
    ],
)
def test_files_merge_as_in_kubectl(sandbox, files, monkeypatch, paths, context, user, namespace):
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join(paths))
    client = Client(Connection(context=context))
    assert (whoami(client)["username"], client.default_namespace) == (user, namespace)
    command = ["kubectl", f"--context={context}", "auth", "whoami", "-o=jsonpath={.status.userInfo.username}"]
    assert (
        subprocess.check_output(command, env={**os.environ, "PATH": sandbox.env["PATH"]}, text=True) == user
    )


def test_the_default_file_and_overrides(sandbox, files, tmp_path):
    (tmp_path / "first").rename(tmp_path / ".kube")
    assert user_of(None) == "first"
    assert user_of("~/second/config") == "second"
    assert client_of(None, namespace="mine").default_namespace == "mine"
    with pytest.raises(Unreachable, match=r'no context "prod" in .*choose from first, own-first'):
        user_of(None, context="prod")
    with pytest.raises(Unreachable, match='no cluster "prod"'):
        user_of(None, cluster="prod")


def test_client_certificate_data(sandbox):
    assert user_of(sandbox.user_kubeconfig("carol")) == "carol"


def test_impersonation(sandbox):
    user = {"token": sandbox.token, "as": "dāna", "as-groups": ["a", "b"], "as-user-extra": {"x.io/y": ["z"]}}
    info = whoami(client_of(kubeconfig(sandbox, user)))
    assert (info["username"], info["groups"][:2], info["extra"]) == ("dāna", ["a", "b"], {"x.io/y": ["z"]})


def test_a_token_file_is_read_again_when_refused(sandbox, tmp_path):
    (token := tmp_path / "token").write_text("an-old-token\n")
    client = client_of(kubeconfig(sandbox, {"tokenFile": str(token)}))
    with pytest.raises(Denied, match="renew"):
        whoami(client)
    token.write_text(f"{sandbox.token}\n")
    assert whoami(client)["username"] == "admin"


def test_in_cluster(sandbox, tmp_path, monkeypatch):
    with pytest.raises(Unreachable, match="no cluster is configured"):
        user_of(None)
    for name, text in {
        "token": sandbox.token,
        "ca.crt": sandbox.authority.certificate,
        "namespace": "ci",
    }.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr("kubeplatform.kube.locate.SERVICE_ACCOUNT", tmp_path)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(urlsplit(sandbox.server).port))
    assert (user_of(None), client_of(None).default_namespace) == ("admin", "ci")
    (tmp_path / "empty").touch()
    for settings in ({"kubeconfig": str(tmp_path / "empty")}, {"context": "prod"}):
        with pytest.raises(Unreachable):
            whoami(Client(Connection(**settings)))


def test_a_plugin_runs_once_for_all_threads(sandbox, tmp_path):
    status = {"token": sandbox.token, "expirationTimestamp": FUTURE}
    client = client_of(kubeconfig(sandbox, plugin_user(tmp_path / "runs", status, provideClusterInfo=True)))
    with ThreadPoolExecutor(20) as pool:
        assert all(pool.map(lambda _: client.request("GET", "/api"), range(20)))
    (told,) = map(json.loads, (tmp_path / "runs").read_text().splitlines())
    assert (told["apiVersion"], told["spec"]["cluster"]["server"]) == (EXEC_VERSION, sandbox.server)


def test_a_plugin_runs_again_on_expiry_and_on_refusal(sandbox, tmp_path):
    pair = sandbox.authority.issue("erin")
    statuses = [
        {"token": sandbox.token, "expirationTimestamp": PAST},
        {"token": "a-revoked-token"},
        {"clientCertificateData": pair.certificate, "clientKeyData": pair.key},
    ]
    assert user_of(kubeconfig(sandbox, plugin_user(tmp_path / "runs", *statuses))) == "erin"
    assert len((tmp_path / "runs").read_text().splitlines()) == 3


@pytest.mark.parametrize(
    ("status", "settings", "expected"),
    [
        ("your session has expired", {}, "exit code 1: your session has expired"),
        ({"Token": SECRET}, {}, "did not print an ExecCredential"),
        ({"token": SECRET}, {"apiVersion": "v9"}, "did not print an ExecCredential of version v9"),
        ({}, {"command": "./not-here", "installHint": "get it from the wiki"}, "get it from the wiki"),
        ({}, {"env": [{"name": f"TOKEN={SECRET}"}]}, "has = in the name of a variable"),
        ({}, {"interactiveMode": "Always"}, "needs a terminal"),
        ({}, {"args": ["-c", "import sys; sys.exit(str(sys.argv))", "--token", SECRET]}, r"\[secret\]"),
    ],
)
def test_a_failing_plugin_sends_nothing(sandbox, proxy, tmp_path, status, settings, expected):
    user = plugin_user(tmp_path / "runs", status, **settings)
    with pytest.raises(Unreachable, match=expected) as raised:
        user_of(kubeconfig(sandbox, user, server=proxy.url))
    assert SECRET not in str(raised.value)
    assert proxy.requests == []


def authorization_of(sandbox, proxy, user):
    proxy.inject(page(200, "{}"), path="/version")
    client_of(kubeconfig(sandbox, user, server=proxy.url)).request("GET", "/version")
    return proxy.requests[-1].headers["Authorization"]


def test_basic_authentication(sandbox, proxy):
    assert authorization_of(sandbox, proxy, {"username": "me", "password": "pw"}) == f"Basic {b64('me:pw')}"


def test_the_oidc_auth_provider_renews_its_token_at_an_issuer_that_it_trusts(sandbox, proxy):
    expired, valid = (
        ".".join(b64(part).rstrip("=") for part in ("{}", f'{{"exp": {seconds}}}', "signature"))
        for seconds in (1, 32472144000)
    )
    tokens = {"id_token": valid, "refresh_token": "next", "access_token": "unused", "token_type": "Bearer"}
    proxy.inject(page(200, json.dumps({"token_endpoint": f"{proxy.url}/token"})), path="/.well-known/")
    proxy.inject(page(200, json.dumps(tokens)), path="/token")

    def user(token, **more):
        config = {"id-token": token, "idp-issuer-url": proxy.url, "refresh-token": "first", **more}
        return {
            "auth-provider": {"name": "oidc", "config": config | {"client-id": "a", "client-secret": "b"}}
        }

    with pytest.raises(Unreachable, match="gave no token"):
        user_of(kubeconfig(sandbox, user(expired), server=proxy.url))
    assert proxy.requests == []
    trust = {"idp-certificate-authority-data": b64(sandbox.authority.certificate)}
    assert authorization_of(sandbox, proxy, user(valid)) == f"Bearer {valid}"
    assert authorization_of(sandbox, proxy, user(expired, **trust)) == f"Bearer {valid}"


@pytest.mark.parametrize(
    ("url", "greeting"),
    [("http://me:p%40ss@{}", f"Basic {b64('me:p@ss')}"), ("socks5://{}", "cluster.invalid")],
)
def test_proxy_url_with_tls_server_name(sandbox, url, greeting):
    with Tunnel(sandbox) as tunnel:
        settings = {"server": "https://cluster.invalid", "proxy_url": url.format(tunnel.address)}
        assert user_of(kubeconfig(sandbox, **settings, tls_server_name="localhost")) == "admin"
        assert greeting in tunnel.greetings[0]
        with pytest.raises(Unreachable, match=r"not valid for 'cluster\.invalid'.*tls-server-name"):
            user_of(kubeconfig(sandbox, **settings))


def test_a_proxy_from_the_environment_is_not_for_loopback(sandbox, monkeypatch):
    with Tunnel(sandbox) as tunnel:
        monkeypatch.setenv("HTTPS_PROXY", tunnel.address)
        assert user_of(kubeconfig(sandbox)) == "admin"
        assert tunnel.greetings == []
        assert user_of(kubeconfig(sandbox, server="cluster.invalid", tls_server_name="localhost")) == "admin"
        assert "CONNECT cluster.invalid:443" in tunnel.greetings[0]


@pytest.mark.parametrize(
    ("host", "direct"), [("10.1.2.3", True), ("api.corp.invalid", True), ("192.0.2.1", False)]
)
def test_no_proxy(monkeypatch, host, direct):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.invalid")
    monkeypatch.setenv("NO_PROXY", "10.0.0.0/8,.corp.invalid")
    assert _proxy_from_environment(f"https://{host}:6443") == ("" if direct else "proxy.invalid")


def test_trust(sandbox):
    stranger = kubeconfig(sandbox, certificate_authority_data=b64(KeyPair.authority("other").certificate))
    for untrusting in (stranger, kubeconfig(sandbox, certificate_authority_data="")):
        with pytest.raises(Unreachable, match="check the certificate authority"):
            user_of(untrusting)
    with pytest.raises(Unreachable, match=r"not valid for 'other\.example'"):
        user_of(kubeconfig(sandbox, tls_server_name="other.example"))
    assert user_of(stranger, insecure=True) == "admin"
    assert user_of(stranger, ca_data=sandbox.authority.certificate) == "admin"
    assert (
        user_of(kubeconfig(sandbox, certificate_authority_data="", insecure_skip_tls_verify=True)) == "admin"
    )


def test_a_server_url_keeps_its_path_and_loses_its_password(sandbox):
    with FaultProxy(sandbox, prefix="/k8s/clusters/c-1") as proxy:
        client = client_of(kubeconfig(sandbox, server=proxy.url.replace("//", f"//me:{SECRET}@") + "/"))
        assert (whoami(client)["username"], client.address) == ("admin", proxy.url)


@pytest.mark.parametrize("suffix", ["", "/", "/kubernetes/management"])
def test_the_platform_route(sandbox, suffix):
    with FaultProxy(sandbox, prefix="/kubernetes/management") as proxy:
        url = proxy.url.removesuffix(proxy.prefix) + suffix
        client = client_of(
            None, platform_url=url, access_key=sandbox.token, ca_data=b64(sandbox.authority.certificate)
        )
        assert client.get(Ref("management.loft.sh/v1", "Project", "no-such-project")) is None
        assert client.identity()["address"] == proxy.url
        proxy.inject(rewrite(lambda reply: reply | {"resources": []}), path="^/api/v1$", times=ALWAYS)
        with pytest.raises(PlatformError, match=r"serves management\.loft\.sh only"):
            client.get(Ref("v1", "ConfigMap", "a"))


@pytest.mark.parametrize(
    ("user", "cluster", "expected"),
    [
        ({"token": f"{SECRET}\n{SECRET}"}, {}, "line break"),
        ({"token": [SECRET]}, {}, "token must be text"),
        ({"client-certificate-data": b64(SECRET)}, {}, "no client-key"),
        ({"client-certificate-data": b64(SECRET), "client-key-data": b64(SECRET)}, {}, "not a matching"),
        ({"client-key": f"-----BEGIN {SECRET}"}, {}, "takes a path"),
        ({"client-key-data": f"{SECRET}é"}, {}, "not valid base64"),
        ({"tokenFile": "no-such-file"}, {}, "cannot read"),
        ({"auth-provider": {"name": "azure"}}, {}, "use an exec plugin"),
        ({"auth-provider": {"name": "oidc", "config": {"id-token": SECRET}}}, {}, "gave no token"),
        ({"token": SECRET}, {"server": "http://cluster.invalid"}, "in the clear"),
        ({}, {"server": f"https://me:{SECRET}"}, "not a valid URL"),
        ({}, {"server": ""}, "not a valid URL"),
        ({}, {"proxy_url": f"ftp://me:{SECRET}@127.0.0.1"}, "proxy is not a valid"),
        ({}, {"certificate_authority_data": b64(SECRET)}, "not a PEM certificate"),
        ({}, {"insecure_skip_tls_verify": True}, "remove one"),
    ],
)
def test_a_wrong_setting_is_named_and_never_quoted(sandbox, user, cluster, expected):
    with pytest.raises(Unreachable, match=expected) as raised:
        user_of(kubeconfig(sandbox, user, **cluster))
    assert SECRET not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"kubeconfig": f"users:\n- token: {SECRET}: x\n"}, "kubeconfig text:2: not valid YAML"),
        ({"kubeconfig": f"{SECRET}\n{SECRET}"}, "is not a kubeconfig"),
        ({"kubeconfig": SECRET * 500}, "no such file"),
        ({"kubeconfig": "users:\n- name: a\n- name: a"}, 'user "a" twice'),
        ({"context": "prod"}, r'no context "prod" in ~/\.kube/config \(no such file\)'),
        ({"platform_url": "platform.invalid", "access_key": SECRET, "ca_data": "ca.crt"}, "not its path"),
        ({"access_key": SECRET}, "needs both"),
        ({"platform_url": "platform.invalid", "eks_cluster": "a"}, "keep one"),
    ],
)
def test_a_wrong_connection_is_named_and_never_quoted(settings, expected):
    with pytest.raises(Unreachable, match=expected) as raised:
        whoami(Client(Connection(**settings)))
    assert SECRET not in str(raised.value)


def test_a_kubeconfig_in_the_variable_for_its_path_is_never_quoted(monkeypatch):
    monkeypatch.setenv("KUBECONFIG", f"users:\n- user: {{token: {SECRET}}}\n")
    with pytest.raises(Unreachable, match="KUBECONFIG takes paths") as raised:
        user_of(None)
    assert SECRET not in str(raised.value)


def test_the_common_path_loads_no_slow_library(sandbox):
    program = (
        "import sys; from kubeplatform.kube import *; connect(Connection(kubeconfig=sys.argv[1])).identity();"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, sandbox.kubeconfig], text=True).split()
    assert {"urllib3", "kubernetes", "requests", "boto3", "pydantic"} & set(loaded) == {"urllib3"}
