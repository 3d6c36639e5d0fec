"""Only `switched` is left to the cluster policy. It and `chat` come from the docs."""

import json
import os
import sys
from datetime import datetime
from pathlib import Path

from after_deferral import AfterDeferral
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, BaseOperator, Connection, task
from airflow.sdk.exceptions import AirflowException, AirflowFailException
from chat import tell_chat
from patience import lengthen

from retry_ladder import (
    at_most,
    classifier,
    confirmed,
    decision_of,
    default_ladder,
    keep_window,
    retry_on,
    signals,
    until,
)

lengthen()

ONCE = {"schedule": "@once", "start_date": datetime(2025, 1, 1)}


def noting(moment):
    def note(context):
        ti, decision = context["ti"], decision_of(context).value_or(None)
        path = Path(os.environ["AIRFLOW_HOME"], f"{ti.task_id}.{ti.map_index}.{ti.try_number}.{moment}.json")
        path.write_text(json.dumps(decision and [decision.should_retry, decision.reason]))

    return note


CALLBACKS = {f"on_{moment}_callback": noting(moment) for moment in ("execute", "retry", "failure", "success")}


class Refused(BaseOperator):
    def __init__(self, defers, **options):
        super().__init__(**options)
        self.defers = defers

    def execute(self, context):
        if self.defers:
            ti = context["ti"]
            self.defer(trigger=AfterDeferral(ti.task_id, ti.try_number, ti.map_index), method_name="resume")
        self.resume(context)

    def resume(self, context, event=None):
        raise ConnectionRefusedError(111, "Connection refused")


CAREFUL = {"retry_policy": keep_window(confirmed(signals() | classifier())), "retry_delay": 1, **CALLBACKS}

# A DAG's own callback runs in the DAG processor, which has no task state.
with DAG("careful", default_args=CAREFUL, on_failure_callback=tell_chat, **ONCE):

    @task(retries=2, retry_delay=15, priority_weight=10)
    def throttled(ti):
        if ti.try_number < 3:
            raise RuntimeError("HTTP 429, Retry-After: 1")

    @task(retries=5, on_failure_callback=[noting("failure"), tell_chat])
    def doubtful():
        return {}["order_id"]

    @task(retries=5, retry_policy=default_ladder())
    def looks_up_a_secret():
        assert Connection.get("warehouse").host == "db"

    @task(retries=1, on_failure_callback=[noting("failure"), tell_chat])
    def not_asked(ti):
        if ti.try_number == 1:
            raise KeyError("order_id")
        raise AirflowFailException("no orders today")

    throttled(), doubtful(), looks_up_a_secret(), not_asked()

with DAG("limited", default_args={"retries": 5, **CALLBACKS}, **ONCE):
    # One delay fits into the 3 seconds and two do not, however slow the machine is.
    again = retry_on(OSError, delay=2)
    for name, policy in {"counted": at_most(again, 1), "timed": until(again, 3)}.items():
        Refused.partial(task_id=name, retry_policy=policy).expand(defers=[False, True])

# All but the first look like a bug or a wrong setting, and pass on try 3.
TRACEBACK = (
    "python -c 'import logging\ntry: import ujson5\nexcept ImportError: logging.exception(\"no ujson5\")'"
)
FIRST_TRIES = {
    "bug": "echo 'import orders_sdk' > load.py; python load.py",
    "stale_profile": "old_setup; exit 22",
    "handled_import": f"{TRACEBACK}; echo '0 rows so far'; exit 1",
    "start_up_warning": "echo 'W] libcudart.so: cannot open shared object file'; echo Not ready; exit 1",
    "guard": "python -c 'raise ValueError(\"expected 24 partitions, found 23\")'",
}
with DAG("proofs", default_args={"retries": 3, "retry_delay": 1, "retry_policy": default_ladder()}, **ONCE):
    for name, command in FIRST_TRIES.items():
        script = "[ {{ ti.try_number }} = 3 ] && exit 0; " + command.replace("python ", f"{sys.executable} ")
        BashOperator(task_id=name, bash_command=script)

    @task
    def child_dags_name(ti):
        if ti.try_number < 3:
            raise AirflowException("access_denied_report failed with failed state failed")

    child_dags_name()

with DAG("switched", default_args={"retries": 1, "retry_delay": 1}):

    @task
    def mistyped(part):
        raise NameError("name 'rows' is not defined")

    @task
    def mid_deploy(ti):
        if ti.try_number == 1:
            raise ModuleNotFoundError("No module named 'orders_sdk'")

    mistyped.expand(part=[0]), mid_deploy()
