"""The provider of every resource that owns entries of a shared object."""

import json
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import Any

from pulumi.dynamic import CheckResult, CreateResult, DiffResult, ReadResult, UpdateResult

from kubeplatform.dynamic import wire
from kubeplatform.dynamic.base import BaseProvider, Run, claimant_of, redacted
from kubeplatform.dynamic.properties import RECORD
from kubeplatform.lifecycle import parts
from kubeplatform.lifecycle.parts import Holding, Share
from kubeplatform.lifecycle.records import from_stored, to_stored
from kubeplatform.lifecycle.right_cluster import is_outage, unless_forgotten
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.redaction import Redactor
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import UNKNOWN, NotKnownYet, has_unknown

INPUTS = ("object", "entries")
OUTPUTS = ("uid", "secrets")

Properties = dict[str, Any]


class PartProvider(BaseProvider):
    def check(self, _olds: Properties, news: Properties) -> CheckResult:
        run = self.take_run(_key(news), news)
        if run["preview"] and not _olds and (share := _share(news, run)):
            self._foresee(share, run, None)
        return CheckResult(news, [])

    def diff(self, _id: str, _olds: Properties, _news: Properties) -> DiffResult:
        held, run = _holding(_olds), self.run_of(_key(_news))
        if run is None:
            return DiffResult(changes=held.observed is not None)
        share = _share(_news, run)
        host = wire.decode(_news["object"])
        if has_unknown(host) or host != asdict(held.share.host):
            return DiffResult(replaces=["object"])
        if share == held.share and held.observed is None:
            return DiffResult(changes=False)
        if share and run["preview"]:
            self._foresee(share, run, held)
        # Left undecided, the engine compares the inputs itself, and then shows only what changed.
        before = held.share.entries if held.observed is None else held.observed
        visible = share is None or share.entries != before
        return DiffResult(changes=None if visible else True)

    def _foresee(self, share: Share, run: Run, held: Holding | None) -> None:
        with _hiding(share), self.where_possible(run["preview"]["told"]):
            try:
                parts.foresee(self.session, share, claimant_of(run), held)
            except PlatformError as error:
                if not is_outage(error):
                    raise
                raise NotKnownYet(f"who owns the entries of shared objects ({error})") from error

    def create(self, props: Properties) -> CreateResult:
        held = self._write(props, None)
        return CreateResult(f"{held.share.host.key}#{held.claim}", _outputs(held))

    def update(self, _id: str, _olds: Properties, _news: Properties) -> UpdateResult:
        return UpdateResult(_outputs(self._write(_news, _holding(_olds))))

    def _write(self, inputs: Properties, held: Holding | None) -> Holding:
        run = self.run_of(_key(inputs))
        if run is None or (share := _share(inputs, run)) is None:
            raise PlatformError("Pulumi asked for a write that it had not checked")
        with _hiding(share):
            return parts.write(self.session, share, claimant_of(run), held, name=run.get("name", ""))

    def read(self, id_: str, props: Properties) -> ReadResult:
        stored, session, held = _holding(props), self.stored_session, None
        share = stored.share
        with _hiding(share), unless_forgotten(stored.cluster, share.host, session.say):
            held = parts.refresh(session, stored)
        if held is None:
            return ReadResult("", {})
        # Pulumi diffs old inputs against new, so drift is shown by passing it off as the old inputs.
        shown = share.entries if held.observed is None else held.observed
        return ReadResult(id_, _outputs(held), part_inputs(share.host, shown, secret=share.secret))

    def delete(self, _id: str, _props: Properties) -> None:
        held, session = _holding(_props), self.stored_session
        with _hiding(held.share), unless_forgotten(held.cluster, held.share.host, session.say):
            parts.delete(session, held)


def part_inputs(host: Ref, entries: Mapping[str, Any], *, secret: bool) -> Properties:
    """Either may be UNKNOWN."""
    inputs = {"object": host if host is UNKNOWN else asdict(host), "entries": entries}
    encoded: Properties = wire.encode(inputs, [("entries",)] if secret else [])
    return encoded


def _key(inputs: Properties) -> str:
    """The host passes no URN, but two resources of one program never declare one entry."""
    return repr([wire.decode(inputs.get(name)) for name in INPUTS])


def _share(inputs: Properties, run: Run) -> Share | None:
    """None while any of it is unknown."""
    host, entries = (wire.decode(inputs.get(name, {})) for name in INPUTS)
    if has_unknown([host, entries]):
        return None
    return Share(part_name=run["part"], host=Ref(**host), entries=entries, secret=run.get("secret", False))


def _hiding(share: Share) -> AbstractContextManager[None]:
    return redacted(Redactor([dict(share.entries), list(share.entries)] if share.secret else ()))


def _holding(outputs: Properties) -> Holding:
    return Holding.from_data(from_stored(outputs[RECORD]))


def _outputs(held: Holding) -> Properties:
    record = to_stored(held.to_data())
    secrets = {"secrets": wire.secret(json.dumps(held.secret_outputs))} if held.secret_outputs else {}
    return {
        RECORD: wire.secret(record) if secrets or held.share.secret else record,
        "uid": held.uid,
        **secrets,
    }
