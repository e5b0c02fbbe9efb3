"""What the preflight checks decide. The questions that they put to the cluster are asked elsewhere."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from kubeplatform.model.values import Manifest, dig


class Access(NamedTuple):
    """One permission, in the terms of a SelfSubjectAccessReview."""

    verb: str
    group: str = ""
    resource: str = ""
    namespace: str = ""
    name: str = ""
    url: str = ""

    def review(self) -> Manifest:
        resource, _, subresource = self.resource.partition("/")
        attributes = {
            "verb": self.verb,
            "group": self.group,
            "resource": resource,
            "subresource": subresource,
        }
        spec = (
            {"nonResourceAttributes": {"verb": self.verb, "path": self.url}}
            if self.url
            else {"resourceAttributes": {**attributes, "namespace": self.namespace, "name": self.name}}
        )
        return {"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "spec": spec}

    def __str__(self) -> str:
        what = self.url or ".".join(filter(None, (self.resource, self.group)))
        return " ".join(filter(None, (self.verb, what, self.name, self.namespace and f"in {self.namespace}")))


def granted_by(policy: Sequence[dict[str, Any]] | None, namespace: str) -> Iterator[Access]:
    """Every permission that a role's rules give, when the role is used in `namespace`."""
    for rule in policy or ():
        verbs, names = rule.get("verbs") or (), rule.get("resourceNames") or ("",)
        for verb, group, resource, name in product(
            verbs, rule.get("apiGroups") or (), rule.get("resources") or (), names
        ):
            yield Access(verb, group, resource, namespace, name)
        for verb, url in product(verbs, rule.get("nonResourceURLs") or ()):
            yield Access(verb, url=url)


def unsafe_crd_changes(new: Manifest, live: Manifest) -> Iterator[str]:
    old_scope, new_scope = dig(live, "spec", "scope"), dig(new, "spec", "scope")
    if old_scope != new_scope:
        yield f"spec.scope would change from {old_scope} to {new_scope}; keep it, or define a new kind"
    declared = [version.get("name") for version in dig(new, "spec", "versions") or ()]
    for version in dig(live, "status", "storedVersions") or ():
        if version not in declared:
            yield (
                f"spec.versions would lose {version}, at which objects may still be stored; "
                "migrate them and take it out of status.storedVersions first"
            )
