"""Kubeconfigs in each form that users have."""

import json
import sys

EXEC_VERSION = "client.authentication.k8s.io/v1"

# Prints the next of the given statuses, and keeps what it was told at each run.
_PLUGIN = """
import json, os, sys
statuses = json.loads(os.environ["STATUSES"])
with open(sys.argv[1], "a+") as runs:
    runs.seek(0)
    status = statuses[min(len(runs.readlines()), len(statuses) - 1)]
    print(os.environ["KUBERNETES_EXEC_INFO"], file=runs)
if isinstance(status, str):
    sys.exit(status)
version = "client.authentication.k8s.io/v1"
print(json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status}))
"""


def kubeconfig(sandbox, user=None, **cluster):
    """Text with this user, and these settings of the cluster, whose underscores become dashes."""
    config = json.loads(sandbox.kubeconfig_for({"token": sandbox.token} if user is None else user))
    config["clusters"][0]["cluster"] |= {key.replace("_", "-"): value for key, value in cluster.items()}
    return json.dumps(config, indent=1)


def plugin_user(log, *statuses, **settings):
    """A user whose plugin gives each status in turn, or fails with it if it is text."""
    plugin = {
        "apiVersion": EXEC_VERSION,
        "command": sys.executable,
        "args": ["-ISc", _PLUGIN, str(log)],
        "env": [{"name": "STATUSES", "value": json.dumps(statuses)}],
    }
    return {"exec": plugin | settings}
