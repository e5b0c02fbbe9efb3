"""Turns manifests, or live objects, into a Pulumi program that declares the same objects."""

from kubeplatform.convert.live import LiveObjects
from kubeplatform.convert.program import Program, convert

__all__ = ["LiveObjects", "Program", "convert"]
