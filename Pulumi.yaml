name: platform
description: Node types, clusters, projects, a confidential runtime and applications
main: examples/platform/
# Run it with .venv activated. Beside `main`, a relative `virtualenv` option does not work: Pulumi
# looks for it from here for the program, and from `main` for dynamic providers.
runtime: python
