"""`kubeplatform sandbox start|stop|env|platform`."""

import argparse
import shlex
import signal
import sys
from contextlib import suppress
from pathlib import Path

from kubeplatform.model.errors import PlatformError
from kubeplatform.sandbox import service
from kubeplatform.sandbox.programs import cache_directory


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", required=True)
    start = actions.add_parser("start", help="start the sandbox, and leave it running")
    start.add_argument(
        "--crds",
        action="append",
        default=[],
        metavar="PATH",
        help="a file or folder of CRDs to install in place of the generated ones; may be repeated",
    )
    start.add_argument("--no-controllers", action="store_true", help="leave out the stand-in controllers")
    start.add_argument("--foreground", action="store_true", help="stay attached, and stop on Ctrl-C")
    stop = actions.add_parser("stop", help="stop the sandbox, and discard its cluster and its stacks")
    env = actions.add_parser("env", help="print the shell commands that aim kubectl and pulumi at it")
    platform = actions.add_parser(
        "platform", help="serve a stand-in for vCluster Platform's API until Ctrl-C"
    )
    for action, handler in ((start, _start), (stop, _stop), (env, _env), (platform, _platform)):
        action.set_defaults(action=handler)
        action.add_argument(
            "--dir",
            type=Path,
            metavar="PATH",
            help="where the sandbox keeps its files, to run several (default: in the user's cache)",
        )


def run(args: argparse.Namespace) -> int:
    args.action(args, (args.dir or cache_directory() / "sandbox").absolute())
    return 0


def _start(args: argparse.Namespace, home: Path) -> None:
    chosen = f" --dir {shlex.quote(str(home))}" if args.dir else ""

    def announce(server: str) -> None:
        operators = "no controllers" if args.no_controllers else "stand-ins for the operators"
        print(f"The sandbox is running at {server}, with {operators}.")
        print(f'  Use it:   eval "$(kubeplatform sandbox env{chosen})"')
        print(f"  Stop it:  {'Ctrl-C' if args.foreground else f'kubeplatform sandbox stop{chosen}'}")
        sys.stdout.flush()

    print("Starting the sandbox.", file=sys.stderr, flush=True)
    start = service.serve if args.foreground else service.start
    start(home, crds=args.crds, controllers=not args.no_controllers, announce=announce)


def _stop(_args: argparse.Namespace, home: Path) -> None:
    print("The sandbox has stopped." if service.stop(home) else f"No sandbox is running in {home}.")


def _env(_args: argparse.Namespace, home: Path) -> None:
    try:
        variables = service.access(home).env
    except PlatformError:
        # `eval` of nothing succeeds, and what follows its && would then run against the real cluster.
        print("false")
        raise
    for name, value in variables.items():
        print(f"export {name}={shlex.quote(value)}")


def _platform(_args: argparse.Namespace, home: Path) -> None:
    from kubeplatform.sandbox.platform import StandInPlatform

    access = service.access(home)
    with StandInPlatform(access) as platform, suppress(KeyboardInterrupt):
        print("A stand-in for vCluster Platform is running. Give kp.Provider these:")
        print(f"  platform_url  {platform.url}")
        print(f"  access_key    {platform.access_key}")
        print(f"  ca_data       the text of {access.directory / 'pki' / 'ca.crt'}", flush=True)
        signal.pause()
