"""BatchOperator and EcsRunTaskOperator, through boto3, against a loopback Batch, ECS and CloudWatch Logs."""

from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

from . import FAIL, LEFT_TO_THE_TASK, RETRY, Case, Setup
from ._json_server import json_server
from ._outputs import CUT_OFF, HARMLESS, MISTYPED

BATCH, ECS = "BatchOperator", "EcsRunTaskOperator"
EXITED = "Essential container in task exited"
IMAGE = "111122223333.dkr.ecr.us-east-1.amazonaws.com/load:2.1"
COMMAND = ["python", "load.py", "--timeout", "30", "--on-error", "fail"]
ENVIRONMENT = [{"name": "DB_PASSWORD", "value": "dummy-password"}]
WHEN = 1767225600


class Stop(NamedTuple):
    reason: str
    container: dict
    output: str = HARMLESS
    code: str = "EssentialContainerExited"


HOST_LOST = "Host EC2 (instance i-0a1b2c3d4e5f67890) terminated."
OUT_OF_MEMORY = {"exitCode": 137, "reason": "OutOfMemoryError: Container killed due to memory usage"}
STOPS = {
    Case("batch_host_lost", BATCH, "its spot host goes", RETRY, "terminated"): Stop(HOST_LOST, {}),
    Case("batch_mistyped", BATCH, "its code has a bug", FAIL, "NameError"): Stop(
        EXITED, {"exitCode": 1}, MISTYPED
    ),
    Case("batch_out_of_memory", BATCH, "it runs out of memory", LEFT_TO_THE_TASK, logged="OutOfMemory"): Stop(
        EXITED, OUT_OF_MEMORY
    ),
    Case("ecs_interrupted", ECS, "its spot capacity goes", RETRY, "Spot Task was interrupted"): Stop(
        "Your Spot Task was interrupted.", {"exitCode": 137}, code="SpotInterruption"
    ),
    Case("ecs_cut_off", ECS, "its database is down", RETRY, "Connection refused"): Stop(
        EXITED, {"exitCode": 1}, CUT_OFF
    ),
    Case("ecs_mistyped", ECS, "its code has a bug", FAIL, "NameError"): Stop(
        EXITED, {"exitCode": 1}, MISTYPED
    ),
}
CASES = list(STOPS)


def tasks():
    from airflow.providers.amazon.aws.hooks.batch_client import BatchClientHook
    from airflow.providers.amazon.aws.operators.batch import BatchOperator
    from airflow.providers.amazon.aws.operators.ecs import EcsRunTaskOperator

    BatchClientHook.DEFAULT_DELAY_MIN = BatchClientHook.DEFAULT_DELAY_MAX = 0
    overrides = {"command": COMMAND, "environment": ENVIRONMENT}
    for case in CASES:
        common = {
            "task_id": case.name,
            "aws_conn_id": "aws_containers",
            "awslogs_fetch_interval": timedelta(seconds=1),
        }
        if case.operator == BATCH:
            BatchOperator(
                job_name=case.name,
                job_queue="etl",
                job_definition="load",
                container_overrides=overrides,
                awslogs_enabled=True,
                **common,
            )
        else:
            EcsRunTaskOperator(
                cluster="etl",
                task_definition=case.name,
                container_name="load",
                overrides={"containerOverrides": [{"name": "load", **overrides}]},
                awslogs_group="/ecs/etl",
                awslogs_stream_prefix="ecs",
                **common,
            )


def _arn(service, resource):
    return f"arn:aws:{service}:us-east-1:111122223333:{resource}"


def batch_job(name, stop):
    ended = stop.container | {"logStreamName": f"load/default/{name}", "networkInterfaces": []}
    times = {"startedAt": WHEN * 1000, "stoppedAt": (WHEN + 60) * 1000}
    needs = [{"value": "1", "type": "VCPU"}, {"value": "2048", "type": "MEMORY"}]
    given = {"image": IMAGE, "command": COMMAND, "environment": ENVIRONMENT, "resourceRequirements": needs}
    return times | {
        "jobArn": _arn("batch", f"job/{name}"),
        "jobName": name,
        "jobId": name,
        "jobQueue": _arn("batch", "job-queue/etl"),
        "status": "FAILED",
        "attempts": [{"container": ended, "statusReason": stop.reason, **times}],
        "statusReason": stop.reason,
        "retryStrategy": {
            "attempts": 1,
            "evaluateOnExit": [{"onStatusReason": "Host EC2*", "action": "exit"}],
        },
        "jobDefinition": _arn("batch", "job-definition/load:3"),
        "container": given | ended,
        "timeout": {"attemptDurationSeconds": 3600},
        "platformCapabilities": ["EC2"],
    }


def ecs_task(name, stop):
    arn = _arn("ecs", f"task/etl/{name}")
    container = {"taskArn": arn, "name": "load", "image": IMAGE, "lastStatus": "STOPPED", **stop.container}
    return {
        "clusterArn": _arn("ecs", "cluster/etl"),
        "connectivity": "CONNECTED",
        "containers": [container | {"healthStatus": "UNKNOWN"}],
        "createdAt": WHEN,
        "desiredStatus": "STOPPED",
        "lastStatus": "STOPPED",
        "launchType": "FARGATE",
        "overrides": {
            "containerOverrides": [{"name": "load", "command": COMMAND, "environment": ENVIRONMENT}]
        },
        "stopCode": stop.code,
        "stoppedAt": WHEN + 60,
        "stoppedReason": stop.reason,
        "taskArn": arn,
    }


def _answer(action, request):
    """A job's ID, a task's ID and a log stream's last part are all the case's name."""

    def found(identifier):
        name = identifier.rpartition("/")[2]
        return name, next(stop for case, stop in STOPS.items() if case.name == name)

    match action.rpartition(".")[2]:
        case "/v1/submitjob":
            return {"jobId": request["jobName"], "jobName": request["jobName"]}
        case "/v1/describejobs":
            return {"jobs": [batch_job(*found(one)) for one in request["jobs"]]}
        case "RunTask":
            return {
                "tasks": [{"taskArn": _arn("ecs", f"task/etl/{request['taskDefinition']}")}],
                "failures": [],
            }
        case "DescribeTasks":
            return {"tasks": [ecs_task(*found(one)) for one in request["tasks"]], "failures": []}
        case "GetLogEvents":
            lines = [] if "nextToken" in request else found(request["logStreamName"])[1].output.splitlines()
            events = [{"timestamp": WHEN * 1000 + i, "message": line} for i, line in enumerate(lines)]
            return {"events": events[-request.get("limit", 0) :], "nextForwardToken": "end"}
    raise NotImplementedError(action)


@contextmanager
def serving(folder):
    with json_server(_answer) as port:
        extra = {"region_name": "us-east-1", "endpoint_url": f"http://127.0.0.1:{port}"}
        yield Setup(
            {"aws_containers": {"conn_type": "aws", "login": "dummy", "password": "dummy", "extra": extra}}
        )
