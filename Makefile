PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-services test-package test-oldest test-ollama lint train accuracy bench pins

demo: .venv/installed
	@$(BIN)/retry-ladder demo

test: .venv/installed-dev
	$(BIN)/pytest

test-services: .venv/installed-dev
	$(BIN)/pytest -m services

# OLDEST_PYTHON and NEWEST_PYTHON choose the Python for each end; both default to that of .venv.
test-package: .venv/installed-dev
	$(BIN)/pytest -m package tests/package

# The ordinary suite, with every dependency at its lower bound.
test-oldest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(or $(OLDEST_PYTHON),$(BIN)/python) .venv/oldest
	$(BIN)/python tests/package/lower_bounds.py > .venv/oldest/pins.txt
	$(BIN)/uv pip install --quiet --python .venv/oldest --constraints .venv/oldest/pins.txt \
		--editable . --group dev
	.venv/oldest/bin/pytest

# Needs `ollama` on PATH; see docs/architecture.md.
test-ollama: .venv/installed-dev
	$(INSTALL) huggingface-hub
	$(BIN)/pytest -m ollama tests/services

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

train: .venv/installed-dev
	$(BIN)/python -m retry_ladder._training

accuracy: .venv/installed-dev
	$(BIN)/python benchmarks/accuracy.py

# Every table is printed, even after a missed target. BENCH=cold runs one.
BENCH ?= cold warm deadlines odd_inputs replay
bench: .venv/installed-dev
	@missed=0; for name in $(BENCH); do \
		env -u PYTHONDONTWRITEBYTECODE PYTHONPATH=tests $(BIN)/python benchmarks/$$name.py || missed=1; \
	done; exit $$missed

pins: .venv/installed
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --upgrade \
		--group dev pyproject.toml --output-file constraints.txt

.venv/installed: pyproject.toml constraints.txt
	@test -n "$(PYTHON)" || { echo "Python 3.11 or newer was not found; pass PYTHON=/path/to/python"; exit 1; }
	@echo "Installing into .venv; the first time takes a minute or two."
	$(PYTHON) -m venv .venv
	$(INSTALL) 'pip>=25.1'
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --group dev
	@touch $@
