"""Argo CD, managed through Kubernetes alone."""
