"""A WebApp API for product teams, and one team's use of it."""

from pathlib import Path
from typing import Literal

import pulumi
from pydantic import BaseModel, Field

import pulumi_kubeplatform as kp
from pulumi_kubeplatform import crossplane


class WebApp(BaseModel):
    image: str
    replicas: int = Field(default=2, ge=1, le=10)
    access: Literal["cluster", "none"] = "cluster"
    settings: dict[str, str] | None = None


class WebAppStatus(BaseModel):
    url: str | None = None


config = pulumi.Config()

crossplane.Function(
    "function-pythonic",
    # The annotations tell the preview, and the sandbox, where the function runs on this machine.
    metadata={
        "annotations": {
            "render.crossplane.io/runtime": "Development",
            "render.crossplane.io/runtime-development-target": config.get("function") or "127.0.0.1:9443",
        }
    },
    spec={"package": "ghcr.io/fortra/function-pythonic:v0.1.4"},
)

compose = {
    "apiVersion": "pythonic.fn.crossplane.io/v1alpha1",
    "kind": "Composite",
    "composite": Path(__file__).with_name("compose.py").read_text(),
}

web_apps = crossplane.PlatformApi(
    "webapp",
    group="platform.example.org",
    kind="WebApp",
    schema=WebApp,
    status=WebAppStatus,
    compositions={
        "standard": [{"step": "compose", "function_ref": {"name": "function-pythonic"}, "input": compose}]
    },
)

team = kp.Object("storefront", manifest={"apiVersion": "v1", "kind": "Namespace"})

# Try `pulumi config set --path cart.access none`, then `pulumi preview`.
settings = {"image": "registry.example.org/cart:1.0", **(config.get_object("cart") or {})}
cart = web_apps.composite("cart", metadata={"namespace": team.name}, spec=WebApp(**settings))

pulumi.export("ready", cart.status.ready)
