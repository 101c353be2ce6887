PYTHON_VERSION := $(strip $(shell cat .python-version))
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: build install test test-slow lint docs bench lock

build: $(INSTALLED)  ## freeze the shipped environments into store/
	$(BIN)/rota build

install: $(INSTALLED)

test: lint  ## lint, types and the quick tests
	$(BIN)/pytest -q -n 2 -m "not slow"

test-slow: $(INSTALLED)  ## real servers, a browser, installs and killed builds
	$(BIN)/pytest -q -n 2 -m slow --ignore tests/e2e/adapters

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)  ## generate docs/api.md from the docstrings
	$(BIN)/python scripts/generate_api.py

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks

lock:  ## the latest release of each library; needs uv
	uv pip compile --quiet --upgrade --universal --python-version $(PYTHON_VERSION) --no-header --no-annotate \
		--extra dask --group dev pyproject.toml --output-file requirements.lock

include adapters.mk

.venv/locked: requirements.lock .python-version
	@python="$$(sh scripts/find-python.sh $(PYTHON_VERSION) $(PYTHON))" && "$$python" -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.lock
	touch $@

# The files that `rota init` copies are installed as copies, so an edit to one installs again.
$(INSTALLED): .venv/locked pyproject.toml workspace.yaml dagster_home/dagster.yaml $(wildcard environments/*.toml)
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
