"""What an Operation would apply."""

from kubeplatform.model.values import dig
from tests.crossplane.manifests import manifest, operation, step
from tests.harness import unique


def test_an_operation_shows_what_it_applies_and_is_not_called_once_run(platform, namespace):
    def note(name, **data):
        return manifest("v1", "ConfigMap", name, namespace, data=data)

    platform.cluster.apply(note("old", by="nobody", kept="yes"))
    given = {"resources": {"new": note("new"), "old": note("old", by="operation")}}
    once = operation(unique("once"), step(platform.function, given=given))
    assert platform.forecast(once) == [
        "Its run: 1 to change, 1 to add",
        f"  ~ ConfigMap {namespace}/old (old)",
        '      ~ data.by: "nobody" => "operation"',
        f"  + ConfigMap {namespace}/new (new)",
    ]
    platform.cluster.apply(once)
    platform.settle(once, "Succeeded")
    assert platform.forecast(once) == []
    assert (
        len(
            [
                each
                for each in platform.server.requests
                if dig(each, "input", "resources") == given["resources"]
            ]
        )
        == 2
    )


def test_cron_and_watch_operations_show_one_run(platform, namespace):
    applying = step(
        platform.function, given={"resources": {"a": manifest("v1", "ConfigMap", "a", namespace)}}
    )
    cron = operation(unique("cron"), applying, kind="CronOperation", schedule="@daily")
    assert platform.forecast(cron) == ["A run now: 1 to add", f"  + ConfigMap {namespace}/a (a)"]

    watched = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "namespace": namespace,
        "matchLabels": {"watched": "yes"},
    }
    watch = operation(unique("watch"), applying, kind="WatchOperation", watch=watched)
    assert platform.forecast(watch) == ["Not rendered: nothing that it watches exists yet"]
    prices = manifest("v1", "ConfigMap", "prices", namespace, metadata={"labels": {"watched": "yes"}})
    assert f"shown for ConfigMap {namespace}/prices" in platform.forecast(watch, prices)[-1]
