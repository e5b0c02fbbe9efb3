"""The `pulumi.dynamic` providers: a thin adapter over the lifecycle, and the workarounds for their host.

Each provider is pickled by reference into every resource's state, so the module and class name of
each is stored format. None holds anything until `configure` runs.
"""

from kubeplatform.dynamic.collector import collect_less_often

# Here, since the imports that follow gain as much as anything.
collect_less_often()
