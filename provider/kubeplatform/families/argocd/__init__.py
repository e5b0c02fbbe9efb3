"""Argo CD: Applications, projects, and the Secrets and ConfigMaps that hold its settings."""
