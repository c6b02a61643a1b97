PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: install run test test-cluster lint bench fuzz proto pins

install: .venv/installed

run: install
	@exec $(BIN)/vasculum serve --port $(PORT)

test: .venv/installed-dev
	$(BIN)/pytest

# Needs Linux and micromamba; installs PostgreSQL, MinIO, Triton and a Kubernetes API server into .cluster/.
test-cluster: .venv/installed-dev
	$(BIN)/pytest -m cluster

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks

fuzz: .venv/installed-dev
	$(INSTALL) ".[fuzz]"
	$(BIN)/python -m fuzz

proto: .venv/installed-dev
	$(BIN)/python scripts/contracts.py

pins: .venv/installed-dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command "make pins" --output-file constraints.txt pyproject.toml

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Vasculum needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[all]"
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[dev]"
	@touch $@ .venv/installed
