"""A controller that makes each Application ready after its delay, in one write. Run it with a kubeconfig.

The sandbox's stand-in writes each five times, as Argo CD would. On two cores the API server takes
longer over that than the delay lasts, so nothing would be ready on time.
"""

import sys

from kubeplatform.families.argocd.names import API_VERSION, REFRESH_ANNOTATION
from kubeplatform.kube import Connection, connect
from kubeplatform.sandbox.controllers import StandIn, Visit
from kubeplatform.sandbox.controllers.manager import Manager


def _report_ready(visit: Visit) -> None:
    if visit.settled and "status" not in visit.live:
        compared = {key: visit.live["spec"][key] for key in ("source", "destination")}
        status = {"sync": {"status": "Synced", "comparedTo": compared}, "health": {"status": "Healthy"}}
        answer = {"metadata": {"annotations": {REFRESH_ANNOTATION: None}}, "status": status}
        visit.cluster.patch(visit.ref, answer, manager="bench")


manager = Manager(connect(Connection(kubeconfig=sys.argv[1])))
manager.add(StandIn(API_VERSION, "Application", _report_ready))
manager.run()
