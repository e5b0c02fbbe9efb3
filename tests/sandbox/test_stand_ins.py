"""The stand-in framework, seen through the Deployment stand-in."""

from kubeplatform.model.ref import Ref
from kubeplatform.model.values import dig
from kubeplatform.sandbox.controllers import DELAY, FAIL, STALE
from tests.harness import eventually


def deploy(cluster, namespace, name="web", *, image="web:1", annotations=None):
    template = {
        "metadata": {"labels": {"app": name}},
        "spec": {"containers": [{"name": "c", "image": image}]},
    }
    body = {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "namespace": namespace, "annotations": annotations or {}},
        "spec": {"replicas": 2, "selector": {"matchLabels": {"app": name}}, "template": template},
    }
    cluster.apply(body)
    return Ref.of(body)


def progress(live):
    conditions = dig(live, "status", "conditions") or []
    reason = next((each["reason"] for each in conditions if each["type"] == "Progressing"), None)
    return dig(live, "status", "observedGeneration"), reason


def test_a_delay_shows_work_under_way_until_it_is_lifted(cluster, namespace):
    ref = deploy(cluster, namespace, annotations={DELAY: "forever"})
    eventually(lambda: progress(cluster.get(ref)) == (1, "ReplicaSetUpdated"))
    deploy(cluster, namespace)
    eventually(lambda: dig(cluster.get(ref), "status", "availableReplicas") == 2)


def test_stale_status_stays_as_it_was(cluster, namespace):
    ref = deploy(cluster, namespace)
    eventually(lambda: progress(cluster.get(ref)) == (1, "NewReplicaSetAvailable"))
    deploy(cluster, namespace, image="web:2", annotations={STALE: "forever"})
    # Changes are seen in order, so once a later object has its status the first has had its visit.
    later = deploy(cluster, namespace, "later")
    eventually(lambda: progress(cluster.get(later))[0])
    assert progress(cluster.get(ref)) == (1, "NewReplicaSetAvailable")
    assert cluster.get(ref)["metadata"]["generation"] == 2


def test_failure_quotes_the_message_asked_for(cluster, namespace):
    ref = deploy(cluster, namespace, annotations={FAIL: "no such image"})
    eventually(lambda: progress(cluster.get(ref)) == (1, "ProgressDeadlineExceeded"))
    assert cluster.get(ref)["status"]["conditions"][1]["message"] == "no such image"


def test_delays_overlap(cluster, namespace):
    # One after another, these would take 500 seconds.
    for index in range(100):
        deploy(cluster, namespace, f"web-{index}", annotations={DELAY: "5"})

    def available():
        return [
            dig(each, "status", "availableReplicas")
            for each in cluster.list("apps/v1", "Deployment", namespace)
        ]

    eventually(lambda: available() == [2] * 100)


def test_one_bad_annotation_holds_up_no_other_object(cluster, namespace):
    bad = deploy(cluster, namespace, "bad", annotations={DELAY: "soon"})
    good = deploy(cluster, namespace, "good")
    eventually(lambda: progress(cluster.get(good)) == (1, "NewReplicaSetAvailable"))
    assert progress(cluster.get(bad)) == (None, None)
    cluster.delete(bad, uid=cluster.get(bad)["metadata"]["uid"])
