"""The checks before any write: ours, and those that a Config can ask for."""

from collections.abc import Iterator
from functools import cache

from kubeplatform.lifecycle import planning
from kubeplatform.lifecycle.bundle import strategies
from kubeplatform.lifecycle.bundle.placement import CRD, definitions, type_of
from kubeplatform.lifecycle.bundle.plan import Plan, Step
from kubeplatform.lifecycle.bundle.pruning import is_orphaned
from kubeplatform.lifecycle.bundle.survey import Survey, holds, in_parallel
from kubeplatform.lifecycle.ownership import Claimant, in_stack, require_consent
from kubeplatform.model.errors import Denied, KindNotServed, PlatformError
from kubeplatform.model.ref import Ref
from kubeplatform.model.values import Manifest, dig
from kubeplatform.rules.language import CRD_UPGRADE_SAFETY, PERMISSION_VALIDATION
from kubeplatform.rules.preflight import Access, granted_by, unsafe_crd_changes

_RBAC = "rbac.authorization.k8s.io"
_ROLES = {"Role": "roles", "ClusterRole": "clusterroles"}


def refusals(plan: Plan, survey: Survey, claimant: Claimant) -> list[str]:
    overwrites = [
        problem
        for step in plan.steps
        if step.action == "upsert" and (live := survey.live.get(step.ref.key))
        if (problem := _objection(plan, step, live, claimant))
    ]
    return [*overwrites, *unsafe_upgrades(plan, survey), *_missing_permissions(plan, survey)]


def _objection(plan: Plan, step: Step, live: Manifest, claimant: Claimant) -> str | None:
    """To writing over `live`. The preview asks this too, but may have been skipped or lacked values."""
    if strategies.is_skipped(step) or live["metadata"].get("deletionTimestamp"):
        return None
    if step.record and holds(step.record, live):
        # The server accepts some changes that a controller cannot carry out in place.
        target = plan.target(step, live)
        fields = planning.replacement(plan.session, step.record, target.desired).fields
        if fields and not (strategies.may_replace(step) or strategies.is_waved_off(target, live)):
            return strategies.cannot_change(step, fields)
    elif not in_stack(live, claimant):
        try:
            require_consent(live, strategies.claimant_for(step, claimant))
        except PlatformError as refusal:
            return str(refusal)
    return None


def unsafe_upgrades(plan: Plan, survey: Survey) -> Iterator[str]:
    for step in plan.steps if CRD_UPGRADE_SAFETY in plan.rules.preflight else ():
        live = survey.live.get(step.ref.key)
        if live and step.action == "upsert" and type_of(live) == CRD and not step.source.incomplete:
            for problem in unsafe_crd_changes(step.source.manifest, live):
                yield f"{step.ref}: {problem} [{CRD_UPGRADE_SAFETY}]"


def _missing_permissions(plan: Plan, survey: Survey) -> list[str]:
    if PERMISSION_VALIDATION not in plan.rules.preflight:
        return []
    check = _Permissions(plan, survey)
    return [problem for problems in in_parallel(check.problems, plan.steps) for problem in problems]


class _Permissions:
    def __init__(self, plan: Plan, survey: Survey) -> None:
        self._session = plan.session
        self._survey = survey
        self._planned = {step.ref.key: step.source.manifest for step in plan.steps if step.action == "upsert"}
        self._defined = definitions(self._planned.values())
        self._review = cache(self._ask)

    def problems(self, step: Step) -> list[str]:
        ref = step.ref
        plural = self._plural(ref)
        if plural is None:
            self._session.say_once(
                f"Not checked: permissions for {ref.kind}, which the cluster does not serve yet"
            )
            return []
        needed = [Access(verb, ref.group, plural, ref.namespace, ref.name) for verb in self._verbs(step)]
        problems = [f"you may not {access}" for access in needed if not self._allowed(access)]
        if step.action == "upsert" and ref.group == _RBAC:
            problems += self._escalations(ref, step.source.manifest)
        return [f"{ref}: {problem}; ask for that right [{PERMISSION_VALIDATION}]" for problem in problems]

    def _verbs(self, step: Step) -> list[str]:
        if step.action == "delete":
            return ["patch" if is_orphaned(step.source.manifest) else "delete"]
        if step.action != "upsert":
            return ["get" if step.action == "await" else "patch"]
        if step.ref.key not in self._survey.live:
            return ["create", "patch"]
        return ["patch", "delete", "create"] if strategies.may_replace(step) else ["patch"]

    def _escalations(self, ref: Ref, manifest: Manifest) -> list[str]:
        """RBAC lets nobody hand out a permission that they lack, short of `escalate` or `bind`."""
        if ref.kind in _ROLES:
            waiver = Access("escalate", _RBAC, _ROLES[ref.kind], ref.namespace, ref.name)
        else:
            kind, name = dig(manifest, "roleRef", "kind"), dig(manifest, "roleRef", "name")
            if kind not in _ROLES or not name:
                return []
            waiver = Access("bind", _RBAC, _ROLES[kind], ref.namespace, name)
        if self._allowed(waiver):
            return []
        role = manifest if ref.kind in _ROLES else self._role(manifest["roleRef"], ref.namespace)
        if role is None:
            return [f"you may not {waiver}, and that role is missing or unreadable"]
        lacking = [str(one) for one in granted_by(role.get("rules"), ref.namespace) if not self._allowed(one)]
        return [f"you may not {waiver}, nor do what it grants: {', '.join(lacking)}"] if lacking else []

    def _role(self, named: Manifest, namespace: str) -> Manifest | None:
        ref = Ref(f"{_RBAC}/v1", named["kind"], named["name"], namespace if named["kind"] == "Role" else "")
        try:
            return self._planned.get(ref.key) or self._session.client.get(ref)
        except Denied:
            return None

    def _plural(self, ref: Ref) -> str | None:
        if (ref.api_version, ref.kind) not in self._survey.unserved:
            try:
                return self._session.client.resource(ref.api_version, ref.kind).plural
            except KindNotServed:
                pass
        plural: str | None = dig(self._defined.get((ref.group, ref.kind)), "names", "plural")
        return plural

    def _allowed(self, access: Access) -> bool:
        # One answer for a whole kind serves all its objects. Only a refusal needs the name.
        return self._review(access._replace(name="")) or self._review(access)

    def _ask(self, access: Access) -> bool:
        return bool(dig(self._session.client.create(access.review()), "status", "allowed"))
