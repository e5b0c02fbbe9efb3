name: coco
description: A confidential runtime, and a workload that runs on it
runtime:
  name: python
  options:
    virtualenv: ../../.venv
