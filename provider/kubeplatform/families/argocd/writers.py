"""What Argo CD itself writes into a spec, which is kept and is no drift."""

from kubeplatform.families.argocd.names import DEFAULT_PROJECT
from kubeplatform.model.values import Manifest, dig


def preserve_application(desired: Manifest, live: Manifest) -> Manifest:
    if dig(desired, "spec", "project") == "" and dig(live, "spec", "project") == DEFAULT_PROJECT:
        return {**desired, "spec": {**desired["spec"], "project": DEFAULT_PROJECT}}
    return desired


def preserve_project(desired: Manifest, live: Manifest) -> Manifest:
    """`spec.roles` is one atomic list, so applying it without the live tokens would strip them."""
    spec = dict(desired["spec"])
    if spec.get("roles"):
        roles = {role["name"]: role for role in dig(live, "spec", "roles") or ()}
        spec["roles"] = [_role(role, roles.get(role["name"], {})) for role in spec["roles"]]
    if spec.get("syncWindows"):
        windows = dig(live, "spec", "syncWindows") or []
        spec["syncWindows"] = [_window(window, windows) for window in spec["syncWindows"]]
    return {**desired, "spec": spec}


def _role(desired: Manifest, live: Manifest) -> Manifest:
    role = dict(desired)
    if live.get("jwtTokens"):
        known = {_token_id(token) for token in live["jwtTokens"]}
        added = [token for token in desired.get("jwtTokens") or () if _token_id(token) not in known]
        role["jwtTokens"] = [*live["jwtTokens"], *added]
    if desired.get("policies"):
        stored = set(live.get("policies") or ())
        role["policies"] = [_respaced(it) if _respaced(it) in stored else it for it in desired["policies"]]
    return role


def _token_id(token: Manifest) -> str:
    return token.get("id") or str(token["iat"])


def _respaced(policy: str) -> str:
    first, *rest = policy.split(",")
    return ", ".join([first, *(field.strip(" ") for field in rest)])


def _window(desired: Manifest, live: list[Manifest]) -> Manifest:
    """Argo CD's server fills in the time zone."""
    filled_in = any(
        window.get("timeZone") == "UTC"
        and all(window.get(key) == desired.get(key) for key in ("kind", "schedule", "duration"))
        for window in live
    )
    return {**desired, "timeZone": "UTC"} if filled_in and not desired.get("timeZone") else desired
