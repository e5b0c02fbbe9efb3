from types import SimpleNamespace

import pytest

from kubeplatform.families.crossplane import kinds
from kubeplatform.model.errors import Denied, Unreachable
from kubeplatform.model.kind import Observation
from kubeplatform.model.readiness import Readiness
from kubeplatform.model.ref import Ref
from kubeplatform.render.composed import KEY_ANNOTATION
from kubeplatform.render.objects import with_controller
from tests.crossplane.manifests import manifest

PAUSED = {"annotations": {"crossplane.io/paused": "true"}}


def live(*conditions, generation=2, spec=None, metadata=None, **status):
    """Each condition is `Type=Status@observedGeneration`, then optionally a reason and a message."""
    made = []
    for text in conditions:
        head, *words = text.split(" ", 2)
        type_, _, rest = head.partition("=")
        value, _, observed = rest.partition("@")
        condition = {"type": type_, "status": value, **dict(zip(("reason", "message"), words, strict=False))}
        made.append({**condition, "observedGeneration": int(observed)} if observed else condition)
    metadata = {"generation": generation, "uid": "u1", **(metadata or {})}
    status = {"conditions": made, **status}
    return manifest("shop.test/v1", "App", "cart", "shop", metadata=metadata, spec=spec or {}, status=status)


def seen(subject, *others, **more):
    cluster = SimpleNamespace(get={Ref.of(each): each for each in others}.get)
    return Observation(**{"live": subject, "desired": {}, "cluster": cluster, **more})


@pytest.mark.parametrize(
    ("kind", "subject", "state"),
    [
        (kinds.COMPOSITE, live("Ready=True@2", "Synced=True@2"), "ready"),
        (kinds.COMPOSITE, live(), "waiting"),
        (kinds.COMPOSITE, live("Ready=True@1", "Synced=True@1"), "waiting"),
        (kinds.COMPOSITE, live("Ready=True@1", "Synced=True@2"), "waiting"),
        (kinds.COMPOSITE, live("Ready=True@2", "Synced=False@2"), "waiting"),
        (kinds.COMPOSITE, live("Ready=True", "Synced=True", "Responsive=True@1"), "waiting"),
        (kinds.COMPOSITE, live("Ready=True", "Synced=True", "Responsive=True@2"), "ready"),
        (kinds.COMPOSITE, live("Ready=True@2", "Synced=True@2", metadata=PAUSED), "failed"),
        (kinds.DEFINITION, live("Established=True@2"), "ready"),
        (kinds.DEFINITION, live("Established=True@1"), "waiting"),
        (kinds.DEFINITION_V1, live("Established=True@2", spec={"claimNames": {"kind": "A"}}), "waiting"),
        (kinds.PROVIDER, live("Installed=True@2", "Healthy=True@2"), "ready"),
        (kinds.PROVIDER, live("Installed=True@1", "Healthy=True@1"), "waiting"),
        (kinds.PROVIDER, live("Installed=True@2", "Healthy=False@2"), "waiting"),
        (
            kinds.FUNCTION,
            live("Installed=True", "Healthy=True", spec={"package": "b"}, currentIdentifier="a"),
            "waiting",
        ),
        (
            kinds.FUNCTION,
            live("Installed=False@2 InactivePackageRevision", spec={"revisionActivationPolicy": "Manual"}),
            "ready",
        ),
        (kinds.OPERATION, live("Succeeded=True@1"), "ready"),
        (kinds.OPERATION, live("Succeeded=False@1"), "failed"),
        (kinds.OPERATION, live("Succeeded=Unknown@2", "Synced=False@2"), "waiting"),
        (kinds.CRON_OPERATION, live("Scheduling=True@2"), "ready"),
        (kinds.CRON_OPERATION, live("Scheduling=False@2 ScheduleInvalid"), "failed"),
        (kinds.CRON_OPERATION, live("Scheduling=False@1 ScheduleInvalid"), "waiting"),
        (kinds.WATCH_OPERATION, live("Watching=True@2", "Synced=True@2"), "ready"),
        (kinds.WATCH_OPERATION, live("Watching=False@2 WatchFailed", "Synced=False@2"), "waiting"),
    ],
)
def test_states(kind, subject, state):
    assert kind.readiness(seen(subject)).state == state


def test_status_without_generations_counts_only_once_it_has_changed():
    before, after = (live("Ready=True", "Synced=True", generation=number) for number in (1, 2))
    assert kinds.COMPOSITE.readiness(seen(after, before=before)).state == "waiting"
    assert (
        kinds.COMPOSITE.readiness(seen(live("Ready=True", "Synced=True", url="new"), before=before)).state
        == "ready"
    )


