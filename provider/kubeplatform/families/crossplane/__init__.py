"""Crossplane: definitions, Compositions, packages, Operations and composites."""
