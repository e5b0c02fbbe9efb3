"""Runs what each kind knows about itself against a set of manifests."""

from kubeplatform.checks.runner import Report, run_checks

__all__ = ["Report", "run_checks"]
