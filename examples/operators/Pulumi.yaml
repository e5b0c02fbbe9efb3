name: operators
description: Installs the operators from their Helm charts, and uses them in the same program
runtime:
  name: python
  options:
    virtualenv: ../../.venv
