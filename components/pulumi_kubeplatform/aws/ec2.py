"""EC2 instance types as vCluster Platform node types."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

import pulumi

from kubeplatform.kube.aws import aws_errors, aws_session
from pulumi_kubeplatform.aws._errors import without_traceback

_VALUES_PER_FILTER = 100
_ARCHITECTURES = {"x86_64": "amd64", "arm64": "arm64"}
"""Mac instances have others, and cannot be Linux nodes."""
_NEURON = "aws.amazon.com/neuron"
_GPU_RESOURCES = {"Annapurna": _NEURON, "Habana": "habana.ai/gaudi"}
"""Where a vendor's device plugin does not say `VENDOR.com/gpu`."""


def node_types(
    instance_types: str | Sequence[str],
    *,
    region: str | None = None,
    zones: str | Sequence[str] | None = None,
    profile: str | None = None,
    role_arn: str | None = None,
) -> dict[str, Any]:
    """A node type's spec for each instance type, by name, as `vcluster.NodePool` takes them.

    A name may be a pattern such as `m7g.*`. Each must match a type that is offered in the region,
    and in one of `zones` if those are given.
    """
    patterns = _names(instance_types, "instance_types")
    wanted_zones = None if zones is None else set(_names(zones, "zones"))
    for argument, value in {"region": region, "profile": profile, "role_arn": role_arn}.items():
        if not isinstance(value, str | None):
            raise pulumi.RunError(f"aws.node_types: {argument} takes a plain string, and no Output")
    with without_traceback(), aws_errors("look up EC2 instance types"):
        ec2 = aws_session(region, profile, role_arn).client("ec2")
        described = list(_matching(ec2, "describe_instance_types", "InstanceTypes", patterns))
        offered: dict[str, set[str]] = defaultdict(set)
        names = [info["InstanceType"] for info in described]
        operation = "describe_instance_type_offerings"
        for offer in _matching(
            ec2, operation, "InstanceTypeOfferings", names, LocationType="availability-zone"
        ):
            if wanted_zones is None or offer["Location"] in wanted_zones:
                offered[offer["InstanceType"]].add(offer["Location"])

    specs = {
        name: _spec(info, ec2.meta.region_name, offered[name])
        for info in described
        if offered[name := info["InstanceType"]] and _architecture(info)
    }
    if missing := [pattern for pattern in patterns if not any(fnmatchcase(name, pattern) for name in specs)]:
        place = ", ".join(sorted(wanted_zones or [ec2.meta.region_name]))
        raise pulumi.RunError(
            f"EC2 offers no Linux instance type {', '.join(missing)} in {place}; "
            "check the names, the region and the zones"
        )
    if unused := ", ".join(sorted((wanted_zones or set()).difference(*offered.values()))):
        raise pulumi.RunError(f"EC2 offers none of these types in {unused}; correct or remove the zone")
    return dict(sorted(specs.items()))


def _names(given: str | Sequence[str], argument: str) -> Sequence[str]:
    names = list(given) if isinstance(given, Collection) and not isinstance(given, str) else [given]
    if not names or not all(isinstance(name, str) for name in names):
        raise pulumi.RunError(f"aws.node_types: {argument} takes one or more plain strings, and no Output")
    return [str(name) for name in names]


def _matching(ec2: Any, operation: str, key: str, patterns: Sequence[str], **arguments: str) -> Iterator[Any]:
    for start in range(0, len(patterns), _VALUES_PER_FILTER):
        filters = [{"Name": "instance-type", "Values": patterns[start : start + _VALUES_PER_FILTER]}]
        for page in ec2.get_paginator(operation).paginate(Filters=filters, **arguments):
            yield from page[key]


def _architecture(info: dict[str, Any]) -> str | None:
    supported = info["ProcessorInfo"]["SupportedArchitectures"]
    return next((_ARCHITECTURES[name] for name in supported if name in _ARCHITECTURES), None)


def _spec(info: dict[str, Any], region: str, zones: set[str]) -> dict[str, Any]:
    gibibytes, rest = divmod(mebibytes := info["MemoryInfo"]["SizeInMiB"], 1024)
    resources = {
        "cpu": str(info["VCpuInfo"]["DefaultVCpus"]),
        "memory": f"{mebibytes}Mi" if rest else f"{gibibytes}Gi",
    }
    for gpu in info.get("GpuInfo", {}).get("Gpus", ()):
        name = _GPU_RESOURCES.get(gpu["Manufacturer"], f"{gpu['Manufacturer'].lower()}.com/gpu")
        # A type with a fraction of a GPU counts none, yet shows one device.
        resources[name] = str(int(resources.get(name, 0)) + (gpu.get("Count") or 1))
    if devices := info.get("NeuronInfo", {}).get("NeuronDevices"):
        resources[_NEURON] = str(sum(device["Count"] for device in devices))
    return {
        "resources": resources,
        "properties": {
            "instance-type": info["InstanceType"],
            "region": region,
            "kubernetes.io/arch": _architecture(info),
            "topology.kubernetes.io/zone": ",".join(sorted(zones)),
        },
    }
