PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-services test-package test-next test-oldest test-ollama lint train accuracy bench pins

demo: .venv/installed
	@$(BIN)/retry-ladder demo

test: .venv/installed-dev
	$(BIN)/pytest

test-services: .venv/installed-dev
	$(BIN)/pytest -m services

# OLDEST_PYTHON and NEWEST_PYTHON choose the Python for each end; both default to that of .venv.
test-package: .venv/installed-dev
	$(BIN)/pytest -m package tests/package

# What differs with the next Airflow, on a full one too, and with the oldest redis-py.
NEXT_AIRFLOW ?= 3.4.0b2
NEXT_TESTS ?= tests/test_reschedule.py tests/test_protocol.py tests/test_laws.py tests/test_combinators.py \
	tests/test_rules.py tests/test_pickles.py tests/test_metrics.py tests/released \
	tests/services/test_rescheduling.py tests/storms/test_redis_connections.py
test-next: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/next
	grep -vE '^(apache-airflow(-core|-task-sdk)?|redis)==' constraints.txt > .venv/next/pins.txt
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv/next --constraints .venv/next/pins.txt \
		--prerelease=if-necessary-or-explicit --editable . --group dev apache-airflow==$(NEXT_AIRFLOW) 'redis==5.0.*'
	.venv/next/bin/pytest -m 'services or not services' $(NEXT_TESTS)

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
