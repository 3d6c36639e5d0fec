"""PySpark jobs under SparkSubmitOperator, in local mode."""

import os
import shutil
import sys
from contextlib import contextmanager

from . import FAIL, RETRY, Case, Setup
from ._loopback import closed_port

SPARK = "SparkSubmitOperator"
START = "from pyspark.sql import SparkSession\nspark = SparkSession.builder.getOrCreate()\n"
JOBS = {
    Case("spark_bad_sql", SPARK, "a query does not parse", FAIL, "PARSE_SYNTAX_ERROR"): (
        "spark.sql('SELEC id FROM connection_timeouts')"
    ),
    Case("spark_worker_refused", SPARK, "an executor cannot reach a server", RETRY, "Connection refused"): (
        "import socket\n"
        "spark.sparkContext.parallelize([{port}], 1).foreach(\n"
        "    lambda port: socket.create_connection(('127.0.0.1', port))\n"
        ")"
    ),
    Case("spark_worker_import", SPARK, "an executor lacks a module", FAIL, "No module named"): (
        "def price(row):\n    import orders_sdk\nspark.sparkContext.parallelize([1], 1).foreach(price)"
    ),
}
CASES = list(JOBS)


def tasks():
    from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator

    for case in JOBS:
        SparkSubmitOperator(
            task_id=case.name,
            conn_id="local_spark",
            application=f"{os.environ['SPARK_JOBS']}/{case.name}.py",
            conf={"spark.ui.enabled": "false", "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1"},
        )


@contextmanager
def serving(folder):
    assert shutil.which("java"), "Java is not installed; see .ci/run"
    with closed_port() as port:
        for case, code in JOBS.items():
            (folder / f"{case.name}.py").write_text(START + code.format(port=port))
        yield Setup(
            {"local_spark": {"conn_type": "spark", "host": "local[1]"}},
            {
                "SPARK_JOBS": str(folder),
                "SPARK_LOCAL_IP": "127.0.0.1",
                "SPARK_LOCAL_HOSTNAME": "localhost",
                "PYSPARK_PYTHON": sys.executable,
            },
        )
