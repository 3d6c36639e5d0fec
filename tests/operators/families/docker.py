"""DockerOperator, through the Docker SDK, against a loopback engine API."""

import os
import struct
import threading
from contextlib import contextmanager

from . import FAIL, RETRY, Case, Setup
from ._json_server import json_server
from ._outputs import CUT_OFF, MISTYPED

DOCKER = "DockerOperator"
OUTPUTS = {
    Case("docker_cut_off", DOCKER, "its database is down", RETRY, "Connection refused"): CUT_OFF,
    Case("docker_mistyped", DOCKER, "its code has a bug", FAIL, "NameError"): MISTYPED,
}
CASES = list(OUTPUTS)


def tasks():
    from airflow.providers.docker.operators.docker import DockerOperator

    for case in CASES:
        DockerOperator(
            task_id=case.name,
            image=case.name,
            command="python load.py --timeout 30",
            docker_url=os.environ["TEST_DOCKER_URL"],
            api_version="1.45",
            mount_tmp_dir=False,
        )


@contextmanager
def serving(folder):
    outputs = {case.name: output.encode() for case, output in OUTPUTS.items()}
    started = {name: threading.Event() for name in outputs}

    def frames(name):
        started[name].wait(600)  # the SDK loses whatever comes with the headers
        yield struct.pack(">BxxxL", 2, len(outputs[name])) + outputs[name]

    def answer(path, request):
        """A container's ID is its image's name."""
        match path.split("/")[2:]:
            case ["_ping"]:
                return iter([b"OK"])
            case ["images", "json"]:
                return [{"Id": "sha256:0"}]
            case ["containers", "create"]:
                return {"Id": request["Image"]}
            case ["containers", _, "json"]:
                return {"Config": {"Tty": False}}
            case ["containers", name, "attach"]:
                return frames(name)
            case ["containers", name, "start"]:
                return started[name].set()
            case ["containers", _, "wait"]:
                return {"StatusCode": 1}
        raise NotImplementedError(path)

    with json_server(answer) as port:
        yield Setup(environment={"TEST_DOCKER_URL": f"tcp://127.0.0.1:{port}"})
