"""Measures each pair side by side on a fresh sandbox, and prints medians and ratios."""

import argparse
import os
import platform
import subprocess
import sys

import psutil

from bench import report
from bench.lab import Lab
from bench.scenarios import SCENARIOS, Unmeasured
from kubeplatform.model.errors import PlatformError
from kubeplatform.sandbox.programs import find_programs
from kubeplatform.sandbox.runtime import Sandbox


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(SCENARIOS)} (default: all)")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each pair (default: 3)")
    parser.add_argument("--scale", type=float, default=1, help="multiplies each row's number of objects")
    args = parser.parse_args()
    if unknown := [name for name in args.rows if name not in SCENARIOS]:
        parser.error(f"no row is named {unknown[0]}; choose from {', '.join(SCENARIOS)}")
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")

    print(f"{_setting()} Medians of {args.repeats}.\n\n{report.HEADER}", flush=True)
    for name in args.rows or SCENARIOS:
        scenario = SCENARIOS[name]
        count = max(round(scenario.count * args.scale), 1)
        # The stand-ins would compete for the CPU, so a row that waits starts its own.
        with Sandbox(controllers=False) as sandbox:
            try:
                lines = list(report.rows(scenario.run(Lab(sandbox.access), args.repeats, count)))
            except Unmeasured as reason:
                lines = [report.unmeasured(name, str(reason))]
        print(*lines, sep="\n", flush=True)


def _setting() -> str:
    programs = find_programs()
    env = {**os.environ, "PULUMI_SKIP_UPDATE_CHECK": "true"}
    pulumi = subprocess.check_output([programs["pulumi"], "version"], env=env, text=True).strip()
    server = subprocess.check_output([programs["kube-apiserver"], "--version"], text=True).strip()
    return (
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()} on {platform.machine()}; "
        f"Python {platform.python_version()}, Pulumi {pulumi}, {server}."
    )


try:
    main()
except PlatformError as error:
    sys.exit(f"error: {error}")
except KeyboardInterrupt:
    sys.exit(130)
