"""Stands in for the Deployment controller, and for the nodes that would run its pods."""

from kubeplatform.sandbox.controllers.stand_in import StandIn, Visit

NODES = [
    {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": {
                "kubernetes.io/hostname": name,
                "kubernetes.io/os": "linux",
                "node.kubernetes.io/worker": "",
            },
        },
    }
    for name in ("stand-in-1", "stand-in-2")
]
"""No machine is behind them. They give node selectors something to match."""


def _roll_out(visit: Visit) -> None:
    replicas = visit.live["spec"]["replicas"]
    done = visit.settled and visit.failure is None
    if done:
        progress = visit.condition("Progressing", True, "NewReplicaSetAvailable")
    elif visit.settled:
        progress = visit.condition("Progressing", False, "ProgressDeadlineExceeded", visit.failure or "")
    else:
        progress = visit.condition("Progressing", True, "ReplicaSetUpdated")
    available = "MinimumReplicasAvailable" if done else "MinimumReplicasUnavailable"
    running = ["readyReplicas", "availableReplicas"] if done else ["unavailableReplicas"]
    visit.set_status(
        {
            "observedGeneration": visit.generation,
            **dict.fromkeys(["replicas", "updatedReplicas", *running] if replicas else [], replicas),
            "conditions": [visit.condition("Available", done, available), progress],
        }
    )


STAND_INS = [StandIn("apps/v1", "Deployment", _roll_out)]
