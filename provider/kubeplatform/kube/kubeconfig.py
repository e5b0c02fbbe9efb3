"""Kubeconfig files, found and merged by kubectl's rules."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote

from kubeplatform.files import parse_yaml, read_text
from kubeplatform.kube.connection import is_kubeconfig_text
from kubeplatform.kube.credentials import credential_of
from kubeplatform.kube.endpoint import Endpoint, server_url
from kubeplatform.kube.settings import Settings
from kubeplatform.model.errors import PlatformError, Unreachable

_LONGEST_PATH_SHOWN = 200


class Kubeconfig:
    """Of several files, the first to set `current-context` or to define a name wins."""

    def __init__(self, given: str | None) -> None:
        self._current_context = ""
        self._entries: dict[str, dict[str, Settings]] = {"cluster": {}, "context": {}, "user": {}}
        if given and is_kubeconfig_text(given):
            self.description = "the kubeconfig text"
            self._merge(given, self.description, Path.cwd())
            return
        paths = (given or os.environ.get("KUBECONFIG") or "~/.kube/config").strip()
        # Anything else is more likely a kubeconfig, encoded or not, with its keys, than a path.
        is_path = len(paths) <= _LONGEST_PATH_SHOWN and not is_kubeconfig_text(paths)
        self.description = paths if is_path else "the kubeconfig given"
        expanded = (os.path.expanduser(path) for path in paths.split(os.pathsep) if path)  # noqa: PTH111
        found = [Path(path) for path in expanded if os.path.exists(path)]  # noqa: PTH110
        if given and not found:
            raise Unreachable(f"{self.description}: no such file; give the path or the text of a kubeconfig")
        if not found:
            self.description += " (no such file)" if is_path else " (KUBECONFIG takes paths, not content)"
        for path in found:
            self._merge(path, str(path), path.absolute().parent)

    def _merge(self, content: str | Path, origin: str, folder: Path) -> None:
        try:
            documents = parse_yaml(read_text(content) if isinstance(content, Path) else content, origin)
        except PlatformError as error:
            raise Unreachable(f"the kubeconfig is not usable: {error}") from error
        if not documents:
            return
        if not isinstance(documents[0], dict):
            raise Unreachable(
                f"{origin} is not a kubeconfig: it has no clusters or contexts; check its source"
            )
        file = Settings(documents[0], origin, folder)
        self._current_context = self._current_context or file.get("current-context", str)
        for kind, merged in self._entries.items():
            own: dict[str, Settings] = {}
            for entry in file.sections(f"{kind}s"):
                name = entry.get("name", str)
                if name in own:
                    raise Unreachable(f'{origin} defines the {kind} "{name}" twice; remove one')
                own[name] = Settings(entry.get(kind, dict), f'{kind} "{name}" in {origin}', folder)
                merged.setdefault(name, own[name])

    def _entry(self, kind: str, name: str) -> Settings:
        entries = self._entries[kind]
        if name not in entries:
            choice = f"choose from {', '.join(sorted(entries))}" if entries else "give one that has it"
            raise Unreachable(f'there is no {kind} "{name}" in {self.description}; {choice}')
        return entries[name]

    def endpoint(self, context_name: str | None, cluster_name: str | None) -> Endpoint | None:
        """None if nothing selects a cluster."""
        context_name = context_name or self._current_context
        if not (context_name or cluster_name):
            return None
        nothing = Settings({}, self.description, Path())
        context = self._entry("context", context_name) if context_name else nothing
        cluster = self._entry("cluster", cluster_name or context.get("cluster", str))
        user_name = context.get("user", str)
        user = self._entry("user", user_name) if user_name else nothing
        ca, insecure = cluster.pem("certificate-authority"), cluster.get("insecure-skip-tls-verify", bool)
        if ca and insecure:
            raise Unreachable(
                f"{cluster.source} has both a certificate authority and insecure-skip-tls-verify; remove one"
            )
        return Endpoint(
            server=server_url(cluster.get("server", str), cluster.source),
            source=context.source,
            credential=partial(credential_of, user, cluster),
            namespace=context.get("namespace", str) or "default",
            ca=ca,
            insecure=insecure,
            tls_server_name=cluster.get("tls-server-name", str),
            proxy_url=cluster.get("proxy-url", str),
            headers=tuple(_impersonation(user)),
        )


def _impersonation(user: Settings) -> Iterator[tuple[str, str]]:
    for key, header in (("as", "Impersonate-User"), ("as-uid", "Impersonate-Uid")):
        if value := user.get(key, str):
            yield header, value
    yield from (("Impersonate-Group", group) for group in user.items("as-groups", str))
    extra = user.section("as-user-extra")
    for key in extra.values:
        yield from ((f"Impersonate-Extra-{quote(key, safe='')}", value) for value in extra.items(key, str))
