name: vcluster
description: Nodes, a connected cluster, and a team's project with a virtual cluster
runtime:
  name: python
  options:
    virtualenv: ../../.venv
