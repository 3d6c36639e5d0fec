"""Each way that a try can end, for replay to read back. Only the DAG `live` has policies of its own."""

import os
import resource
import signal
import sys
from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.providers.standard.sensors.python import PythonSensor
from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger
from airflow.sdk import DAG, BaseOperator, Connection, TaskGroup, task
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from retry_ladder import fail_on, spot_check


class Deferring(BaseOperator):
    def execute(self, context):
        # Much sooner, and the scheduler can take the first stretch's exit for a failure of the second.
        self.defer(trigger=TimeDeltaTrigger(timedelta(seconds=15)), method_name="resume")

    def resume(self, context, event=None):
        if context["ti"].try_number == 1:
            raise TimeoutError("the job did not answer")


def first_try(task_id, action, tries=1, **options):
    @task(task_id=task_id, **options)
    def run(ti):
        if ti.try_number <= tries:
            action()

    return run()


def raising(error):
    def action():
        raise error

    return action


def chain():
    try:
        try:
            raise ConnectionResetError(104, "Connection reset by peer")
        except OSError as error:
            raise RuntimeError("the download failed") from error
    except RuntimeError:
        raise LookupError(f"nothing to clean up at {Connection.get('warehouse').get_uri()}")  # noqa: B904


def abort():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.abort()


def broken_callback(context):
    raise ZeroDivisionError("in the callback")


settings = {"retries": 1, "retry_delay": timedelta(seconds=1)}
with DAG(
    "history", schedule="@once", start_date=datetime(2025, 1, 1), default_args=settings, tags=["finance"]
):
    first_try("fine", print, on_success_callback=broken_callback)
    first_try("chained", chain, on_retry_callback=broken_callback)
    first_try("several", raising(ExceptionGroup("two", [TimeoutError("slow"), KeyError("id")])))
    first_try("hopeless", raising(ModuleNotFoundError("No module named 'sdk'")), tries=9, retries=2)
    first_try("late_file", raising(FileNotFoundError(2, "No such file or directory", "orders.csv")))
    first_try("mistyped", raising(NameError("name 'totl' is not defined")))
    first_try("killed", lambda: os.kill(os.getpid(), signal.SIGKILL))
    first_try("aborts", abort)
    first_try("vanishes", lambda: os._exit(3))
    first_try("exits", lambda: sys.exit(3))
    first_try("gives_up", raising(AirflowFailException("stop")))
    first_try("cleared", raising(RuntimeError("step 4 failed")), tries=2)
    first_try("marked", raising(RuntimeError("step 5 failed")), tries=9)
    Deferring(task_id="deferred")
    # The run that this starts fails, and its second try finds that the run exists.
    TriggerDagRunOperator(
        task_id="triggers",
        trigger_dag_id="other",
        trigger_run_id="triggered",
        wait_for_completion=True,
        poke_interval=2,
    )
    BashOperator(task_id="bash", bash_command="echo 'curl: (7) No.'; exit 7")
    PythonSensor(
        task_id="waits", python_callable=lambda: False, mode="reschedule", poke_interval=15, timeout=10
    )

    @task
    def skipped(ti):
        raise RuntimeError("not yet") if ti.try_number == 1 else AirflowSkipException()

    @task
    def mapped(status, ti):
        if status and ti.try_number == 1:
            raise RuntimeError(f"HTTP {status}")

    skipped()
    mapped.expand(status=[None, 503])
    with TaskGroup("group"):
        first_try("inner", raising(ConnectionError("lost")))

with DAG("other", schedule="@once", start_date=datetime(2025, 1, 1)):
    first_try("once", raising(KeyError("id")))

with DAG("live", schedule="@once", start_date=datetime(2025, 1, 1), default_args=settings):
    strict, bad_key = fail_on(KeyError), raising(KeyError("id"))
    first_try("passes", bad_key, retry_policy=spot_check(strict, share=1))
    first_try("lasts", bad_key, tries=9, retry_policy=spot_check(strict, share=1))
    first_try("mended", bad_key, retry_policy=strict)
    first_try("abandoned", bad_key, retry_policy=strict)
