"""Knows Kubernetes and the CRD families, and nothing of Pulumi programs."""
