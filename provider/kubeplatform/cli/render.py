"""`kubeplatform render`: its flags, and Crossplane's engine contract on standard input and output."""

import argparse
import re
import sys

from google.protobuf import json_format
from google.protobuf.message import DecodeError

from kubeplatform.cli.render_files import render_files
from kubeplatform.model.errors import PlatformError
from kubeplatform.render import protocol
from kubeplatform.render.messages import RenderRequest

_FATAL = 3
_DURATION_PART = re.compile(r"(\d{1,6}(?:\.\d+)?)(ms|s|m|h|$)")
_SECONDS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s XR COMPOSITION [FUNCTIONS] [options]\n"
        "       %(prog)s OPERATION [FUNCTIONS] [options]\n"
        "       %(prog)s [--json] [--timeout DURATION] < request > response"
    )
    parser.epilog = "Exits 0 on success, 3 if a function returned a fatal result, and 1 on any other error."
    parser.add_argument("files", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("--json", action="store_true", help="read and write the protocol as JSON, not binary")
    parser.add_argument("--timeout", type=_seconds, default="2m", metavar="DURATION", help="default: 2m")

    def repeatable(*flags: str, metavar: str, help: str) -> None:
        kind = _pair if "=" in metavar else str
        parser.add_argument(*flags, action="append", default=[], type=kind, metavar=metavar, help=help)

    repeatable("--function", metavar="NAME=ADDRESS", help="where a function listens, in plaintext")
    repeatable("-a", "--function-annotations", metavar="KEY=VALUE", help="an annotation for every function")
    repeatable("--function-credentials", metavar="PATH", help="the Secrets that steps name as credentials")
    repeatable("-o", "--observed-resources", metavar="PATH", help="the composed resources that exist")
    repeatable(
        "-e", "--required-resources", "--extra-resources", metavar="PATH", help="what functions may ask for"
    )
    repeatable("-s", "--required-schemas", metavar="PATH", help="OpenAPI v3 documents, as JSON files")
    repeatable("--context-values", metavar="KEY=VALUE", help="JSON or YAML for the first step's context")
    repeatable("--context-files", metavar="KEY=FILE", help="the same, from a file")
    parser.add_argument(
        "--xrd", metavar="FILE", help="gives the XR its defaults, and says if it is a legacy one"
    )
    parser.add_argument("-w", "--watched-resource", metavar="FILE", help="what set a WatchOperation off")
    for flags, summary in (
        (("-r", "--include-function-results"), "print results and events too"),
        (("-c", "--include-context"), "print the last step's context too"),
        (("-x", "--include-full-xr", "--include-full-operation"), "keep the input's own spec and metadata"),
    ):
        parser.add_argument(*flags, action="store_true", help=summary)


def run(args: argparse.Namespace) -> int:
    try:
        fatal = render_files(args) if args.files else _serve(args)
    except RecursionError:
        raise PlatformError("the input is nested too deeply to render") from None
    if fatal:
        print(f"error: {fatal}", file=sys.stderr)
    return _FATAL if fatal else 0


def _seconds(text: str) -> float:
    if not text or _DURATION_PART.sub("", text):
        raise argparse.ArgumentTypeError(f"{text!r} is no duration; write it as in 90s or 1m30s")
    return sum(float(number) * _SECONDS[unit] for number, unit in _DURATION_PART.findall(text))


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise argparse.ArgumentTypeError("expected a name, an equals sign and a value")
    return key, value


def _serve(args: argparse.Namespace) -> str:
    if sys.stdin.isatty():
        raise PlatformError("give an XR and a Composition, or pipe in a RenderRequest; see --help")
    data = sys.stdin.buffer.read()
    try:
        if args.json:
            request = json_format.Parse(data.decode("utf-8-sig"), RenderRequest())
        else:
            request = RenderRequest.FromString(data)
    except (DecodeError, json_format.ParseError, UnicodeDecodeError) as error:
        hint = "" if args.json else "; pass --json if it is JSON"
        raise PlatformError(f"cannot unmarshal render request: {error}{hint}") from None
    response, fatal = protocol.render(request, args.timeout)
    if args.json:
        print(json_format.MessageToJson(response, sort_keys=True))
    else:
        sys.stdout.buffer.write(response.SerializeToString(deterministic=True))
    return fatal
