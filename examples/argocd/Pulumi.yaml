name: argocd
description: An Argo CD project with its cluster, credentials and Applications
runtime:
  name: python
  options:
    virtualenv: ../../.venv
