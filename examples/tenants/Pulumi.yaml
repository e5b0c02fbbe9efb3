name: tenants
description: Tenants in a loop, each with a virtual cluster that Argo CD deploys to
runtime:
  name: python
  options:
    virtualenv: ../../.venv
