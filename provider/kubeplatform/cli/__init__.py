"""The `kubeplatform` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from kubeplatform.model.errors import PlatformError

_COMMANDS = {
    "check": "run the preview's offline checks on manifests",
    "convert": "print a Pulumi program that creates the same objects",
    "render": "run a Crossplane pipeline and print what it composes",
    "sandbox": "run a local control plane to try things on",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # The Crossplane CLI runs the engine that --crossplane-binary names as `BINARY internal render`.
    if words[:2] == ["internal", "render"]:
        del words[0]
    parser = argparse.ArgumentParser(prog="kubeplatform", description="Tools of pulumi-kubeplatform.")
    parser.add_argument("--version", action="version", version=_version() if "--version" in words else "")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        # Only the chosen command is imported: the others' libraries are slow to load.
        if words[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name may be more than the terminal can show.
    try:
        exit_code: int = args.run(args)
        sys.stdout.flush()
    except PlatformError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would fail again in its own last flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return exit_code


def _version() -> str:
    from importlib.metadata import version

    return version("pulumi-kubeplatform")
