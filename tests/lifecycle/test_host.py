"""The way through Pulumi's properties, and the workarounds for its host."""

import asyncio
import gc
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pulumi.runtime import rpc

from kubeplatform.dynamic import host, wire
from kubeplatform.dynamic.collector import collect_less_often

SCALARS = [
    None,
    True,
    0,
    3,
    -(2**60),
    2**53 + 1,
    0.25,
    "",
    "a",
    "(null)",
    "(text) a",
    "(integer) 4",
    rpc.UNKNOWN,
]
KEYS = ["a", "node_selector", "__hidden", "(text) b", "a.b/c", rpc._special_sig_key]


def value(rng, depth=3):
    if depth == 0 or rng.random() < 0.3:
        return rng.choice(SCALARS)
    if rng.random() < 0.4:
        return [value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    return {key: value(rng, depth - 1) for key in sorted(rng.sample(KEYS, rng.randint(0, 3)))}


def canonical(data):
    """Unlike `==`, tells 1 from 1.0 and True."""
    if isinstance(data, dict):
        return {key: canonical(item) for key, item in data.items()}
    return [canonical(item) for item in data] if isinstance(data, list) else repr(data)


def test_any_json_survives_pulumis_own_serialisation():
    rng = random.Random(1)
    sent = {f"value{n}": value(rng) for n in range(300)}
    loop = asyncio.new_event_loop()
    struct = loop.run_until_complete(rpc.serialize_properties(wire.encode(sent), {}))
    loop.close()
    assert canonical(wire.decode(rpc.deserialize_properties(struct, True, False))) == canonical(sent)


def test_the_secret_mark_is_pulumis_and_is_never_nested():
    encoded = wire.encode({"a": {"b": 1}, "c": 2}, [("a", "b"), ("a",), ("missing", 0)])
    assert rpc.is_rpc_secret(encoded["a"])
    assert (rpc.unwrap_rpc_secret(encoded["a"]), encoded["c"]) == ({"b": 1}, 2)


def test_the_thread_limit_is_lifted_for_work_already_queued():
    queued, together = threading.Event(), threading.Barrier(10, timeout=60)

    def first():
        queued.wait(60)
        lifted = host.lift_thread_limit(threading.current_thread())
        together.wait()
        return lifted

    with ThreadPoolExecutor(max_workers=1) as executor:
        results = [executor.submit(first), *(executor.submit(together.wait) for _ in range(9))]
        queued.set()
        assert results[0].result() is True


@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        (["python", "-u", "-m", "pulumi.dynamic"], 700, 100_000),
        (["python", "/opt/pulumi/pulumi-language-python-exec", "."], 700, 100_000),
        (["python", "/opt/pulumi/pulumi-language-python-exec", "."], 0, 0),
        (["python", "server.py"], 700, 700),
    ],
)
def test_the_collector_is_slowed_only_in_pulumis_own_processes(command, before, after, monkeypatch):
    thresholds = gc.get_threshold()
    monkeypatch.setattr("sys.orig_argv", command)
    try:
        gc.set_threshold(before)
        collect_less_often()
        assert gc.get_threshold() == (after, *thresholds[1:])
    finally:
        gc.set_threshold(*thresholds)


def test_a_host_of_another_build_is_left_alone():
    assert host.lift_thread_limit(threading.main_thread()) is False
