"""Kubernetes's own types, as other kinds embed them. Import the module that you need.

Python names are those of pulumi-kubernetes, so that a value can move between the two unchanged.
"""
