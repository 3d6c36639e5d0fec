import os
from importlib.util import find_spec
from pathlib import Path

import pytest

TRIES = pytest.StashKey[dict]()

if find_spec("cosmos"):
    # No telemetry, no real credentials, and no asking a metadata address for some.
    os.environ.update(
        DO_NOT_TRACK="1",
        DBT_SEND_ANONYMOUS_USAGE_STATS="false",
        AIRFLOW__COSMOS__ENABLE_TELEMETRY="False",
        OPENLINEAGE_DISABLED="true",
        AWS_ACCESS_KEY_ID="dummy",
        AWS_SECRET_ACCESS_KEY="dummy",
        AWS_EC2_METADATA_DISABLED="true",
        NO_GCE_CHECK="true",
    )
else:
    collect_ignore_glob = ["*"]  # only .venv/operators has the providers


@pytest.fixture(scope="session")
def first_tries(tmp_path_factory, pytestconfig):
    from families import chosen
    from first_tries import keep_logs, run_families

    tries = pytestconfig.stash[TRIES] = run_families(chosen(), tmp_path_factory.mktemp("airflow"))
    if folder := os.environ.get("KEEP_LOGS"):
        keep_logs(tries, Path(folder))
    return tries


def pytest_terminal_summary(terminalreporter, config):
    if tries := config.stash.get(TRIES, None):
        from results_table import results_table

        terminalreporter.write_line(f"\n{results_table(list(tries.values()))}\n")
