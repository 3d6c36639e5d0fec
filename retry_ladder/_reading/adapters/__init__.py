"""Adapters, one family a file: each knows the exceptions that only say that a job elsewhere failed.

An adapter is a function from an error to a `FailedJob`, or None. Ours are each named `unwrap`, read only
text so that a log reads as the live exception does, and never take the same error.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module

from ..._failure import Error
from ..failed_job import Adapter, FailedJob

# A family is loaded only for an error that has one of its marks in its class or its message.
_MARKS = {
    "athena": "Athena ",
    "aws_batch": "AWS Batch job |Error while running job: ",
    "aws_ecs": "EcsOperatorError|ECSOperatorError|{'tasks': []|The task |This task is |This containers ",
    "bigquery": "BigQuery job ",
    "cloud_run": " tasks f|Operation failed with |-task",
    "databricks": "Databricks |Task failed. | failed with terminal state: ",
    "dataflow": "Dataflow job |Job with id |Jobs failed: |Apache Beam ",
    "dataproc": "Job |Batch job ",
    "dbt": "dbt |Dbt|Watcher producer | finished with status ",
    "docker": "ocker container failed|Service did not complete|ImageNotFound",
    "emr": "EMR |Notebook Execution ",
    "glue": "GlueJobRunStoppedError|Exiting Job ",
    "http": "AirflowException: 4|AirflowException: 5|HttpErrorException|in the operation:|Response check ",
    "kubernetes": "Pod |pod failed|Container |Kubernetes job |Job failed with error",
    "lambda_function": "Lambda function |Step Function sensor ",
    "pod_errors": "Pod|pod.py|(400)|(404)|Image for |read xcom",
    "redshift": "Statement |context: {",
    "sagemaker": "SageMaker job ",
    "sftp": "SSH command timed out|Error while ",
    "shell": "SystemExit|Process|Command '|Bash command|SSH operator|emote job|running cmd",
    "snowflake": " (Code: |'status': 'error'",
    "spark": "Cannot execute|YARN application |Spark |No driver id |Driver ",
    "sql_check": "Test failed.|The following |Threshold Check|The query returned|No rows |result to float",
    "trigger": "TaskDeferralError",
    "waiter": "Waiter |Error while |Error in glue job|Error: AWS Glue|Error creating jobFlow|Trigger error",
}


def job_behind(error: Error, adapters: Sequence[Adapter] = ()) -> FailedJob | None:
    """What it stands for, if it is an operator's wrapper. A team's adapters come first."""
    for adapter in adapters:
        with suppress(Exception, SystemExit):  # a broken one must not cost the decision
            if isinstance(job := adapter(error), FailedJob):
                return job
    return known_job(error.exception_type, error.message, error._body)


@lru_cache(8)  # one error is asked about as it is read, and again in each copy
def known_job(exception_type: str, message: str, body: str = "") -> FailedJob | None:
    """By our own adapters."""
    text, error = (
        f"{exception_type}: {message}",
        Error(exception_type=exception_type, message=message, _body=body),
    )
    families = (family for family, marks in _MARKS.items() if any(mark in text for mark in marks.split("|")))
    return next(
        filter(None, (import_module(f".{family}", __name__).unwrap(error) for family in families)), None
    )
