"""Runs what each kind knows about itself against a set of manifests."""
