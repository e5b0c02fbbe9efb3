"""The shape of an Application, whatever its project."""

import re
from collections.abc import Iterator

from kubeplatform.families.argocd.checks.support import repeats, where_known
from kubeplatform.families.argocd.specs import effective_sources, text_at
from kubeplatform.families.argocd.syntax.scalars import parse_int
from kubeplatform.model.duration import parse_duration
from kubeplatform.model.findings import Problem, Rule
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Subject
from kubeplatform.model.values import UNKNOWN, Manifest, Path, dig

SOURCE = Rule("argocd-source-shape", "error", "An Application's source is incomplete or contradicts itself.")
HIDDEN = Rule("argocd-source-ignored", "warning", "Argo CD will not read this source, or these values.")
DESTINATION = Rule("argocd-destination-shape", "error", "A destination needs one of `server` and `name`.")
BACKOFF = Rule("argocd-retry-backoff", "error", "A retry's backoff is not a duration.")
OPERATION = Rule(
    "argocd-declared-operation", "warning", "A declared `operation` is run again by every update."
)

_TOOLS = ("helm", "kustomize", "directory", "plugin")


def check_sources(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    spec = subject.manifest["spec"]
    sources = effective_sources(spec)
    if not sources:
        yield SOURCE.at(("spec",), "there is nothing to deploy; set source, sources or sourceHydrator")
        return
    winner = sources[0][0][0]
    for path, source in sources:
        with where_known(inventory):
            yield from _check_source(source, ("spec", *path), winner)
    for field in ("source", "sources"):
        if field != winner and spec.get(field):
            yield HIDDEN.at(
                ("spec", field), f"Argo CD ignores it because {winner} is set; remove one of them"
            )
    if winner == "sources":
        yield from _check_refs(spec["sources"])
    if winner == "sourceHydrator":
        for part in ("syncSource", "hydrateTo"):
            if dig(spec, winner, part) is not None and not text_at(spec, winner, part, "targetBranch"):
                yield SOURCE.at(("spec", winner, part, "targetBranch"), "it is empty; name a branch")


def _check_source(source: Manifest, path: Path, field: str | int) -> Iterator[Problem]:
    def given(key: str) -> bool:
        return source.get(key) is UNKNOWN or bool(source.get(key))

    if not given("repoURL"):
        yield SOURCE.at((*path, "repoURL"), "it is empty; give the repository's URL")
    needed = {"source": ("path", "chart"), "sources": ("path", "chart", "ref")}.get(str(field), ())
    if needed and not any(map(given, needed)):
        yield SOURCE.at(path, f'it needs {" or ".join(needed)}; for the repository\'s root, set path to "."')
    if given("chart") and not given("targetRevision"):
        yield SOURCE.at((*path, "targetRevision"), "a chart needs a version; set targetRevision")
    tools = [tool for tool in _TOOLS if _selects_tool(source, tool, normalised=field == "source")]
    if len(tools) > 1:
        yield SOURCE.at(path, f"{' and '.join(tools)} exclude each other; keep one")
    if dig(source, "helm", "valuesObject") is not None and dig(source, "helm", "values"):
        yield HIDDEN.at((*path, "helm", "values"), "valuesObject replaces it whole; merge the two into one")


def _selects_tool(source: Manifest, tool: str, *, normalised: bool) -> bool:
    settings = source.get(tool)
    if settings is None or settings is UNKNOWN:
        return False
    # The controller drops an empty `helm`, `kustomize` or `directory`, but only from `source`.
    return tool == "plugin" or not normalised or _sets_anything(settings)


def _sets_anything(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_sets_anything, value.values()))
    return value is not UNKNOWN and bool(value)


def _check_refs(sources: list[Manifest]) -> Iterator[Problem]:
    refs = [text_at(source, "ref") for source in sources]
    for index, ref in enumerate(refs):
        if ref is not UNKNOWN and ref and not re.fullmatch(r"[\w-]+", ref, re.ASCII):
            yield SOURCE.at(("spec", "sources", index, "ref"), "use only letters, digits, - and _")
    for index, earlier in repeats(refs):
        if refs[index]:
            yield SOURCE.at(("spec", "sources", index, "ref"), f"sources[{earlier}] has it too; rename one")


def check_destination(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    destination = subject.manifest["spec"]["destination"]
    if bool(destination.get("server")) == bool(destination.get("name")):
        fault = "both server and name are set" if destination.get("name") else "no cluster is named"
        yield DESTINATION.at(("spec", "destination"), f"{fault}; give exactly one of server and name")


def check_sync_settings(subject: Subject, inventory: Inventory) -> Iterator[Problem]:
    if subject.manifest.get("operation") is not None:
        yield OPERATION.at(
            ("operation",), "Argo CD removes it when done, so each update syncs again; use sync=True instead"
        )
    for field in ("duration", "maxDuration"):
        path = ("spec", "syncPolicy", "retry", "backoff", field)
        text = text_at(subject.manifest, *path)
        if text and parse_int(text) is None and parse_duration(text) is None:
            yield BACKOFF.at(path, f"{text!r} is not a duration; write seconds, or a form such as 30s or 2m")
