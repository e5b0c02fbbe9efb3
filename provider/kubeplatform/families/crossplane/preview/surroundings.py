"""What a previewed pipeline can reach: its functions, and the program's and the cluster's objects."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kubeplatform.families.crossplane.definitions import FUNCTIONS
from kubeplatform.families.crossplane.preview.apply import after_apply
from kubeplatform.families.crossplane.preview.forecast import Forecast
from kubeplatform.families.crossplane.preview.masking import Masker
from kubeplatform.model.cluster import FIELD_MANAGER
from kubeplatform.model.errors import ApiError, KindNotServed, PlatformError, Unreachable
from kubeplatform.model.inventory import Inventory
from kubeplatform.model.kind import Options, Subject
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, NotKnownYet, dig, has_unknown, with_metadata
from kubeplatform.render.objects import FunctionUnavailable, meta
from kubeplatform.render.runtimes import development_address
from kubeplatform.render.sources import has_labels, openapi_path, with_string_data_encoded

_PIPELINE_SECONDS = 60.0


class NoAddress(Exception):
    """Nobody has said where a function listens."""


def is_offline(inventory: Inventory) -> bool:
    """Whether there is no cluster to ask, as before it is created. One that refuses us is there."""

    def probe() -> bool:
        try:
            inventory.cluster.resource("v1", "Namespace")
        except (NotKnownYet, PlatformError) as error:
            inventory.unreachable |= isinstance(error, Unreachable)
            return not isinstance(error, ApiError)
        return False

    return inventory.memo("crossplane offline", lambda: inventory.unreachable or probe())


def function_address(name: str, options: Options, inventory: Inventory) -> str | None:
    """Only the program says where credentials are sent: a live Function's annotations are not read."""
    declared = inventory.find_declared(*FUNCTIONS, name) or Subject({})
    address: str | None = (
        dig(options.get("functions"), name)
        or declared.options.get("address")
        or dig(options.get("stack_functions"), name)
        or development_address(dig(declared.manifest, "metadata", "annotations") or {})
    )
    return address


