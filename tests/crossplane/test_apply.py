"""Our prediction of a server-side apply, held against the API server's own."""

import random

from kubeplatform.families.crossplane.preview.apply import after_apply
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import dig
from tests.crossplane.manifests import manifest

MANAGER = "composer"


def some_of(chance, fields):
    return {key: value for key, value in fields.items() if chance.random() < 0.6}


def deployment(chance, name, namespace):
    """It varies only fields that have no default, since a field that is dropped is shown as dropped."""

    def container(called):
        optional = {
            "env": [{"name": key, "value": chance.choice("12")} for key in "ABC" if chance.random() < 0.7],
            "args": chance.sample(["-a", "-b", "-c"], chance.randint(1, 3)),
            "ports": [{"containerPort": 80, **some_of(chance, {"name": f"http-{called}"})}],
            "workingDir": chance.choice(["/a", "/b"]),
        }
        return {"name": called, "image": "web:1", **{k: v for k, v in some_of(chance, optional).items() if v}}

    pod = {
        "containers": [container("one"), container("two")],
        "tolerations": [{"key": "a", "operator": "Exists", **some_of(chance, {"effect": "NoSchedule"})}],
        "nodeSelector": {"disk": "ssd", **some_of(chance, {"zone": chance.choice("ab")})},
    }
    labels = {"app": "web", **some_of(chance, {"tier": chance.choice("ab"), "team": "x"})}
    spec = {
        "selector": {"matchLabels": {"app": "web"}},
        "template": {"metadata": {"labels": labels}, "spec": pod},
    }
    return manifest("apps/v1", "Deployment", name, namespace, spec=spec)


def comparable(live):
    """Without what the server alone decides: a new port's protocol, and the order of a keyed list."""
    template = live["spec"]["template"]
    containers = [
        {
            **each,
            "env": sorted(each.get("env", ()), key=lambda variable: variable["name"]),
            "ports": [{**port, "protocol": "TCP"} for port in each.get("ports", ())],
        }
        for each in template["spec"]["containers"]
    ]
    return template["metadata"], {**template["spec"], "containers": containers}


def test_the_prediction_is_what_a_dry_run_gives(cluster, namespace):
    chance = random.Random(3)
    theirs = {"metadata": {"labels": {"team": "x", "injected": "yes"}}}
    for number in range(25):
        before, after = (deployment(chance, f"web-{number}", namespace) for _ in range(2))
        cluster.apply(before, manager=MANAGER)
        live = cluster.apply({**before, "spec": {"template": theirs}}, manager="injector")
        assert after_apply(live, before, MANAGER, before) == live
        expected = cluster.apply(after, manager=MANAGER, dry_run=True)
        assert comparable(after_apply(live, after, MANAGER, before)) == comparable(expected)
        cluster.delete(Ref.of(live), uid=dig(live, "metadata", "uid"))
