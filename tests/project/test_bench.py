"""The benchmark runs, and judges by medians. What it measures is not asserted here."""

import os
import subprocess
import sys

from bench.lab import Sample
from bench.report import rows
from bench.scenarios import Pair
from tests.harness import ROOT


def pair(ours, theirs, megabytes=100):
    measured = Sample(
        objects=100, seconds=ours, requests=250, peak_bytes=megabytes * 10**6, state_bytes=120_000
    )
    return Pair("Up", measured, "kubectl", Sample(100, theirs, 0, 0), at_most=1.5, megabytes_at_most=600)


def test_a_row_gives_the_ratio_of_medians():
    assert list(rows([pair(3, 2), pair(60, 2), pair(2, 9)])) == [
        "| Up | 3.0 s | kubectl, 2.0 s | 1.50x | 1.5x, 600 MB: met | 2.50 (250 in all) | 1,200 B | 100 MB |"
    ]


def test_too_much_time_or_memory_is_a_miss():
    assert "MISSED" in next(rows([pair(3.1, 2)]))
    assert "MISSED" in next(rows([pair(1, 2), pair(1, 2, megabytes=601), pair(1, 2)]))


def test_a_row_runs(pulumi_env):
    command = [sys.executable, "-m", "bench", "preview", "--repeats=1"]
    table = subprocess.check_output(command, cwd=ROOT, env=os.environ | pulumi_env, text=True)
    work, ours, against, *_ = table.splitlines()[-1].strip("| ").split(" | ")
    assert work == "Preview of 1 typed"
    assert float(ours.removesuffix(" s")) > 0
    assert against.startswith("floor, ")
