name: ci
description: A stack that is previewed, deployed and checked for drift by the workflow in .github
runtime:
  name: python
  options:
    virtualenv: .venv
