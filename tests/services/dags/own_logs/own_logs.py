"""Tasks whose log is hard to find or to trust. Their policy saves what it was shown, in AIRFLOW_HOME."""

import json
import os
import socket
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import structlog
from after_deferral import AfterDeferral
from airflow.sdk import DAG, BaseOperator, task, task_group

from retry_ladder import lift

HOME = Path(os.environ["AIRFLOW_HOME"])
KEPT = []  # from the garbage collector
DATA = b"the user's data\n"


def save(failure):
    shown = {"task_id": failure.task_id, "message": failure.message, "output": failure.output}
    with (HOME / "shown.jsonl").open("a") as file:
        print(json.dumps(shown), file=file)


def save_with_data(failure):
    """What the task's own file, pipe or socket holds once the policy has read the output."""
    save(failure)
    (HOME / f"{failure.task_id}.read").write_bytes(KEPT[0]())


def to_file(*descriptors):
    path = HOME / f"{os.getpid()}.data"
    file = os.open(path, os.O_WRONLY | os.O_CREAT)
    for descriptor in descriptors:
        os.dup2(file, descriptor)
    os.write(file, DATA)
    return path.read_bytes


def to_pair(ours, theirs):
    os.dup2(ours, 1)
    os.write(1, DATA)
    return lambda: os.read(theirs, 1000)


def reused():
    path = HOME / "reused.data"
    os.close(1)
    assert os.open(path, os.O_WRONLY | os.O_CREAT) == 1
    os.write(1, DATA)
    return path.read_bytes


def closed():
    os.close(1)
    os.close(2)
    return lambda: DATA


def own_structlog():
    path = HOME / "structlog.data"
    path.write_bytes(DATA)
    structlog.configure(processors=[structlog.processors.JSONRenderer()])
    structlog.configure(logger_factory=structlog.WriteLoggerFactory(path.open("a")))
    # Airflow's own lines go there too, and are not ours to stop.
    return lambda: b"".join(line for line in path.open("rb") if line == DATA or b"end of output" in line)


def to_requests():
    """Descriptor 0 is the supervisor's too, but a mark there would stop it from hearing the task's state."""
    os.dup2(0, 1)
    return lambda: DATA


def with_a_printing_child():
    """It holds the supervisor's stdout, and keeps it full."""
    child = subprocess.Popen(["yes", "y" * 2000])
    read = to_file(1)

    def stop_and_read():
        child.kill()
        return read()

    return stop_and_read


REDIRECTIONS = {
    "with_a_printing_child": with_a_printing_child,
    "untouched": lambda: lambda: DATA,
    "to_requests": to_requests,
    "stdout_to_file": lambda: to_file(1),
    "stderr_to_file": lambda: to_file(2),
    "both_to_file": lambda: to_file(1, 2),
    "to_pipe": lambda: to_pair(*reversed(os.pipe())),
    "to_socket": lambda: to_pair(*(end.detach() for end in socket.socketpair())),
    "reused": reused,
    "closed": closed,
    "own_structlog": own_structlog,
}
ONCE = {"schedule": "@once", "start_date": datetime(2026, 1, 1)}

with DAG("redirected", **ONCE, default_args={"retry_policy": lift(save_with_data)}):

    @task
    def redirects(name):
        print("written to stderr", file=sys.stderr)
        print("\n".join(f"row {number:0100}" for number in range(400)))
        KEPT.append(REDIRECTIONS[name]())
        raise RuntimeError("boom")

    for name in REDIRECTIONS:
        redirects.override(task_id=name)(name)


class Deferring(BaseOperator):
    """The old run is deleted while this waits."""

    def execute(self, context):
        age = context["dag_run"].conf["age"]
        self.log.info("the %s run defers", age)
        waits_for = self.task_id if age == "new" else "nothing"
        self.defer(trigger=AfterDeferral(waits_for, 1), method_name="resume")

    def resume(self, context, event):
        self.log.info("it resumes")
        raise RuntimeError("new")


with DAG("recreated", default_args={"retry_policy": lift(save), "retry_delay": 0}):

    @task(retries=1)
    def mended(dag_run):
        if dag_run.conf["age"] == "old":
            raise KeyError("old")

    @task
    def fails_again(dag_run):
        print(f"the {dag_run.conf['age']} run prints")
        raise {"old": KeyError, "new": TimeoutError}[dag_run.conf["age"]](dag_run.conf["age"])

    mended(), fails_again(), Deferring(task_id="deferring")

with DAG("waiting", **ONCE):

    @task(retries=1, retry_delay=timedelta(days=1))
    def waits():
        raise TimeoutError("slow")

    waits()


@task_group
def body():
    def fail_once(name, ti):
        print(f"{name} prints")
        if ti.try_number == 1:
            raise TimeoutError(name)

    @task
    def plain(*, loop, ti):
        fail_once(f"pass {loop.index}", ti)

    @task
    def mapped(item, *, loop, ti):
        fail_once(f"pass {loop.index}, item {item}", ti)

    plain() >> mapped.expand(item=[0, 1])


if hasattr(body, "loop"):
    with DAG("looping", **ONCE, default_args={"retry_policy": lift(save), "retries": 1, "retry_delay": 0}):
        body.loop(max_iterations=2)
