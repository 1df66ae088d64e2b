# Needs only Python 3.11 to 3.14, and takes the newest. Flags go in ARGS: make run ARGS="--port 9000"
PYTHON ?= $(firstword $(shell for name in python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import ensurepip' 2>/dev/null && echo $$name && break; done) python3)
IS_SUPPORTED = import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14))
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST = $(BIN)/python -m pytest -n 3 --dist loadfile --no-loadscope-reorder -o tmp_path_retention_policy=none

# Tests start hundreds of processes, each of which would otherwise compile the service again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run tools test test-all lint openapi drill bench

run: $(VENV)/.has-service
	@exec $(BIN)/rummy serve $(ARGS)

# One install for `test-all` and `lint`, which is quicker than one each. Only what they import gets compiled.
tools: $(VENV)/.made
	@echo "Installing the test and lint tools into $(VENV)"
	@$(INSTALL) --no-compile --editable '.[test,test-all,lint]'
	@touch $(VENV)/.has-test $(VENV)/.has-test-all $(VENV)/.has-lint $(VENV)/.has-service

test: $(VENV)/.has-test
	$(PYTEST) -m "not slow" $(ARGS)

# Adds the tests with faults, browsers, PostgreSQL and installs.
test-all: $(VENV)/.has-test $(VENV)/.has-test-all
	$(PYTEST) $(ARGS)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

openapi: $(VENV)/.has-service
	$(BIN)/python -m rummy.api.openapi.spec > $(VENV)/openapi.json
	mv $(VENV)/openapi.json openapi/openapi.json

drill: $(VENV)/.has-test
	$(BIN)/python -m tests.drill $(ARGS)

bench: $(VENV)/.has-test
	$(INSTALL) --requirement benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ARGS)

$(VENV)/.made:
	@$(PYTHON) -c '$(IS_SUPPORTED)' 2>/dev/null || \
		{ echo "Rummy Referee needs Python 3.11 to 3.14. Install one, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	@$(PYTHON) -m venv $(VENV) >/dev/null || \
		{ echo "Python could not make $(VENV). On Debian and Ubuntu, install python3-venv." >&2; exit 1; }
	@touch $@

$(VENV)/.has-service: $(VENV)/.made pyproject.toml constraints.txt
	@echo "Installing the service into $(VENV)"
	@$(INSTALL) --editable .
	@touch $@

$(VENV)/.has-test $(VENV)/.has-test-all $(VENV)/.has-lint: $(VENV)/.has-%: $(VENV)/.made pyproject.toml constraints.txt
	@echo "Installing the $* tools into $(VENV)"
	@$(INSTALL) --editable '.[$*]'
	@touch $@ $(VENV)/.has-service
