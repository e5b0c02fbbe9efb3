"""Installs the sandbox's programs ahead of the tests, which would hide the progress."""

import argparse
import sys
from pathlib import Path

from kubeplatform.model.errors import PlatformError
from kubeplatform.sandbox.programs import PROGRAMS, Program, find_programs, link_programs

ACTIONLINT = Program("actionlint", ["-version"], (1, 7, 0), ["actionlint==1.7.12"])

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--actionlint", action="store_true", help="install actionlint too")
parser.add_argument("--link", type=Path, metavar="DIR", help="link the programs into this folder")
args = parser.parse_args()
try:
    programs = {**find_programs(PROGRAMS), **find_programs([ACTIONLINT] if args.actionlint else [])}
except PlatformError as error:
    sys.exit(f"error: {error}")
if args.link:
    link_programs(programs, args.link)
