"""`kubeplatform convert FILE...` and `kubeplatform convert --live KIND[/NAME]...`."""

import argparse
import shlex
import sys
from collections.abc import Iterator

from kubeplatform.checks import run_checks
from kubeplatform.convert import LiveObjects, convert
from kubeplatform.files import Document, read_documents
from kubeplatform.kube import Connection, connect
from kubeplatform.kube.connection import is_kubeconfig_text
from kubeplatform.model.errors import PlatformError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="a file, a folder, a glob, or - for stdin")
    live = parser.add_argument_group("reading a cluster instead")
    live.add_argument(
        "--live",
        action="extend",
        nargs="+",
        default=[],
        metavar="KIND[/NAME]",
        help="objects to adopt, such as applications, project/shop or argocd.Repository",
    )
    where = live.add_mutually_exclusive_group()
    where.add_argument("-n", "--namespace", help="look only here")
    where.add_argument("-A", "--all-namespaces", action="store_true", help="look everywhere (the default)")
    live.add_argument("--kubeconfig", metavar="PATH", help="default: found as kubectl finds it")
    live.add_argument("--context", help="default: the kubeconfig's current one")
    parser.set_defaults(refuse=parser.error)


def run(args: argparse.Namespace) -> int:
    if bool(args.files) == bool(args.live):
        args.refuse("give either files or --live")
    if args.files and (args.namespace or args.kubeconfig or args.context):
        args.refuse("--namespace, --kubeconfig and --context go with --live")
    documents = _live_documents(args) if args.live else read_documents(args.files)
    if not documents:
        raise PlatformError(f"{', '.join(args.files or args.live)}: there is no object to convert")

    program = convert(documents, adopt=bool(args.live))
    # Python reads source as UTF-8, whatever the terminal's encoding.
    sys.stdout.buffer.write(program.text.encode())
    sys.stdout.flush()
    for note in (*program.notes, *_connection_notes(args)):
        _note(note)
    for finding in run_checks(program.subjects).findings:
        if finding.severity == "error":
            _note(f"a preview will refuse {finding}")
    if program.secrets:
        _note("secret values are left out; the top of the program lists the config keys to set")
    return 0


def _live_documents(args: argparse.Namespace) -> list[Document]:
    cluster = connect(Connection(kubeconfig=args.kubeconfig, context=args.context))
    objects = LiveObjects(cluster, args.namespace or "")
    documents = objects.documents(args.live)
    for note in objects.notes:
        _note(note)
    return documents


def _connection_notes(args: argparse.Namespace) -> Iterator[str]:
    """A program names no cluster, and would adopt and overwrite namesakes in whichever is current."""
    kubeconfig = args.kubeconfig and ("PATH" if is_kubeconfig_text(args.kubeconfig) else args.kubeconfig)
    for setting, value in {"kubeconfig": kubeconfig, "context": args.context}.items():
        if value:
            command = f"pulumi config set kubeplatform:{setting} {shlex.quote(value)}"
            yield f"the program does not say which cluster it is for; run `{command}` before `pulumi up`"


def _note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)
