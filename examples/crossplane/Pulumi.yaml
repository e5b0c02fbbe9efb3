name: crossplane
description: A platform API whose preview shows what it composes. Run `make pythonic` first.
runtime:
  name: python
  options:
    virtualenv: ../../.venv
