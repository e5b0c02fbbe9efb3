"""A stand-in for vCluster Platform's management API, in front of a sandbox.

It takes the awkward side of everything that the vendor leaves unsaid: it has no watch and no list,
carries out a dry run for real, drops zero values and unknown fields, and shows a key only once.
"""

from kubeplatform.sandbox.platform.server import StandInPlatform

__all__ = ["StandInPlatform"]
