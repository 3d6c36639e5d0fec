"""A task that succeeds. It has a file of its own, as `lengthen` loads the modules that it must not."""

import json
import os
import sys
from pathlib import Path

from airflow.sdk import DAG, task

from retry_ladder import default_ladder


def save_modules(context):
    ours = {name: module.__file__ for name, module in sys.modules.items() if name.startswith("retry_ladder")}
    Path(os.environ["AIRFLOW_HOME"], "healthy.modules").write_text(json.dumps(ours))


with DAG("healthy"):

    @task(retries=2, retry_policy=default_ladder(), on_success_callback=save_modules)
    def succeeds():
        pass

    succeeds()
