PYTHON ?= python3
VENV ?= .venv
# Not absolute: make cannot name a target whose path has a space.
BIN := $(VENV)/bin
export PATH := $(abspath $(BIN)):$(CURDIR)/.tools/bin:$(PATH)

# For example: make test ARGS="tests/argocd -k windows"
ARGS ?=
WORKERS ?= 2
PYTHONIC := .tools/pythonic

.PHONY: pythonic help demo test lint generate bench interop

help:
	@echo "make demo      take examples/platform through its life on a local sandbox"
	@echo "make test      run the tests"
	@echo "make pythonic  serve the composition function of examples/crossplane on 127.0.0.1:9443"
	@echo "make lint      ruff, mypy, import-linter, and that generated files are current"
	@echo "make generate  write the typed inputs and the reference pages from the models"
	@echo "make bench     measure against the targets (ARGS=--help lists the rows)"
	@echo "make interop   run the tests that drive Pulumi on a current CLI (needs Go)"

demo: $(VENV)/.installed
	@$(BIN)/python scripts/demo.py

test: $(VENV)/.installed-dev $(PYTHONIC)/.installed
	@$(BIN)/python scripts/programs.py
	$(BIN)/pytest -n $(WORKERS) --dist loadfile $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m kubeplatform.codegen --check

generate: $(VENV)/.installed-dev
	$(BIN)/python -m kubeplatform.codegen

bench: $(VENV)/.installed-dev
	$(BIN)/python -m bench $(ARGS)

interop: $(VENV)/.installed-dev $(PYTHONIC)/.installed
	scripts/interop.sh -n $(WORKERS) --dist loadfile $(ARGS)

# It runs the Python that it is sent, so it must never listen beyond loopback.
pythonic: $(PYTHONIC)/.installed
	$(PYTHONIC)/bin/function-pythonic --insecure --address 127.0.0.1:9443

$(PYTHONIC)/.installed: examples/crossplane/function-requirements.txt | $(BIN)/python
	@echo "Installing function-pythonic, which the Crossplane example and tests call, into $(PYTHONIC)."
	@$(BIN)/python -m venv $(PYTHONIC)
	@$(PYTHONIC)/bin/python -m pip install --quiet --requirement $<
	@touch $@

# A venv that fails for lack of ensurepip, as on a bare Debian, leaves a python that make would take as done.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv $(VENV) || { rm -f $(BIN)/python*; exit 1; }

# Without bytecode each Pulumi run takes seconds longer. pip would compile on one core only.
define install
	@echo "Installing $(1) into $(VENV). This takes a minute or two."
	@$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable '$(1)'
	@$(BIN)/python -W ignore -m compileall -qq -j0 $(VENV)/lib provider components
	@touch $@
endef

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(call install,.)

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(call install,.[dev])
	@touch $(VENV)/.installed
