"""Which kinds a cluster serves. "Not served" is said only when the API server's own lists say so."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

from kubeplatform.kube.request import Request, api_path
from kubeplatform.kube.shared import Shared
from kubeplatform.model.cluster import ApiResource
from kubeplatform.model.errors import ApiError, KindNotServed
from kubeplatform.model.ref import group_of

_Kinds: TypeAlias = Mapping[str, ApiResource]

SETTLE_SECONDS = (0.1, 0.3, 0.6, 1.0)
"""While a CRD comes or goes, discovery and the kind's own endpoints disagree for a moment."""


class Discovery:
    def __init__(self, send: Callable[[Request], Any]) -> None:
        self._send = send
        self._kinds: dict[str, Shared[_Kinds]] = {}
        self._groups = Shared(partial(self._get, "/apis", "APIGroupList"))

    def resource(self, api_version: str, kind: str, *, fresh: bool = False) -> ApiResource:
        shared = self._kinds.setdefault(api_version, Shared(partial(self._fetch, api_version)))
        kinds = shared.get(lambda cached: kind in cached and not fresh)
        if kind not in kinds:
            raise KindNotServed(
                f"the cluster does not serve {kind} in {api_version}; "
                "check the apiVersion and kind, or install the CRD or operator that provides it",
                status=404,
                reason="NotFound",
            )
        return kinds[kind]

    def other_version(self, api_version: str, kind: str) -> tuple[str, ApiResource] | None:
        """Where else a kind is served. An API that is down raises, since it may be the one."""
        for version in self._versions(group_of(api_version)):
            try:
                if version != api_version:
                    return version, self.resource(version, kind, fresh=True)
            except KindNotServed:
                continue
        return None

    def _fetch(self, api_version: str) -> _Kinds:
        pauses = iter(SETTLE_SECONDS)
        while True:
            try:
                listed = self._get(api_path(api_version), "APIResourceList").get("resources") or ()
            except ApiError as error:
                if error.status != 404:
                    raise
                # The API server's 404 for an unknown group is plain text, just like a proxy's.
                if api_version not in self._versions(group_of(api_version)):
                    return {}
                if (pause := next(pauses, None)) is None:
                    raise
                time.sleep(pause)
            else:
                return {
                    item["kind"]: ApiResource(
                        item["name"],
                        item["namespaced"],
                        frozenset(item["verbs"] or ()),
                        frozenset(item.get("categories") or ()),
                    )
                    for item in listed
                    if "/" not in item["name"]
                }

    def _versions(self, group: str) -> list[str]:
        if not group:
            return list(self._get("/api", "APIVersions").get("versions") or ())
        return [
            version["groupVersion"]
            for listed in self._groups.get(lambda _: False).get("groups") or ()
            if listed["name"] == group
            for version in listed["versions"]
        ]

    def _get(self, path: str, kind: str) -> dict[str, Any]:
        reply = self._send(Request("GET", path))
        if not isinstance(reply, dict) or reply.get("kind") != kind:
            raise ApiError(
                f"the reply to GET {path} is not a Kubernetes {kind}; "
                "check the server's URL, and any proxy in front of it",
                status=200,
            )
        return reply
