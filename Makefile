PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
UV_INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode
UV_PIN := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --upgrade
KUBERNETES := kubernetes-server=1.34.3 etcd=3.4.16

.DELETE_ON_ERROR:
.PHONY: demo test test-slow test-services operators test-package test-next test-oldest test-ollama lint train accuracy bench pins

demo: .venv/installed
	@$(BIN)/retry-ladder demo

# Many tests wait for a subprocess or a timeout, so there is one more worker than cores.
WORKERS ?= $(shell echo $$(($$(getconf _NPROCESSORS_ONLN) + 1)))
test: .venv/installed-dev
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest -n $(WORKERS) --dist worksteal

test-slow: .venv/installed-dev
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest -n auto --dist worksteal -m 'slow and not services'

# One Airflow at a time, even under make --jobs: the tests read delays off the clock.
test-services: .venv/installed-dev
	$(BIN)/pytest -m services
	@$(MAKE) --no-print-directory operators

# Prints the results by operator. FAMILIES=dbt,ssh or CASES='*deadlock' runs some; KEEP_LOGS=folder keeps logs.
operators: .venv/operators/installed .venv/kubernetes/installed
	PATH="$$PATH:$(CURDIR)/.venv/kubernetes/bin" .venv/operators/bin/pytest -m operators tests/operators

# OLDEST_PYTHON and NEWEST_PYTHON choose the Python for each end; both default to that of .venv.
test-package: .venv/installed-dev
	$(BIN)/pytest -m package tests/package

# What differs with the next Airflow, on a full one too, and with the oldest redis-py.
# apache-airflow is published later than the two packages that hold its code, so its pins on them are overridden.
NEXT_AIRFLOW ?= 3.4.0b2
NEXT_CORE ?= 3.4.1
NEXT_TASK_SDK ?= 1.4.1
NEXT_TESTS ?= tests/test_reschedule.py tests/limits tests/test_protocol.py tests/test_laws.py tests/test_combinators.py \
	tests/test_rules.py tests/test_pickles.py tests/test_metrics.py tests/released \
	tests/output/test_log_paths.py tests/services/test_own_logs.py tests/services/test_log_template.py \
	tests/services/test_rescheduling.py tests/services/test_earlier_runs_on_next.py \
	tests/services/test_outage.py tests/storms/test_redis_connections.py
test-next: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/next
	grep -vE '^(apache-airflow(-core|-task-sdk)?|cadwyn|fastapi|starlette|redis)==' constraints.txt \
		> .venv/next/pins.txt
	printf '%s\n' apache-airflow-core==$(NEXT_CORE) apache-airflow-task-sdk==$(NEXT_TASK_SDK) > .venv/next/overrides.txt
	$(UV_INSTALL) --python .venv/next --constraints .venv/next/pins.txt --overrides .venv/next/overrides.txt \
		--prerelease=if-necessary-or-explicit --editable . --group dev apache-airflow==$(NEXT_AIRFLOW) 'redis==5.0.*'
	.venv/next/bin/pytest -m 'services or not services' $(NEXT_TESTS)

# The ordinary suite, with every dependency at its lower bound.
test-oldest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(or $(OLDEST_PYTHON),$(BIN)/python) .venv/oldest
	$(BIN)/python tests/package/lower_bounds.py > .venv/oldest/pins.txt
	$(BIN)/uv pip install --quiet --python .venv/oldest --constraints .venv/oldest/pins.txt \
		--editable . --group dev
	.venv/oldest/bin/pytest -n auto --dist loadfile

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
	$(BIN)/python -m retry_ladder._training.vocabulary

accuracy: .venv/installed-dev
	$(BIN)/python benchmarks/accuracy.py

# Every table is printed, even after a missed target. BENCH=cold runs one.
BENCH ?= cold warm output outages deadlines odd_inputs replay failed
bench: .venv/installed-dev
	@missed=0; for name in $(BENCH); do \
		env -u PYTHONDONTWRITEBYTECODE PYTHONPATH=tests:tests/services $(BIN)/python benchmarks/$$name.py || missed=1; \
	done; exit $$missed

pins: .venv/installed-uv
	$(UV_PIN) --group dev pyproject.toml --output-file constraints.txt
	grep -E '^apache-airflow(-core|-task-sdk)?==' constraints.txt | $(UV_PIN) --constraints - \
		--group operators pyproject.toml --output-file tests/operators/constraints.txt

.venv/pyvenv.cfg:
	@test -n "$(PYTHON)" || { echo "Python 3.11 or newer was not found; pass PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv

# With pip, so that the demo needs only Python and follows pip's own settings.
.venv/installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	@echo "Installing into .venv; the first time takes a minute or two."
	$(INSTALL) --editable .
	@touch $@

.venv/installed-uv: | .venv/pyvenv.cfg
	$(INSTALL) uv
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/installed-uv
	$(UV_INSTALL) --python .venv --constraints constraints.txt --editable . --group dev
	@touch .venv/installed $@

.venv/operators/installed: pyproject.toml tests/operators/constraints.txt | .venv/installed-uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(@D)
	$(UV_INSTALL) --python $(@D) --constraints tests/operators/constraints.txt --editable . --group operators
	@touch $@

# A real API server for the pods.
.venv/kubernetes/installed: Makefile | .venv/pyvenv.cfg
	@command -v micromamba >/dev/null || { \
		echo "micromamba was not found. Put it on PATH: it installs $(KUBERNETES) from conda-forge."; exit 1; }
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(@D)" --override-channels --channel conda-forge $(KUBERNETES)
	@touch $@
