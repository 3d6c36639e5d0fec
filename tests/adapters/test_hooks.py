"""Where the package reaches into Airflow, as a fresh process sees it."""

import subprocess
import sys

import pytest


def printed(script, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1]


@pytest.mark.parametrize("first", ["retry_ladder", "airflow.sdk.definitions.dag"])
def test_dag_test_is_left_alone_until_a_ladder_is_built(first):
    script = f"""
import {first}
import retry_ladder, airflow.sdk.definitions.dag as dag
on_import = hasattr(dag._run_task, "__wrapped__")
retry_ladder.LLMRetryPolicy("model"), retry_ladder.signals()
print(on_import, hasattr(dag._run_task, "__wrapped__"), hasattr(dag._run_task.__wrapped__, "__wrapped__"))
"""
    assert printed(script) == "False True False"


def test_a_hooked_module_is_loaded_as_any_other_beside_another_import_hook(tmp_path):
    (tmp_path / "late.py").write_text("value = 1")
    script = """
import importlib.util, sys
from retry_ladder._airflow.imports import when_imported
sys.path.append(sys.argv[1])
seen = []
for name in ("late", "late", "absent"):
    when_imported(name, lambda module: seen.append(module.value))
assert importlib.util.find_spec("late").loader.get_source("late") == "value = 1" and not seen
assert importlib.util.find_spec("absent") is None
import late
print(seen, type(late.__loader__).__name__, late.__spec__.loader is late.__loader__)
"""
    assert printed(script, tmp_path) == "[1, 1] SourceFileLoader True"
