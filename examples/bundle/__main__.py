"""A nightly-reports service: its CRD, two Reports, and the runner that reads them.

Edit `k8s/settings.yaml` and preview again. A new version of the ConfigMap is made, and the runner
and the Reports move to it.
"""

import pulumi

import pulumi_kubeplatform as kp

reports = kp.Bundle("reports", files=["k8s/"], namespace="reports")

pulumi.export("members", reports.members)
pulumi.export("selector", reports.selector)
