"""`kubeplatform render` for people: manifests in files, and YAML printed as `crossplane render` does."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kubeplatform.families.crossplane.definitions import Definition
from kubeplatform.files import dump_yaml, parse_yaml, read_documents, read_text
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.ref import describe
from kubeplatform.model.values import Manifest, dig, with_metadata
from kubeplatform.render import composite, operation, runtimes
from kubeplatform.render.functions import Functions
from kubeplatform.render.objects import (
    OBJECT,
    PIPELINE,
    Event,
    conditions_of,
    meta,
    require_shape,
    with_field,
)
from kubeplatform.render.pipeline import Pipeline
from kubeplatform.render.sources import MemorySource, as_credentials, with_string_data_encoded

_FIXED_TIME = "2024-01-01T00:00:00Z"
_OUTPUT_VERSION = "render.crossplane.io/v1beta1"
_OPERATION_KINDS = ("Operation", "CronOperation", "WatchOperation")


@dataclass
class _Rendered:
    documents: list[Manifest]
    events: list[Event]
    context: Manifest | None
    fatal: str


def render_files(args: argparse.Namespace) -> str:
    """Returns the error, if a function returned a fatal result."""
    if args.json:
        raise PlatformError("--json is for a RenderRequest on standard input; give no files with it")
    first = _only(args.files[0], "an XR or an Operation")
    is_operation = first.get("apiVersion") == operation.API_VERSION and first.get("kind") in _OPERATION_KINDS
    xr_flags = {"--observed-resources": args.observed_resources, "--xrd": args.xrd}
    for flag, given in (xr_flags if is_operation else {"--watched-resource": args.watched_resource}).items():
        if given:
            raise PlatformError(f"{flag} has no meaning for {describe(first)}; leave it out")
    rendered = _render_operation(first, args) if is_operation else _render_composite(first, args)
    documents = [_with_fixed_times(document) for document in rendered.documents]
    if args.include_function_results:
        result = {"apiVersion": _OUTPUT_VERSION, "kind": "Result"}
        documents += (
            {**result, "severity": e.type, "reason": e.reason, "message": e.message} for e in rendered.events
        )
    if args.include_context:
        documents.append({"apiVersion": _OUTPUT_VERSION, "kind": "Context", "fields": rendered.context or {}})
    if not rendered.fatal:
        sys.stdout.buffer.write("".join(f"---\n{dump_yaml(document)}" for document in documents).encode())
    return rendered.fatal


def _render_composite(xr: Manifest, args: argparse.Namespace) -> _Rendered:
    if len(args.files) < 2:
        raise PlatformError(
            f"{describe(xr)} needs a Composition: kubeplatform render XR COMPOSITION [FUNCTIONS]"
        )
    composition = _only(args.files[1], "a Composition", kind="Composition")
    if dig(composition, "spec", "mode") not in (None, "Pipeline") or not dig(composition, "spec", "pipeline"):
        raise PlatformError(
            f"{describe(composition)} has no function pipeline; only mode: Pipeline can be rendered"
        )
    xrd = _only(args.xrd, "an XRD", kind="CompositeResourceDefinition") if args.xrd else None
    legacy = composite.legacy_by(xrd, xr)
    if xrd is not None:
        if xr["apiVersion"] not in Definition(xrd).served:
            raise PlatformError(f"{describe(xrd)} does not serve {xr['apiVersion']}, the XR's version")
        xr = Definition(xrd).with_defaults(xr)
    observed = _manifests(args.observed_resources)
    stored = composite.as_stored(xr, observed, legacy)
    with _functions(composition, args.files[2:], args) as functions:
        pipeline = Pipeline(functions, _source([stored, *observed], args), _context(args))
        outcome = composite.reconcile(stored, composition, pipeline, legacy=legacy)
    shown = _merged(xr, outcome.composite) if args.include_full_xr else outcome.composite
    return _Rendered([shown, *outcome.resources.values()], outcome.events, pipeline.context, outcome.fatal)


def _render_operation(given: Manifest, args: argparse.Namespace) -> _Rendered:
    if given["kind"] != "Operation":
        given = with_metadata(operation.template_of(given), name=meta(given, "name"))
    stored = operation.as_stored(given)
    watched = [_only(args.watched_resource, "the watched resource")] if args.watched_resource else []
    if watched:
        stored = operation.requiring_watched(stored, *watched)
    with _functions(stored, args.files[1:], args) as functions:
        pipeline = Pipeline(functions, _source([stored, *watched], args), _context(args))
        outcome = operation.operate(stored, pipeline)
    if outcome.operation is None:
        raise PlatformError(
            f"{describe(stored)} has finished or is being deleted; remove its status to run it"
        )
    shown = {key: value for key, value in outcome.operation.items() if key != "spec" or args.include_full_xr}
    return _Rendered([shown, *outcome.resources.values()], outcome.events, pipeline.context, outcome.fatal)


def _manifests(paths: Sequence[str], kind: str = "") -> list[Manifest]:
    documents = read_documents(paths) if paths else []
    for document in documents:
        require_shape(document.manifest, OBJECT, document.origin)
        if kind and document.manifest.get("kind") != kind:
            raise PlatformError(f"{document.origin}: expected a {kind}, found {describe(document.manifest)}")
    return [document.manifest for document in documents]


def _only(path: str, what: str, kind: str = "") -> Manifest:
    found = _manifests([path], kind)
    if len(found) != 1:
        raise PlatformError(f"{path} must hold just {what}, but holds {len(found)} objects")
    return found[0]


def _functions(owner: Manifest, paths: Sequence[str], args: argparse.Namespace) -> Functions:
    steps = dig(owner, "spec", "pipeline") or []
    require_shape(steps, PIPELINE, describe(owner), ("spec", "pipeline"))
    annotated = {
        meta(each, "name"): dig(each, "metadata", "annotations") for each in _manifests(paths, "Function")
    }
    addresses = dict(args.function)
    for name in (dig(step, "functionRef", "name") or "" for step in steps):
        annotations = {**(annotated.get(name) or {}), **dict(args.function_annotations)}
        if not addresses.setdefault(name, runtimes.development_address(annotations)):
            raise PlatformError(
                f'function "{name}" has no address, and nothing is started in Docker. Run it, then pass '
                f"--function {name}=HOST:PORT, or annotate it {runtimes.RUNTIME}: Development"
            )
    return Functions(addresses, args.timeout)


def _source(own: Sequence[Manifest], args: argparse.Namespace) -> MemorySource:
    credentials = map(as_credentials, _manifests(args.function_credentials))
    others = map(with_string_data_encoded, (*_manifests(args.required_resources), *credentials))
    return MemorySource([*own, *others], _manifests(args.required_schemas))


def _context(args: argparse.Namespace) -> Manifest:
    def value(text: str, origin: str) -> Any:
        values = parse_yaml(text, origin)
        if len(values) > 1:
            raise PlatformError(f"{origin} must hold one value, but holds {len(values)} documents")
        return values[0] if values else None

    context = {key: value(read_text(path), path) for key, path in args.context_files}
    return context | {key: value(text, f"--context-values {key}") for key, text in args.context_values}


def _merged(base: Any, overlay: Any) -> Any:
    if isinstance(base, dict) and isinstance(overlay, dict):
        return base | {key: _merged(base.get(key), value) for key, value in overlay.items()}
    return overlay


def _with_fixed_times(manifest: Manifest) -> Manifest:
    """The same input prints the same output, so that it can be kept as a golden file."""
    conditions = conditions_of(manifest)
    if not conditions or not isinstance(conditions, list) or not all(isinstance(c, dict) for c in conditions):
        return manifest
    fixed = [{**each, "lastTransitionTime": _FIXED_TIME} for each in conditions]
    return with_field(manifest, ("status", "conditions"), fixed)
