"""The verbs of `model.cluster.Cluster`, and the one place that decides that an object is gone."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

from kubeplatform.kube.connection import Connection
from kubeplatform.kube.discovery import SETTLE_SECONDS, Discovery
from kubeplatform.kube.endpoint import PLATFORM_GROUP
from kubeplatform.kube.identity import Identity
from kubeplatform.kube.replies import Missing
from kubeplatform.kube.request import Request, api_path, label_selector, segment
from kubeplatform.kube.shared import Shared
from kubeplatform.kube.watch import Changes, Watches, changed_objects
from kubeplatform.model.cluster import FIELD_MANAGER, ApiResource
from kubeplatform.model.errors import ApiError, Conflict, KindNotServed, PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig

if TYPE_CHECKING:
    from kubeplatform.kube.transport import Transport

_T = TypeVar("_T")
_PAGE_SIZE = 500
_connecting = threading.Lock()


def connect(connection: Connection) -> Client:
    """This process's one client for a connection. Nothing is read or sent until it is used."""
    with _connecting:
        return _client(connection)


@cache
def _client(connection: Connection) -> Client:
    return Client(connection)


def _open(connection: Connection) -> Transport:
    from kubeplatform.kube.locate import locate

    endpoint = locate(connection)

    from kubeplatform.kube.transport import Transport  # A run with no cluster never pays for urllib3.

    return Transport(endpoint)


