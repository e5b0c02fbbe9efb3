"""Crossplane."""