def test_a_pause_that_was_asked_for_is_a_caveat():
    verdict = kinds.COMPOSITE.readiness(seen(live(metadata=PAUSED), desired={"metadata": PAUSED}))
    assert verdict.state == "ready" and "paused" in verdict.message


def composing(*names):
    return {
        "crossplane": {"resourceRefs": [{"apiVersion": "a/v1", "kind": "Part", "name": n} for n in names]}
    }


def part(name, *conditions):
    metadata = {"annotations": {KEY_ANNOTATION: name}}
    return manifest("a/v1", "Part", name, "shop", metadata=metadata, status=live(*conditions)["status"])


def test_the_resources_that_hold_a_composite_up_are_named():
    spec = composing("db", "dns", "fine", "lost")
    composite = live(
        "Synced=True@2", "Ready=False@2 Creating Unready resources: db, dns, and lost", spec=spec
    )
    parts = part("db", "Synced=False Denied quota exceeded"), part("dns"), part("fine", "Ready=True")
    assert kinds.COMPOSITE.readiness(seen(composite, *parts, elapsed=5)).message.endswith(
        "held up by Part shop/db: Synced=False (Denied: quota exceeded), "
        "Part shop/dns, Part shop/lost (not created)"
    )


def test_a_composite_is_gone_only_with_what_it_controls():
    composite = live(spec=composing("db", "borrowed"))
    remaining = kinds.COMPOSITE.removal(
        seen(composite, with_controller(part("db"), composite), part("borrowed"))
    )
    assert (remaining.state, remaining.message) == ("waiting", "still deleting Part shop/db")
    assert kinds.COMPOSITE.removal(seen(composite, part("borrowed"))).state == "ready"


def failing(subject, error):
    def get(_ref):
        raise error

    return seen(subject, cluster=SimpleNamespace(get=get))


DENIED = Denied("forbidden", status=403)


def test_an_outage_is_not_taken_for_the_composed_resources_being_gone():
    composite = live(spec=composing("db"))
    assert kinds.COMPOSITE.removal(failing(composite, Unreachable("timed out"))).state == "waiting"
    unreadable = kinds.COMPOSITE.removal(failing(composite, DENIED))
    assert unreadable.state == "ready" and "Part shop/db may remain" in unreadable.message


def claim(**spec):
    bound = {"apiVersion": "shop.test/v1", "kind": "XApp", "name": "cart-1"}
    return live("Ready=True@2", "Synced=True@2", spec={"resourceRef": bound, **spec})


def bound(*conditions):
    status = live(*conditions)["status"]
    return manifest("shop.test/v1", "XApp", "cart-1", metadata={"generation": 7}, spec={}, status=status)


@pytest.mark.parametrize(
    ("composites", "state", "said"),
    [
        ([bound("Ready=True@7", "Synced=True@7")], "ready", ""),
        ([bound("Ready=True@6", "Synced=True@6")], "waiting", "XApp cart-1: Crossplane has yet to report"),
        ([bound("Ready=True@6", "Synced=False@7")], "waiting", "XApp cart-1: Synced=False"),
        ([], "waiting", "XApp cart-1 is not created"),
    ],
)
def test_a_claim_that_says_ready_is_judged_by_its_composite(composites, state, said):
    verdict = kinds.COMPOSITE.readiness(seen(claim(), *composites))
    assert verdict.state == state and verdict.message.startswith(said)


def test_a_claim_whose_composite_may_not_be_read_is_ready_with_a_warning():
    verdict = kinds.COMPOSITE.readiness(failing(claim(), DENIED))
    assert verdict.state == "ready" and verdict.message.startswith("not confirmed")
    assert kinds.COMPOSITE.readiness(failing(claim(), Unreachable("timed out"))).state == "waiting"


def test_a_composite_with_a_field_named_as_a_claims_is_no_claim():
    assert kinds.COMPOSITE.readiness(seen(claim(crossplane={}))) == Readiness.ready()


def test_a_claim_is_gone_only_with_its_composite():
    assert kinds.COMPOSITE.removal(seen(claim(), bound())).message == "still deleting XApp cart-1"
    assert "compositeDeletePolicy" in kinds.COMPOSITE.removal(seen(claim())).message
    assert kinds.COMPOSITE.removal(seen(claim(compositeDeletePolicy="Foreground"))) == Readiness.ready()
