"""Pieces of the programs and objects that the lifecycle tests share."""

import textwrap

from kubeplatform.model.ref import Ref

_PRELUDE = """
import pulumi
import pulumi_kubeplatform as kp
from pulumi import CustomTimeouts, ResourceOptions

NS = {namespace!r}

def thing(api_version, kind, resource, body, name=None, meta=None, **keywords):
    metadata = {{"namespace": NS, "name": name or resource, **(meta or {{}})}}
    manifest = {{"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}}
    return kp.Object(resource, manifest=manifest, **keywords)

def config_map(resource, data=None, **rest):
    return thing("v1", "ConfigMap", resource, {{"data": data or {{"a": "1"}}}}, **rest)

def deployment(resource, app="web", env=(), annotations=None, spec=None, **rest):
    container = {{"name": "main", "image": "web:1", "env": list(env), "ports": [{{"containerPort": 80}}],
                 "resources": {{"limits": {{"cpu": 0.5, "memory": "1024Mi"}}}}}}
    template = {{"metadata": {{"labels": {{"app": app}}}}, "spec": {{"containers": [container]}}}}
    spec = {{"selector": {{"matchLabels": {{"app": app}}}}, "template": template, **(spec or {{}})}}
    meta = {{"annotations": annotations}} if annotations else None
    return thing("apps/v1", "Deployment", resource, {{"spec": spec}}, meta=meta, **rest)

def project(resource, **keywords):
    spec = {{
        "source_repos": ["https://git.example.com/shop/*"],
        "destinations": [{{"server": "https://kubernetes.default.svc", "namespace": "shop-*"}}],
    }}
    return kp.argocd.AppProject(resource, metadata={{"namespace": NS}}, spec=spec, **keywords)

def application(resource, project, source=None, namespace="shop-a", **keywords):
    spec = {{
        "project": project,
        "source": source or {{"repo_url": "https://git.example.com/shop/cart", "path": "deploy"}},
        "destination": {{"server": "https://kubernetes.default.svc", "namespace": namespace}},
    }}
    return kp.argocd.Application(resource, metadata={{"namespace": NS}}, spec=spec, **keywords)
"""


def program(namespace, *parts):
    return _PRELUDE.format(namespace=namespace) + "".join(map(textwrap.dedent, parts))


def config_map(namespace, name):
    return Ref("v1", "ConfigMap", name, namespace)


def deployment(namespace, name):
    return Ref("apps/v1", "Deployment", name, namespace)


def argo(kind, namespace, name):
    return Ref("argoproj.io/v1alpha1", kind, name, namespace)


def plant(cluster, ref, body=None, *, manager="someone", **metadata):
    """Write an object as somebody else. Returns its UID."""
    metadata |= {"name": ref.name, "namespace": ref.namespace}
    manifest = {"apiVersion": ref.api_version, "kind": ref.kind, "metadata": metadata, **(body or {})}
    return cluster.apply(manifest, manager=manager)["metadata"]["uid"]


def uid(cluster, ref):
    return cluster.get(ref)["metadata"]["uid"]


def crd(group, spec_schema=None, served=("v1",)):
    """A namespaced `Widget`, with a status subresource. It is stored as v1, served or not."""
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    schema = {"type": "object", "properties": {"spec": spec_schema or anything, "status": anything}}
    alike = {"schema": {"openAPIV3Schema": schema}, "subresources": {"status": {}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"widgets.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [
                {"name": name, "served": name in served, "storage": name == "v1", **alike}
                for name in sorted({"v1", *served})
            ],
        },
    }
