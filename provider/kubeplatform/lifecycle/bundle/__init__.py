"""Many objects as one resource: kapp's planning and ordering, over the lifecycle of each object."""
