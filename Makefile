# Every target sets up what it needs under .venv and .tools. `make PYTHON=python3.12 test` picks a new venv's Python.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
PEERS := .tools/peers
DEMO := .tools/demo
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check
CHECK_PYTHON := $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10))' || \
	{ echo 'cco needs Python 3.10 or later. Name one: make PYTHON=python3.12 ...' >&2; exit 1; }
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
COMPILE := .tools/uv/bin/uv pip compile --quiet --universal --python-version 3.10 --generate-hashes \
	--custom-compile-command 'make lock'

.PHONY: help setup demo test integration lint bench lock

help:
	@echo 'make demo         watch cco refuse a test that an agent bent to fit its bug'
	@echo 'make test         run the tests (ARGS goes to pytest)'
	@echo 'make integration  test installs, the image and real git servers (Debian; installs packages; needs root or sudo)'
	@echo 'make lint         run ruff, mypy and import-linter'
	@echo 'make bench        time cco beside prek, pre-commit and lefthook (ARGS=--help lists the options)'
	@echo 'make lock         regenerate requirements/*.txt (ARGS=--upgrade takes newer versions)'
	@echo 'make setup        only install cco and its development tools in $(VENV)'

setup: $(READY)

demo: $(DEMO)/.ready
	@$(DEMO)/bin/python demo/demo.py

test: $(READY)
	$(BIN)/python -m pytest -n auto --ignore=tests/integration tests $(ARGS)

# Namespaces, chroot and buildah need root. -B and no:cacheprovider keep root's files out of the clone.
integration: $(READY)
	PYTHON=$(BIN)/python .ci/tools
	$(AS_ROOT) $(BIN)/python -B -m pytest -p no:cacheprovider tests/integration $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY) $(PEERS)/.ready
	[ "$$(uname)" != Linux ] || .ci/tools bubblewrap
	$(BIN)/python -m benchmarks $(ARGS)

# Each of the first three locks constrains the next, so the order matters.
lock: .tools/uv/bin/uv
	$(COMPILE) $(ARGS) pyproject.toml requirements/runtime.in -o requirements/runtime.txt
	$(COMPILE) $(ARGS) pyproject.toml requirements/dev.in -o requirements/dev.txt
	$(COMPILE) $(ARGS) pyproject.toml requirements/demo.in -o requirements/demo.txt
	$(COMPILE) $(ARGS) requirements/bench.in -o requirements/bench.txt

# A venv whose creation failed half-way has python but no pip, so pip marks a usable one.
$(BIN)/pip:
	@$(CHECK_PYTHON)
	$(PYTHON) -m venv $(VENV)

$(READY): pyproject.toml requirements/dev.txt | $(BIN)/pip
	$(BIN)/python $(PIP_INSTALL) --require-hashes -r requirements/dev.txt
	$(BIN)/python $(PIP_INSTALL) --no-deps --no-build-isolation --editable .
	@touch $@

# The demo gets cco as a user does, and pytest for the project in its story.
$(DEMO)/.dependencies: requirements/demo.txt
	@$(CHECK_PYTHON)
	@echo 'Installing cco and pytest in $(DEMO)...'
	@$(PYTHON) -m venv --clear $(DEMO)
	@$(DEMO)/bin/python $(PIP_INSTALL) --no-compile --require-hashes -r $<
	@touch $@

$(DEMO)/.ready: $(DEMO)/.dependencies pyproject.toml $(shell find cco_action hooks -type f ! -name '*.pyc')
	@$(DEMO)/bin/python $(PIP_INSTALL) --no-deps --no-build-isolation --force-reinstall .
	@touch $@

# Made from the same Python as cco's, so that pre-commit and cco start alike.
$(PEERS)/.ready: requirements/bench.txt | $(BIN)/pip
	$(BIN)/python -m venv $(PEERS)
	$(PEERS)/bin/python $(PIP_INSTALL) --require-hashes -r $<
	@touch $@

.tools/uv/bin/uv:
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/python $(PIP_INSTALL) uv==0.13.15
