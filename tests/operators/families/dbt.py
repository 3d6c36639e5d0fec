"""dbt on Postgres: under BashOperator, and under Cosmos as a subprocess and through dbtRunner."""

import json
import os
from collections.abc import Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from processes import postgres_server

from . import FAIL, LEFT_TO_THE_TASK, RETRY, Case, Setup
from ._loopback import closed_port

WAYS = {
    "bash": "dbt under BashOperator",
    "subprocess": "Cosmos, subprocess",
    "runner": "Cosmos, dbtRunner",
}
# Each of two models takes one table, waits until the other has taken its own, and then asks for that too.
LOCK_BOTH = """
{% macro lock_both(mine, theirs) %}
  lock {{ target.schema }}.{{ mine }};
  do $$ begin
    while not exists (select from pg_locks where relation = '{{ target.schema }}.{{ theirs }}'::regclass) loop
      perform pg_sleep(0.05);
    end loop;
  end $$;
  lock {{ target.schema }}.{{ theirs }}
{% endmacro %}
"""
DEADLOCK = {
    "macros/lock_both.sql": LOCK_BOTH,
    "models/margins.sql": "{{ config(pre_hook=\"{{ lock_both('prices', 'stock') }}\") }} select 1 as id",
    "models/reorders.sql": "{{ config(pre_hook=\"{{ lock_both('stock', 'prices') }}\") }} select 1 as id",
}
ORDERS = {"models/orders.sql": "select 1 as id union all select 1"}
UNIQUE_IDS = "models: [{name: orders, columns: [{name: id, data_tests: [unique]}]}]"
CLOSED_PORT = "{{ env_var('DBT_CLOSED_PORT') | as_number }}"
BAD_SQL = {"models/refunds.sql": "select 1 as id frm orders"}


class Fault(NamedTuple):
    name: str
    fault: str
    answer: str
    shows: str
    files: Mapping[str, str] = ORDERS
    profile: Mapping[str, object] = {}


FAULTS = [
    Fault(
        "compile_error",
        "a model refers to one that does not exist",
        FAIL,
        "depends on a node named 'ordrs'",
        {"models/revenue.sql": "select * from {{ ref('ordrs') }}"},
    ),
    Fault("failed_test", "a test fails", FAIL, "Got 1 result", ORDERS | {"models/tests.yml": UNIQUE_IDS}),
    Fault("deadlock", "two models deadlock", RETRY, "deadlock detected", DEADLOCK),
    Fault("refused", "the database is down", RETRY, "Connection refused", profile={"port": CLOSED_PORT}),
    Fault(
        "wrong_password",
        "the password is wrong",
        LEFT_TO_THE_TASK,
        "password authentication failed",
        profile={"password": "outdated"},
    ),
    Fault("mixed", "a deadlock, then a syntax error", RETRY, "deadlock detected", DEADLOCK | BAD_SQL),
]
RUNS = {
    Case(f"dbt_{way}_{one.name}", operator, one.fault, one.answer, one.shows): (way, one)
    for way, operator in WAYS.items()
    for one in FAULTS
}
CASES = list(RUNS)


def tasks():
    from airflow.providers.standard.operators.bash import BashOperator
    from cosmos import DbtBuildLocalOperator, InvocationMode, ProfileConfig

    for case, (way, _) in RUNS.items():
        project = Path(os.environ["DBT_PROJECTS"], case.name)
        if way == "bash":
            BashOperator(task_id=case.name, bash_command="dbt build", cwd=str(project))
        else:
            DbtBuildLocalOperator(
                task_id=case.name,
                project_dir=str(project),
                profile_config=ProfileConfig("shop", "dev", profiles_yml_filepath=project / "profiles.yml"),
                invocation_mode=InvocationMode.DBT_RUNNER if way == "runner" else InvocationMode.SUBPROCESS,
                install_deps=False,
                emit_datasets=False,
            )


def write_project(folder, port, files, profile):
    """Its schema is named as its folder is."""
    settings = {"name": "shop", "profile": "shop", "flags": {"send_anonymous_usage_stats": False}}
    server = {"type": "postgres", "host": "127.0.0.1", "port": port, "user": "etl", "password": "dummy"}
    target = server | {"dbname": "postgres", "schema": folder.name, "threads": 2, "retries": 0} | profile
    profiles = {"shop": {"target": "dev", "outputs": {"dev": target}}}
    basics = {"dbt_project.yml": json.dumps(settings), "profiles.yml": json.dumps(profiles)}
    for name, text in (basics | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@contextmanager
def serving(folder):
    import psycopg

    with postgres_server() as port, closed_port() as closed:
        with psycopg.connect(f"postgresql://etl:dummy@127.0.0.1:{port}/postgres") as database:
            for case, (_, fault) in RUNS.items():
                database.execute(f"CREATE SCHEMA {case.name} CREATE TABLE prices () CREATE TABLE stock ()")
                write_project(folder / case.name, port, fault.files, fault.profile)
        yield Setup(environment={"DBT_PROJECTS": str(folder), "DBT_CLOSED_PORT": str(closed)})
