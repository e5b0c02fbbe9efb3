"""What Argo CD itself writes into a spec, which is kept and is no drift."""

from kubeplatform.families.argocd.names import DEFAULT_PROJECT
from kubeplatform.model.values import Manifest, dig, replaced


def preserve_application(desired: Manifest, live: Manifest) -> Manifest:
    if dig(desired, "spec", "project") == "" and dig(live, "spec", "project") == DEFAULT_PROJECT:
        result: Manifest = replaced(desired, ("spec", "project"), lambda _: DEFAULT_PROJECT)
        return result
    return desired


def preserve_project(desired: Manifest, live: Manifest) -> Manifest:
    """`spec.roles` is one atomic list, so applying it without the live tokens would strip them."""
    roles = {role["name"]: role for role in dig(live, "spec", "roles") or ()}
    windows = dig(live, "spec", "syncWindows") or []
    desired = replaced(
        desired, ("spec", "roles"), lambda own: own and [_role(it, roles.get(it["name"], {})) for it in own]
    )
    return replaced(  # type: ignore[no-any-return]
        desired, ("spec", "syncWindows"), lambda own: own and [_window(it, windows) for it in own]
    )


def _role(desired: Manifest, live: Manifest) -> Manifest:
    role = dict(desired)
    if live.get("jwtTokens"):
        known = {_token_id(token) for token in live["jwtTokens"]}
        added = [token for token in desired.get("jwtTokens") or () if _token_id(token) not in known]
        role["jwtTokens"] = [*live["jwtTokens"], *added]
    if desired.get("policies"):
        as_written = {_respaced(policy): policy for policy in live.get("policies") or ()}
        role["policies"] = [
            respaced if as_written.get(respaced := _respaced(policy)) == respaced else policy
            for policy in desired["policies"]
        ]
    return role


def _token_id(token: Manifest) -> str:
    return token.get("id") or str(token["iat"])


def _respaced(policy: str) -> str:
    first, *rest = policy.split(",")
    return ", ".join([first, *(field.strip(" ") for field in rest)])


def _window(desired: Manifest, live: list[Manifest]) -> Manifest:
    def is_filled_in(window: Manifest) -> bool:
        same = all(window.get(key) == desired.get(key) for key in ("kind", "schedule", "duration"))
        return same and window.get("timeZone") == "UTC"

    return (
        {**desired, "timeZone": "UTC"}
        if not desired.get("timeZone") and any(map(is_filled_in, live))
        else desired
    )