class PreviewFunctions:
    """Calls functions for one pipeline. An address that is found dead is not tried again in this run."""

    def __init__(
        self, steps: Iterable[Manifest], options: Options, inventory: Inventory, masker: Masker
    ) -> None:
        names = dict.fromkeys(step["functionRef"]["name"] for step in steps)
        self._addresses = {name: function_address(name, options, inventory) or "" for name in names}
        if missing := [name for name, address in self._addresses.items() if not address]:
            # Only the typed resources read the stack's config.
            config = " or set kubeplatform:functions" if "stack_functions" in options else ""
            raise NoAddress(
                f"no address is given for {', '.join(missing)}; run each function, and pass address= to its "
                f"Function{config}"
            )
        self._dead: dict[str, FunctionUnavailable] = inventory.memo("crossplane dead addresses", dict)
        self._masker = masker

    def __enter__(self) -> "PreviewFunctions":
        from kubeplatform.render.functions import Functions

        self._functions = Functions(self._addresses, _PIPELINE_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        self._functions.close()

    def call(self, name: str, request: Any) -> Any:
        from kubeplatform.render.messages import plain

        address = self._addresses[name]
        if address in self._dead:
            raise self._dead[address]
        try:
            response = self._functions.call(name, request)
        except FunctionUnavailable as error:
            self._dead[address] = error
            raise
        for resource in (response.desired.composite, *response.desired.resources.values()):
            self._masker.learn(plain(resource.resource))
            for detail in resource.connection_details.values():
                self._masker.add_secret(detail)
        return response


class PreviewSource:
    """Objects as they will be after this run. The masker is shown each one that is handed out."""

    def __init__(self, inventory: Inventory, forecast: Forecast) -> None:
        self._inventory = inventory
        self._masker = forecast.masker
        self._remarks = forecast.remarks

    def get(self, ref: Ref) -> Manifest | None:
        declared = self._inventory.find_declared(ref.api_version, ref.kind, ref.name, ref.namespace)
        if declared is None or (namespace := self._namespace_of(declared)) not in ("", ref.namespace):
            return self.live(ref)
        return self._as_declared(declared, replace(ref, namespace=namespace))

    def live(self, ref: Ref) -> Manifest | None:
        found = read_live(self._inventory, ref)
        if found is not None:
            self._masker.learn(found)
        return found

    def select(
        self, api_version: str, kind: str, namespace: str, labels: Mapping[str, str]
    ) -> Iterable[Manifest]:
        found = {Ref.of(each): each for each in self._inventory.live(api_version, kind, namespace, labels)}
        for subject in self._inventory.declared(api_version, kind):
            ref = Ref(api_version, kind, meta(subject.manifest, "name"), self._namespace_of(subject))
            if namespace in ("", ref.namespace) and (ref in found or has_labels(subject.manifest, labels)):
                found[ref] = self._as_declared(subject, ref)
        for manifest in found.values():
            self._masker.learn(manifest)
        return [each for each in found.values() if has_labels(each, labels)]

    def openapi(self, api_version: str) -> Manifest | None:
        def fetch() -> Manifest | None:
            if ".." in api_version:
                return None
            try:
                document: Manifest = self._inventory.cluster.request("GET", openapi_path(api_version))
            except PlatformError as error:
                if isinstance(error, ApiError) and error.status == 404:
                    return None
                raise NotKnownYet(f"the schemas of {api_version} ({error})") from error
            return document

        return self._inventory.memo(("crossplane openapi", api_version), fetch)

    def _namespace_of(self, subject: Subject) -> str:
        return meta(subject.manifest, "namespace") or default_namespace(self._inventory, subject.manifest)

    def _as_declared(self, subject: Subject, ref: Ref) -> Manifest:
        if has_unknown(subject.manifest):
            if (live := self.live(ref)) is None:
                raise NotKnownYet(f"{ref}, which has yet to be created from other resources' outputs")
            self._masker.learn(live, subject.secret_paths)
            self._remarks.append(f"{ref} is taken as it is now, since its new values are not known yet")
            return live
        manifest = with_string_data_encoded(subject.manifest)
        manifest = with_metadata(manifest, namespace=ref.namespace) if ref.namespace else manifest
        self._masker.learn(subject.manifest, subject.secret_paths)
        if is_offline(self._inventory) or (live := self.live(ref)) is None:
            return manifest
        self._masker.learn(live, subject.secret_paths)
        return after_apply(live, manifest, FIELD_MANAGER, None)


def default_namespace(inventory: Inventory, manifest: Manifest) -> str:
    """The namespace of an object that names none: empty if its kind has none."""
    try:
        namespaced = inventory.cluster.resource(manifest["apiVersion"], manifest["kind"]).namespaced
        return inventory.cluster.default_namespace if namespaced else ""
    except KindNotServed:
        return ""
    except PlatformError as error:
        raise NotKnownYet(f"the scope of {manifest['kind']} ({error})") from error


def read_live(inventory: Inventory, ref: Ref) -> Manifest | None:
    """Out of one list of its kind where that is allowed. Secrets are only ever read by name."""
    if ref.kind != "Secret":
        with suppress(NotKnownYet):
            found = inventory.find_live(ref.api_version, ref.kind, ref.name, ref.namespace)
            # A cluster-scoped object is found whichever namespace is asked for.
            return found if found and meta(found, "namespace") in ("", ref.namespace) else None

    def fetch() -> Manifest | None:
        try:
            if not ref.namespace and default_namespace(
                inventory, {"apiVersion": ref.api_version, "kind": ref.kind}
            ):
                return None
            return inventory.cluster.get(ref)
        except PlatformError as error:
            raise NotKnownYet(f"{ref} ({error})") from error

    return inventory.memo(("crossplane get", ref), fetch)
