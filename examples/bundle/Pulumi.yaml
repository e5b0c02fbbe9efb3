name: bundle
description: A CRD, its objects and a versioned ConfigMap, as one resource under a kapp Config
runtime:
  name: python
  options:
    virtualenv: ../../.venv
