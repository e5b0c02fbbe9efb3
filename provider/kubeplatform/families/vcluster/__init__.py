"""vCluster Platform: its kinds, their checks, node planning and readiness."""
