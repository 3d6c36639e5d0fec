"""Runs the families in one full Airflow, and reads what it did with each first try."""

import json
import os
import re
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import sqlalchemy
from families import Case
from processes import wait_for
from services.deployment import deployed

HERE = Path(__file__).parent
DAG_FILE = """\
import sys
from datetime import datetime

from airflow.sdk import DAG

from retry_ladder import default_ladder

sys.path += {paths!r}
from {module} import tasks

every_task = dict(retries=1, retry_policy=default_ladder())
with DAG({dag_id!r}, schedule="@once", start_date=datetime(2025, 1, 1), default_args=every_task) as dag:
    tasks()
dag.task_dict = {{name: dag.task_dict[name] for name in {names!r}}}
dag.task_group.children = dict(dag.task_dict)
"""
SETTINGS = {
    "CORE__PARALLELISM": "2",
    "CORE__DAGBAG_IMPORT_TIMEOUT": "600",
    "DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": "600",
    "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "3600",
}


class FirstTry(NamedTuple):
    case: Case
    log: str
    action: str | None  # None if the policy was not asked
    reason: str
    is_retried: bool
    stored_reason: str | None

    @property
    def said(self):
        """By the ladder in the log, which keeps the words that Airflow's reason masks."""
        return "\n".join(
            json.loads(line)["event"] for line in self.log.split("\n") if '"Retry ladder ' in line
        )


def run_families(families, home):
    """Each case's `FirstTry`, by name. Every server has stopped by the time that it returns."""
    dags, connections = home / "dags", {}
    dags.mkdir()
    with ExitStack() as stack:
        stack.enter_context(
            patch.dict(os.environ, PATH=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
        )
        for family, cases in families.items():
            folder = home / "families" / _dag_id(family)
            folder.mkdir(parents=True)
            setup = stack.enter_context(family.serving(folder))
            connections |= setup.connections
            os.environ.update(setup.environment)
            _write_dag(dags, family, cases)
        airflow = stack.enter_context(deployed(home, connections, **SETTINGS))
        names = {case.name for cases in families.values() for case in cases}
        # If a trigger fires before the scheduler has heard that its task deferred, Airflow takes that news
        # for a task that died. These triggers fire at once, so the triggerer starts last.
        wait_for(lambda: _ended(airflow) | _heard_of(home) == names, "the first tries", home, seconds=1800)
        airflow.start_triggerer()
        wait_for(lambda: _ended(airflow) == names, "the deferred tasks", home)
        return {
            case.name: _first_try(airflow, _dag_id(family), case)
            for family, cases in families.items()
            for case in cases
        }


def keep_logs(tries, folder):
    """Beside those of earlier runs, with the right answers in expected.json."""
    folder.mkdir(parents=True, exist_ok=True)
    index = folder / "expected.json"
    answers = json.loads(index.read_text()) if index.exists() else {}
    for name, one in tries.items():
        (folder / f"{name}.log").write_text(one.log)
        answers[name] = one.case.answer
    index.write_text(json.dumps(answers, indent=1, sort_keys=True))


def _dag_id(family):
    return family.__name__.rpartition(".")[2]


def _write_dag(dags, family, cases):
    paths, names = [str(HERE), str(HERE.parent)], [case.name for case in cases]
    text = DAG_FILE.format(paths=paths, module=family.__name__, dag_id=_dag_id(family), names=names)
    (dags / f"{_dag_id(family)}_dag.py").write_text(text)


def _heard_of(home):
    return set(re.findall(r"Received executor event .*task_id='(\w+)'", (home / "scheduler.out").read_text()))


def _ended(airflow):
    time.sleep(1)  # the tasks need the cores
    broken = airflow.query("SELECT stacktrace FROM import_error")
    assert not broken, broken[0].stacktrace
    try:
        with airflow.engine.begin() as database:  # a second try would show nothing more
            database.exec_driver_sql(
                "UPDATE task_instance SET state = 'skipped' WHERE state = 'up_for_retry'"
            )
    except sqlalchemy.exc.OperationalError:
        return set()  # in a deadlock with the scheduler
    rows = airflow.query("SELECT task_id FROM task_instance WHERE state IN ('skipped', 'failed', 'success')")
    return {row.task_id for row in rows}


def _first_try(airflow, dag_id, case):
    first, *later = airflow.tries(case.name, dag_id)
    (path,) = airflow.home.glob(f"logs/dag_id={dag_id}/*/task_id={case.name}/attempt=1.log")
    log = path.read_text()
    events = (json.loads(line) for line in log.splitlines() if '"Retry policy decision"' in line)
    decision = next(events, {})
    return FirstTry(
        case, log, decision.get("action"), decision.get("reason", ""), bool(later), first.retry_reason
    )
