"""A platform on a real API server, where the stand-in composes through the function that is previewed."""

import base64
import hashlib

from kubeplatform.checks import run_checks
from kubeplatform.families import kind_of
from kubeplatform.families.crossplane.kinds import COMPOSITE
from kubeplatform.kube import Client, Connection
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import dig
from kubeplatform.render.objects import condition_of
from tests.crossplane.functions import desiring, relay
from tests.crossplane.manifests import composition, config_map, function, manifest, step, xrd
from tests.harness import eventually, grant, unique

PASSWORD = "correct-horse-7c1e"


def respond(request):
    """`relay`, unless the step has credentials to be careless with, or an input that asks for more."""
    response = relay(request)
    if encoded := dig(request, "credentials", "db", "credentialData", "data", "password"):
        password, spec = (
            base64.b64decode(encoded).decode(),
            request["observed"]["composite"]["resource"]["spec"],
        )
        if spec.get("complain"):
            digest = hashlib.sha1(password.encode()).hexdigest()
            return relay({"input": {"fatal": f"cannot log in with {password} ({encoded}, {digest})"}})
        derived = {
            "url": f"postgres://app:{password}@{spec['host']}",
            "digest": hashlib.sha256(f"{password}{spec['host']}".encode()).hexdigest(),
            "backwards": f"{password[::-1]} {spec['host']}",
            "host": spec["host"],
        }
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "stringData": derived}
        resources = {"derived": config_map("derived", **derived, zone=spec["zone"]), "login": secret}
        if length := spec.get("checksum"):
            checksum = derived["digest"][: int(length)]
            resources |= {"versioned": config_map(f"login-{checksum}"), "unnamed": config_map()}
        return desiring(resources)
    if wanted := dig(request, "input", "copy"):
        selector = {"apiVersion": "v1", "kind": "ConfigMap", **wanted}
        source = dig(request, "requiredResources", "source", "items", 0, "resource")
        found = source.get("data", {"from": name_of(source)}) if source else {}
        return desiring(
            {"copy": config_map("copy", **found)}, requirements={"resources": {"source": selector}}
        )
    if length := dig(request, "input", "hint"):
        spec = request["observed"]["composite"]["resource"]["spec"]
        hint = {"start": spec["token"][: int(length)]}
        return desiring(
            {"hint": manifest("v1", "ConfigMap", "hint", spec["claimRef"]["namespace"], data=hint)}
        )
    if key := dig(request, "input", "label"):
        labels = request["observed"]["composite"]["resource"]["metadata"]["labels"]
        labelled = manifest("v1", "ConfigMap", labels.get(key), "default")
        return desiring({"labelled": labelled} if key in labels else {})
    return response


class Platform:
    """Two kinds of composite and a claim, with a Composition for each."""

    def __init__(self, cluster, reader, server):
        self.cluster, self.reader, self.server = cluster, reader, server
        self.group, self.function = f"{unique('preview')}.test", unique("relay")
        self.declared_function = function(self.function, server.address)
        claims = {"api": "v1", "claimNames": {"kind": "Disk", "plural": "disks"}}
        self.definitions = [xrd(self.group), xrd(self.group, "Part"), xrd(self.group, "XDisk", **claims)]
        for each in (self.declared_function, *self.definitions):
            cluster.apply(each)
        for each in self.definitions:
            self.settle(each, "Established")
        self.plain, self.parts = self.composition(), self.composition(kind="Part")
        cluster.apply(self.plain)
        cluster.apply(self.parts)

    def composition(self, given=None, kind="App", **fields):
        return composition(
            unique("composition"), self.group, step(self.function, given=given, **fields), kind=kind
        )

    def app(self, namespace, using=None, name="cart", **spec):
        own = {"compositionRef": {"name": (using or self.plain)["metadata"]["name"]}}
        return manifest(f"{self.group}/v1", "App", name, namespace, spec={"crossplane": own, **spec})

    def settle(self, declared, type_="Ready"):
        def is_settled():
            live = self.cluster.get(Ref.of(declared)) or {}
            condition = condition_of(live, type_)
            return (
                condition.get("status") == "True"
                and condition["observedGeneration"] == live["metadata"]["generation"]
            )

        eventually(is_settled)

    def deploy(self, *manifests):
        for each in manifests:
            self.cluster.apply(each)
        self.settle(manifests[-1])

    def preview(
        self, *declared, addressed=True, connect=None, secret_paths=(), waive=(), plain=False, **options
    ):
        """Checks with get and list rights alone. `plain` declares composites as `kp.Object` does."""
        subjects = [
            Subject(each, kind_of(each), options=options)
            if kind_of(each) or each["apiVersion"] == "v1"
            else Subject(
                each,
                None if plain else COMPOSITE,
                options=options,
                secret_paths=secret_paths,
                waive=frozenset(waive),
            )
            for each in (*declared, *([self.declared_function] if addressed else []))
        ]
        return run_checks(subjects, Inventory(connect=connect or (lambda: self.reader)))

    def forecast(self, *declared, **options):
        report = self.preview(*declared, **options)
        assert (report.findings, report.skipped) == ([], [])
        return [line for _, note in report.notes for line in note.splitlines() if "one reconcile" not in line]


def reader_for(sandbox, rules):
    user = unique("reader")
    grant(sandbox.client, user, [{**rule, "verbs": ["get", "list"]} for rule in rules])
    return Client(Connection(kubeconfig=sandbox.user_kubeconfig(user, [])))


def rules_of(report):
    return [finding.rule for finding in report.findings]


def name_of(declared):
    return declared["metadata"]["name"]
