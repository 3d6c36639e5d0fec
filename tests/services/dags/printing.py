"""Tasks that print in every way and then fail. Their policy saves what it was shown, in AIRFLOW_HOME."""

import json
import logging
import os
import subprocess
import sys
from datetime import datetime
from pathlib import Path

from after_deferral import AfterDeferral
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, BaseOperator, task

from retry_ladder import default_ladder, lift

log = logging.getLogger(__name__)


def save(failure):
    shown = {"output": failure.output, "operator": failure.operator, "exit_code": failure.exit_code}
    shown["reason"] = default_ladder()(failure).map(lambda decision: decision.reason).value_or(None)
    Path(os.environ["AIRFLOW_HOME"], f"{failure.task_id}.{failure.try_number}.json").write_text(
        json.dumps(shown)
    )


class Deferring(BaseOperator):
    def execute(self, context):
        self.log.info("before the deferral")
        self.defer(trigger=AfterDeferral(self.task_id, context["ti"].try_number), method_name="resume")

    def resume(self, context, event):
        self.log.info("after the deferral")
        raise RuntimeError("job failed")


with DAG(
    "printing", schedule="@once", start_date=datetime(2026, 1, 1), default_args={"retry_policy": lift(save)}
) as dag:

    @task(retries=1, retry_delay=0)
    def every_channel(ti):
        print(f"\x1b[31mprinted\x1b[0m in try {ti.try_number}")
        print("written to stderr", file=sys.stderr)
        log.info("logged\non two lines")
        subprocess.run(["echo", "from a child"], check=True)
        print("with no line break", end="")
        raise RuntimeError("boom")

    @task
    def flood():
        for number in range(20_000):
            print(f"row {number} of a long export")
        raise RuntimeError("boom")

    @task
    def flooding_child():
        script = "seq -f 'row %g of a long export' 20000; echo 'psql: error: Connection refused' >&2; exit 2"
        subprocess.run(script, shell=True, check=True)

    @task
    def logged_traceback():
        try:
            raise ConnectionResetError(104, "Connection reset by peer")
        except OSError:
            log.exception("The download broke off")
        sys.exit(1)

    every_channel(), flood(), flooding_child(), logged_traceback()
    BashOperator(
        task_id="bash", bash_command=f"{sys.executable} -c rows; echo removing scratch files; exit 1"
    )
    Deferring(task_id="deferring")

if __name__ == "__main__":
    dag.test()
