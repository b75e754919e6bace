# Each target sets up all that it needs in .venv. Choose the interpreter with PYTHON=python3.12.
PYTHON ?= python3
BIN := .venv/bin
# Containers often set this, and each process of the tests would then compile the package again.
unexport PYTHONDONTWRITEBYTECODE

PYTEST := $(BIN)/python -m pytest -n auto --dist loadgroup
# dbt and Snakemake pin libraries that this package uses too, so they live apart.
WITH_CLIENTS := PATH="$$PATH:$(CURDIR)/.venv/clients/bin"
# Firefox has WebGL only with a display.
WITH_DISPLAY := $(if $(shell command -v xvfb-run),xvfb-run -a)
OTHERS := browser or bucket or client or slow

.PHONY: demo test test-slow test-clients test-pages test-others lint clean

demo: .venv/installed
	$(BIN)/warehouse demo

test: .venv/installed-dev
	$(PYTEST) -m "not ($(OTHERS))"

test-slow: .venv/installed-dev
	$(PYTEST) -m "bucket or slow"

test-clients: .venv/installed-dev .venv/clients/bin/dbt
	$(WITH_CLIENTS) $(PYTEST) -m client -rs

test-pages: .venv/installed-dev .venv/node_modules/axe-core
	$(WITH_DISPLAY) $(PYTEST) -m browser -rs

test-others: .venv/installed-dev .venv/clients/bin/dbt .venv/node_modules/axe-core
	$(WITH_CLIENTS) $(WITH_DISPLAY) $(PYTEST) -m "$(OTHERS)" -rs

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

clean:
	rm -rf .venv build dist *.egg-info

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed; try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv || (rm -rf .venv; exit 1)

.venv/clients/bin/dbt: | $(BIN)/python
	$(BIN)/python -m venv .venv/clients
	.venv/clients/bin/pip install --quiet 'dbt-core<1.12' dbt-duckdb snakemake

.venv/node_modules/axe-core: | $(BIN)/python
	npm install --silent --no-save --prefix .venv axe-core@4

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
