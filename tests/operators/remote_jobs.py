"""Real operators and their SDKs, each against a loopback API whose one job does as the test says."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

# What is wrong. With None, the job succeeds.
REJECTED, UNWATCHED, FAILED = "submission is rejected", "polling is refused", "job fails"
DENIED = "User etl is not authorized to perform this action"
BUG = "NameError: name 'rows' is not defined"


class Service:
    """A subclass has `operator(**settings)`, and `answer(request)` to give a status and a body."""

    def __init__(self, port, folder):
        self.port, self.folder, self.url = port, folder, f"http://127.0.0.1:{port}"
        self.stack = ExitStack()
        self.fault, self.submissions, self.was_asked_to_submit = None, 0, False

    def connect(self, conn_type, **fields):
        os.environ["AIRFLOW_CONN_REMOTE"] = json.dumps(
            {"conn_type": conn_type, "password": "dummy", **fields}
        )

    def submitted(self, body):
        self.was_asked_to_submit = True
        self.submissions += self.fault != REJECTED
        return self.refusal() if self.fault == REJECTED else (200, body)

    def polled(self, succeeded, failed):
        return self.refusal() if self.fault == UNWATCHED else (200, failed if self.fault else succeeded)

    def refusal(self):
        return 403, {"error_code": "PERMISSION_DENIED", "message": DENIED}


class Aws(Service):
    def connect(self):
        super().connect("aws", login="dummy", extra={"region_name": "eu-west-1", "endpoint_url": self.url})
        return {"task_id": "job", "aws_conn_id": "remote"}

    def refusal(self):
        return 400, {"__type": "AccessDeniedException", "message": DENIED}


class Glue(Aws):
    def operator(self, **settings):
        from airflow.providers.amazon.aws.operators.glue import GlueJobOperator

        return GlueJobOperator(job_name="load", **self.connect(), **settings)

    def answer(self, request):
        if "StartJobRun" in request:
            return self.submitted({"JobRunId": "jr_1"})
        if request.endswith(".GetJob"):
            return 200, {"Job": {"Name": "load"}}
        if "FilterLogEvents" in request:
            return self.refusal()
        runs = ({"JobRunState": state, "StartedOn": 1.7e9} for state in ("SUCCEEDED", "FAILED"))
        return self.polled(*({"JobRun": run, "JobRuns": []} for run in runs))


class Redshift(Aws):
    def operator(self, **settings):
        from airflow.providers.amazon.aws.operators.redshift_data import RedshiftDataOperator

        return RedshiftDataOperator(
            sql="select 1", database="dw", workgroup_name="etl", **self.connect(), **settings
        )

    def answer(self, request):
        if "ExecuteStatement" in request:
            return self.submitted({"Id": "s1"})
        return self.polled({"Id": "s1", "Status": "FINISHED"}, {"Id": "s1", "Status": "FAILED", "Error": BUG})


class Ecs(Aws):
    def operator(self, reattach=True, stop_task_on_failure=False):
        from airflow.providers.amazon.aws.operators.ecs import EcsRunTaskOperator

        settings = {"reattach": reattach, "stop_task_on_failure": stop_task_on_failure, **self.connect()}
        return EcsRunTaskOperator(task_definition="load", cluster="etl", overrides={}, **settings)

    def answer(self, request):
        arn = "arn:aws:ecs:eu-west-1:123456789012:task/etl/1"

        def task(code):
            containers = [{"name": "load", "lastStatus": "STOPPED", "exitCode": code}]
            return {
                "failures": [],
                "tasks": [{"taskArn": arn, "lastStatus": "STOPPED", "containers": containers}],
            }

        if "ListTasks" in request or "StopTask" in request:
            return 200, {"taskArns": [arn] * self.submissions}
        return self.submitted(task(0)) if "RunTask" in request else self.polled(task(0), task(1))


class Databricks(Service):
    repair_helps = True

    def connect(self):
        super().connect("databricks", schema="http", host="127.0.0.1", port=self.port)
        return {"task_id": "job", "databricks_conn_id": "remote"}

    def operator(self, **settings):
        from airflow.providers.databricks.operators.databricks import DatabricksRunNowOperator

        return DatabricksRunNowOperator(job_id=1, **self.connect(), **settings)

    def answer(self, request):
        def run(result):
            state = {"life_cycle_state": "TERMINATED", "result_state": result, "state_message": "It ended"}
            tasks = [{"run_id": 8, "task_key": "load", "state": state, "start_time": 1}]
            return {
                "job_id": 1,
                "run_page_url": self.url,
                "state": state,
                "tasks": tasks,
                "repair_history": [{}],
            }

        if "run-now" in request or "runs/submit" in request:
            return self.submitted({"run_id": 7})
        if "runs/repair" in request:
            self.fault = None if self.repair_helps else FAILED
            return 200, {"repair_id": 9}
        return (
            (200, {"error": BUG}) if "get-output" in request else self.polled(run("SUCCESS"), run("FAILED"))
        )


class DatabricksSubmit(Databricks):
    def operator(self, **settings):
        from airflow.providers.databricks.operators.databricks import DatabricksSubmitRunOperator

        run = {"existing_cluster_id": "shared", "notebook_task": {"notebook_path": "/load"}}
        return DatabricksSubmitRunOperator(**run, **self.connect(), **settings)


class Snowflake(Service):
    def operator(self, **settings):
        from airflow.providers.snowflake.operators.snowflake import SnowflakeSqlApiOperator

        self.connect(
            "snowflake", login="etl", extra={"account": "a", "authenticator": "programmatic_access_token"}
        )
        operator = SnowflakeSqlApiOperator(
            task_id="job", snowflake_conn_id="remote", sql="select 1", **settings
        )
        # The hook takes no endpoint. The domain that it appends to this becomes part of the path.
        hook = operator._hook
        hook.__class__ = type("OnLoopback", (type(hook),), {"account_identifier": f"{self.url}/a"})
        return operator

    def answer(self, request):
        if request.startswith("POST"):
            return self.submitted({"statementHandle": "q1"})
        if self.fault == FAILED:
            return 422, {"message": "SQL compilation error: syntax error line 1", "code": "001003"}
        return self.polled({"message": "Statement executed successfully."}, None)


class Google(Service):
    def connect(self):
        super().connect("google_cloud_platform", extra={"is_anonymous": True, "project": "shop"})
        return {"task_id": "job", "gcp_conn_id": "remote", "project_id": "shop"}

    def refusal(self):
        return 403, {"error": {"code": 403, "message": "Access Denied: Permission denied for etl"}}


class BigQuery(Google):
    """A job that has already failed when it is first polled."""

    configuration = (("query", {"query": "select 1"}),)
    error = (("reason", "invalidQuery"), ("message", "Syntax error: Unexpected end of script"))

    def operator(self, **settings):
        from airflow.providers.google.cloud.operators.bigquery import BigQueryInsertJobOperator

        os.environ["BIGQUERY_EMULATOR_HOST"] = self.url
        job = {"configuration": dict(self.configuration), "location": "EU"}
        return BigQueryInsertJobOperator(**job, **self.connect(), **settings)

    def job(self, state, **status):
        reference = {"projectId": "shop", "jobId": "j1", "location": "EU"}
        described = {
            "jobReference": reference,
            "configuration": dict(self.configuration),
            "jobComplete": True,
        }
        return described | {"status": {"state": state, **status}}

    def answer(self, request):
        if request.startswith("POST"):
            return self.submitted(self.job("RUNNING"))
        return self.polled(self.job("DONE"), self.job("DONE", errorResult=dict(self.error)))


class BigQueryLongQuery(BigQuery):
    """It fails while its results are awaited."""

    def answer(self, request):
        if self.fault != FAILED or request.startswith("POST"):
            return super().answer(request)
        error = {"code": 400, "message": dict(self.error)["message"], "errors": [dict(self.error)]}
        return (400, {"error": error}) if "/queries/" in request else (200, self.job("RUNNING"))


class BigQueryLoad(BigQuery):
    table = (("projectId", "shop"), ("datasetId", "raw"), ("tableId", "orders"))
    configuration = (("load", {"sourceUris": ["gs://lake/a.csv"], "destinationTable": dict(table)}),)


class Dataproc(Google):
    """It speaks only gRPC."""

    def operator(self, batch_id="load-1"):
        import grpc
        from airflow.providers.google.cloud.operators.dataproc import DataprocCreateBatchOperator
        from google.cloud.dataproc_v1 import BatchControllerClient as Client

        methods = {"CreateBatch": self.create, "GetBatch": self.get}
        handlers = {name: grpc.unary_unary_rpc_method_handler(method) for name, method in methods.items()}
        service = grpc.method_handlers_generic_handler("google.cloud.dataproc.v1.BatchController", handlers)
        server = grpc.server(self.stack.enter_context(ThreadPoolExecutor(1)), [service])
        address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        server.start()
        self.stack.callback(server.stop, None)
        channel = self.stack.enter_context(grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]))
        client = Client(transport=Client.get_transport_class("grpc")(channel=channel))
        operator = DataprocCreateBatchOperator(region="eu", batch={}, batch_id=batch_id, **self.connect())
        operator.hook.get_batch_client = lambda *_, **__: client
        return operator

    def create(self, request, call):
        from google.cloud.dataproc_v1 import BatchOperationMetadata
        from google.longrunning.operations_pb2 import Operation

        operation = Operation(name="creating")
        operation.metadata.Pack(BatchOperationMetadata.pb()(batch="batches/load-1"))
        return self.reply(call, *self.submitted(operation.SerializeToString()))

    def get(self, request, call):
        from google.cloud.dataproc_v1 import Batch

        batches = Batch(state="SUCCEEDED"), Batch(state="FAILED", state_message=BUG)
        return self.reply(call, *self.polled(*map(Batch.serialize, batches)))

    def reply(self, call, status, body):
        from grpc import StatusCode

        return body if status == 200 else call.abort(StatusCode.PERMISSION_DENIED, DENIED)


class DbtCloud(Service):
    def operator(self, reuse_existing_run=True):
        from airflow.providers.dbt.cloud.operators.dbt import DbtCloudRunJobOperator
        from requests import Session

        self.connect("dbt_cloud", login="1", host=f"127.0.0.1:{self.port}")
        job = {"job_id": 1, "trigger_reason": "test", "reuse_existing_run": reuse_existing_run}
        operator = DbtCloudRunJobOperator(task_id="job", dbt_cloud_conn_id="remote", **job)
        operator.hook.base_url, operator.hook.get_conn = (
            self.url,
            lambda *_, **__: Session(),
        )  # it insists on TLS
        return operator

    def answer(self, request):
        run = {"id": 7, "href": self.url}
        if request.startswith("POST"):
            return self.submitted({"data": run})
        if "status__in" in request:
            return 200, {"data": [run] * self.submissions}
        return self.polled({"data": run | {"status": 10}}, {"data": run | {"status": 20}})


class SparkOnYarn(Service):
    def operator(self, **settings):
        from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator

        self.connect("spark", host="yarn", extra={"yarn_resourcemanager_webapp_address": self.url})
        submit = self.folder / "spark-submit"  # there is no YARN to submit to
        submit.write_text(f"#!/bin/sh\ncurl --silent --fail --noproxy '*' -X POST {self.url}\n")
        submit.chmod(0o755)
        cluster = {"deploy_mode": "cluster", "yarn_track_via_rm_api": True, "spark_binary": str(submit)}
        return SparkSubmitOperator(task_id="job", conn_id="remote", application="a.py", **cluster, **settings)

    def answer(self, request):
        if request.startswith("POST"):
            return self.submitted("application_1_0001")
        apps = ({"app": {"state": "FINISHED", "finalStatus": status}} for status in ("SUCCEEDED", "FAILED"))
        return self.polled(*apps)


@contextmanager
def serving(kind, folder):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body = service.answer(f"{self.command} {self.path} {self.headers.get('X-Amz-Target')}")
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", len(content := json.dumps(body).encode()))
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
        patch.dict(os.environ),
        patch("time.sleep"),
    ):
        service = kind(server.server_port, folder)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield service
        finally:
            service.stack.close()
            server.shutdown()