class Client:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._transport = Shared(partial(_open, connection), remember_failure=5)
        self._discovery = Discovery(self._send)
        self._identity = Identity(self._transport.get)
        self._watches = Watches(self._transport.get)

    @property
    def address(self) -> str:
        return self._transport.get().endpoint.server

    @property
    def default_namespace(self) -> str:
        return self.connection.namespace or self._transport.get().endpoint.namespace

    def identity(self, namespace: str = "") -> dict[str, str]:
        """Marks that tell this cluster from others. Compare them with `identity.same_cluster`."""
        return self._identity.marks(namespace or self.default_namespace)

    def resource(self, api_version: str, kind: str) -> ApiResource:
        return self._discovery.resource(api_version, kind)

    def get(self, ref: Ref) -> Manifest | None:
        """An object whose version is no longer served is read at a version that is."""

        def read(collection: str) -> Manifest:
            return self._object(Request("GET", f"{collection}/{segment(ref.name, 'name')}"))

        return self._unless_gone(ref, read)

    def list(
        self, api_version: str, kind: str, namespace: str = "", *, labels: Mapping[str, str] | None = None
    ) -> Sequence[Manifest]:
        selector = label_selector(labels or {})

        def read(collection: str, limit: str = str(_PAGE_SIZE)) -> Sequence[Manifest]:
            items, position = [], ""
            while True:
                query = {"labelSelector": selector, "limit": limit, "continue": position}
                try:
                    page = self._object(Request("GET", collection, query))
                except ApiError as error:
                    if error.status != 410 or not position:
                        raise
                    return read(collection, limit="")  # The snapshot expired. One whole list cannot.
                items += [
                    {"apiVersion": api_version, "kind": kind, **item} for item in page.get("items") or ()
                ]
                if not (position := dig(page, "metadata", "continue")):
                    return items

        return self._call(Ref(api_version, kind, "", namespace), read, all_namespaces=True)

    def apply(self, body: Manifest, *, manager: str = FIELD_MANAGER, dry_run: bool = False) -> Manifest:
        query = {**_write_query(manager, dry_run), "force": "true"}
        return self._patch(Ref.of(body), "", query, body, "application/apply-patch+yaml", repeatable=True)

    def create(self, body: Manifest, *, manager: str = FIELD_MANAGER, dry_run: bool = False) -> Manifest:
        metadata = body.get("metadata") or {}
        ref = Ref(body["apiVersion"], body["kind"], metadata.get("name", ""), metadata.get("namespace") or "")

        def post(collection: str) -> Manifest:
            repeatable = bool(ref.name) or not metadata.get("generateName")
            request = Request("POST", collection, _write_query(manager, dry_run), body, repeatable=repeatable)
            try:
                return self._object(request)
            except Conflict:
                # When a reply is lost, the retry collides with what the first attempt made.
                if request.maybe_done and (live := self.get(ref)) and _made_from(live, metadata, manager):
                    return live
                raise

        with self._writing(ref):
            return self._call(ref, post)

    def patch(
        self,
        ref: Ref,
        patch: Manifest | Sequence[Manifest],
        *,
        manager: str = FIELD_MANAGER,
        subresource: str = "",
    ) -> Manifest:
        suffix = f"/{segment(subresource, 'subresource')}" if subresource else ""
        merge = isinstance(patch, dict)
        content_type = "application/merge-patch+json" if merge else "application/json-patch+json"
        repeatable = isinstance(patch, dict) or _repeatable(patch)
        return self._patch(ref, suffix, {"fieldManager": manager}, patch, content_type, repeatable=repeatable)

    def delete(self, ref: Ref, *, uid: str, resource_version: str = "", foreground: bool = False) -> None:
        preconditions = {"uid": uid} | ({"resourceVersion": resource_version} if resource_version else {})
        policy = "Foreground" if foreground else "Background"
        options = {"propagationPolicy": policy, "preconditions": preconditions}

        def remove(collection: str) -> None:
            request = Request("DELETE", f"{collection}/{segment(ref.name, 'name')}", body=options)
            try:
                self._object(request)
            except Conflict:
                # When a reply is lost, the first attempt may be what broke the precondition.
                if not request.maybe_done:
                    raise
                metadata = dig(self.get(ref), "metadata") or {}
                if metadata.get("uid") == uid and not metadata.get("deletionTimestamp"):
                    raise

        with self._writing(ref):
            self._unless_gone(ref, remove)

    def request(self, method: str, path: str, body: Manifest | None = None) -> Any:
        content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        return self._send(Request(method, f"/{path.lstrip('/')}", body=body, content_type=content_type))

    def watch(self, ref: Ref, known: Manifest | None = None) -> AbstractContextManager[Changes]:
        """Follow one object, from `known` if the caller holds it. One stream serves a kind and namespace."""

        def watchable() -> str | None:
            try:
                resource = self.resource(ref.api_version, ref.kind)
            except KindNotServed:
                return None
            return self._collection(ref, resource) if {"list", "watch"} <= resource.verbs else None

        return self._watches.follow(ref, partial(self.get, ref), watchable, known)

    def follow(self, api_version: str, kind: str) -> Iterator[tuple[Manifest, bool]]:
        """Every object of a kind, then each change until the stream ends. True marks a deletion."""
        path = self._collection(
            Ref(api_version, kind, ""), self.resource(api_version, kind), all_namespaces=True
        )
        # This begins with what exists. With no version at all, the server first waits for its cache
        # to catch up with etcd, which for a quiet kind on an older etcd it never does.
        query = {"watch": "true", "resourceVersion": "0"}
        with self._transport.get().stream(Request("GET", path, query)) as (events, _):
            yield from changed_objects(events)

    def _send(self, request: Request) -> Any:
        return self._transport.get().send(request)

    def _object(self, request: Request) -> Manifest:
        reply = self._send(request)
        if not isinstance(reply, dict) or not reply.keys() & {"metadata", "kind"}:
            raise ApiError(
                f"the reply to {request.method} {self.address}{request.path} is not a Kubernetes object; "
                "check any proxy in front of the server",
                status=200,
            )
        return reply

    def _patch(
        self,
        ref: Ref,
        suffix: str,
        query: Mapping[str, str],
        body: Any,
        content_type: str,
        *,
        repeatable: bool,
    ) -> Manifest:
        def send(collection: str) -> Manifest:
            path = f"{collection}/{segment(ref.name, 'name')}{suffix}"
            return self._object(Request("PATCH", path, query, body, content_type, repeatable=repeatable))

        with self._writing(ref):
            return self._call(ref, send)

    @contextmanager
    def _writing(self, ref: Ref) -> Iterator[None]:
        try:
            yield
        finally:
            self._watches.written(ref)

    def _collection(self, ref: Ref, resource: ApiResource, *, all_namespaces: bool = False) -> str:
        scope = ""
        if resource.namespaced and (ref.namespace or not all_namespaces):
            scope = f"/namespaces/{segment(ref.namespace or self.default_namespace, 'namespace')}"
        return f"{api_path(ref.api_version)}{scope}/{resource.plural}"

    def _call(self, ref: Ref, call: Callable[[str], _T], *, all_namespaces: bool = False) -> _T:
        """Call with the kind's URL. A 404 that names no object casts doubt on what discovery had said."""
        pauses, fresh = iter((0.0, *SETTLE_SECONDS)), False
        while True:
            resource = self._discovery.resource(ref.api_version, ref.kind, fresh=fresh)
            try:
                return call(self._collection(ref, resource, all_namespaces=all_namespaces))
            except ApiError as error:
                if error.status != 404 or isinstance(error, Missing) or (pause := next(pauses, None)) is None:
                    raise
                time.sleep(pause)
                fresh = True

    def _unless_gone(self, ref: Ref, call: Callable[[str], _T]) -> _T | None:
        try:
            try:
                return self._call(ref, call)
            except KindNotServed:
                if served := self._discovery.other_version(ref.api_version, ref.kind):
                    return call(
                        self._collection(Ref(served[0], ref.kind, ref.name, ref.namespace), served[1])
                    )
                if self._transport.get().endpoint.is_platform and ref.group != PLATFORM_GROUP:
                    raise PlatformError(
                        f"{ref} is out of reach: {self.address} serves {PLATFORM_GROUP} only; "
                        "give it a Provider with the cluster's kubeconfig"
                    ) from None
                return None
        except Missing as error:
            if error.name != ref.name:
                raise ApiError(f"cannot tell whether {ref} exists: {error}", status=404) from error
            return None


def _write_query(manager: str, dry_run: bool) -> dict[str, str]:
    return {"fieldManager": manager, "fieldValidation": "Strict", "dryRun": "All" if dry_run else ""}


def _made_from(live: Manifest, metadata: Manifest, manager: str) -> bool:
    managers = {entry.get("manager") for entry in dig(live, "metadata", "managedFields") or ()}
    return (not managers or manager in managers) and all(
        (metadata.get(marks) or {}).items() <= (dig(live, "metadata", marks) or {}).items()
        for marks in ("labels", "annotations")
    )


def _repeatable(operations: Sequence[Manifest]) -> bool:
    """Repeating a JSON patch that shifts a list would hit another item, unless a test guards it."""
    shifts = (
        operation["op"] != "replace" and operation["path"].rstrip("0123456789").endswith(("/", "/-"))
        for operation in operations
    )
    return any(operation["op"] == "test" for operation in operations) or not any(shifts)
