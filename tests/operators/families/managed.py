"""Jobs in Glue, EMR Serverless and Databricks, through their real clients against a scripted API."""

from contextlib import contextmanager

from . import FAIL, RETRY, Case, Setup
from ._scripted import scripted_api

GLUE = Case("glue_import", "GlueJobOperator", "a module is missing", FAIL, "No module named 'polars'")
EMR = Case("emr_throttled", "EmrServerlessStartJobOperator", "S3 throttles the job", RETRY, "SlowDown")
DATABRICKS = Case(
    "databricks_conflict", "DatabricksSubmitRunOperator", "two writes meet", RETRY, "were added"
)
CASES = [GLUE, EMR, DATABRICKS]

TRACEBACK = [
    "Traceback (most recent call last):",
    '  File "/tmp/job.py", line 3, in <module>',
    "    import polars",
    "ModuleNotFoundError: No module named 'polars'",
]
THROTTLED = (
    "Job failed, please check complete logs in configured logging destination. ExitCode: 1. Last few "
    "exceptions: \nAmazonS3Exception: (Service: Amazon S3; Status Code: 503; Error Code: SlowDown)..."
)
FAILED = {"life_cycle_state": "TERMINATED", "result_state": "FAILED", "state_message": "Workload failed"}
ANSWERS = {
    "StartJobRun": {"JobRunId": "jr_1"},
    "GetJobRuns": {"JobRuns": []},
    "GetJobRun": {"JobRun": {"JobRunState": "FAILED", "StartedOn": 1.7e9, "LogGroupName": "/aws-glue/jobs"}},
    "FilterLogEvents": {"events": [{"message": line} for line in TRACEBACK]},
    "POST /applications/app/jobruns": {"jobRunId": "run", "applicationId": "app"},
    "GET /applications/app/jobruns": {"jobRun": {"state": "FAILED", "stateDetails": THROTTLED}},
    "GET /applications/app": {"application": {"state": "STARTED"}},
    "runs/submit": {"run_id": 7},
    "runs/get-output": {"error": "ConcurrentAppendException: Files were added by a concurrent update."},
    "runs/get": {
        "job_id": 1,
        "run_page_url": "http://127.0.0.1/runs/7",
        "state": FAILED,
        "tasks": [{"run_id": 8, "task_key": "load", "state": FAILED}],
    },
}


def tasks():
    from airflow.providers.amazon.aws.operators.emr import EmrServerlessStartJobOperator
    from airflow.providers.amazon.aws.operators.glue import GlueJobOperator
    from airflow.providers.databricks.operators.databricks import DatabricksSubmitRunOperator

    GlueJobOperator(task_id=GLUE.name, aws_conn_id="scripted_aws", job_name="load", verbose=True)
    EmrServerlessStartJobOperator(
        task_id=EMR.name,
        aws_conn_id="scripted_aws",
        application_id="app",
        execution_role_arn="arn:aws:iam::123456789012:role/etl",
        job_driver={"sparkSubmit": {"entryPoint": "s3://lake/load.py"}},
    )
    DatabricksSubmitRunOperator(
        task_id=DATABRICKS.name,
        databricks_conn_id="scripted_databricks",
        existing_cluster_id="shared",
        notebook_task={"notebook_path": "/load"},
    )


@contextmanager
def serving(folder):
    with scripted_api(ANSWERS) as port:
        secret = {"password": "not-a-real-secret"}
        aws = {"region_name": "eu-west-1", "endpoint_url": f"http://127.0.0.1:{port}"}
        databricks = {"schema": "http", "host": "127.0.0.1", "port": port}
        yield Setup(
            {
                "scripted_aws": {"conn_type": "aws", "login": "dummy", "extra": aws, **secret},
                "scripted_databricks": {"conn_type": "databricks", **databricks, **secret},
            }
        )
