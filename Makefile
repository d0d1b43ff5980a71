PYTHON ?= python3
BIN := .venv/bin

# numba notices an edit to a kernel's own file only, not to the kernels that it calls.
export NUMBA_CACHE_DIR := $(CURDIR)/.numba_cache/$(firstword $(shell cat learning/*.py learning/*/*.py | cksum))

.PHONY: demo test conformance lint bench lock

demo: .venv/installed
	$(BIN)/memory-service demo --out demo-output

test: .venv/installed
	$(BIN)/pytest $(ONLY)

# REFERENCE_VECTORS names another folder of vectors.
conformance: .venv/installed
	$(BIN)/pytest tests/conformance/test_vectors.py

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These two variables, where set, tie numpy to slower kernels than the processor has.
bench: .venv/peers
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ONLY)

lock:
	uv pip compile pyproject.toml --group dev --universal --python-version 3.14 \
		--upgrade --no-header --no-annotate --quiet -o requirements.lock

.venv/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("Python 3.14 or newer is needed: try make PYTHON=python3.14")'
	@echo "Installing into .venv (about a minute, once)"
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.lock -e .
	@touch $@

.venv/peers: .venv/installed benchmarks/peers.txt
	@$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.lock -r benchmarks/peers.txt
	@touch $@
