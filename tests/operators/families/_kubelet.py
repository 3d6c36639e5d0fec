"""Plays a kubelet: it runs nothing, but reports each pod's status and serves its log as a real one does."""

import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.error import HTTPError

NODE = "node-1"


class Ending(NamedTuple):
    """What becomes of a pod's first container. Any others succeed."""

    exit_code: int = 0
    output: str = ""
    reason: str = ""  # the container's, if not Completed or Error
    message: str = ""  # its termination message, or why it is waiting
    is_waiting: bool = False  # it never starts
    disruption: tuple[str, str] | None = None  # the pod's own reason and message, as of an eviction
    is_deleted: bool = False
    is_followed: bool = False  # it runs until its log is asked for. Otherwise it ends at once


@contextmanager
def kubelet(api, ending_of, certificate, key):
    pods, stopping = {}, threading.Event()

    def admit():
        while not stopping.wait(0.3):
            with suppress(OSError):  # a busy machine. The pod is still Pending on the next round
                for pod in api("GET", f"pods?fieldSelector=spec.nodeName={NODE},status.phase=Pending")[
                    "items"
                ]:
                    if not pod["status"].get("containerStatuses"):
                        _, ending = pods[pod["metadata"]["name"]] = pod, ending_of(pod)
                        _start(api, pod, ending)

    class Logs(BaseHTTPRequestHandler):
        def do_GET(self):
            *_, name, container = self.path.partition("?")[0].split("/")
            pod, ending = pods[name]
            if ending.is_followed:
                _end(api, pod, ending)
            status, text = _log(name, container, ending, "timestamps=true" in self.path)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Logs) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        api("POST", "nodes", _node(server.server_port))
        threads = [threading.Thread(target=work, daemon=True) for work in (server.serve_forever, admit)]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stopping.set()
            server.shutdown()
            for thread in threads:
                thread.join()


def _node(port):
    room = {"cpu": "4", "memory": "16Gi", "pods": "110"}
    status = {
        "capacity": room,
        "allocatable": room,
        "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    return {"metadata": {"name": NODE}, "status": status}


def _now():
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


def _log(name, container, ending, with_times):
    if ending.is_waiting:
        return 400, f'container "{container}" in pod "{name}" is waiting to start: image can\'t be pulled'
    return 200, "".join(f"{_now()} " * with_times + f"{line}\n" for line in ending.output.splitlines())


def _start(api, pod, ending):
    if ending.is_waiting:
        _report(api, pod, "Pending", {"waiting": {"reason": ending.reason, "message": ending.message}})
    elif ending.is_followed:
        _report(api, pod, "Running", {"running": {"startedAt": _now()}})
    else:
        _end(api, pod, ending)


def _end(api, pod, ending):
    with suppress(HTTPError):  # the operator has deleted it
        if ending.is_deleted:
            api("DELETE", f"{_path(pod)}?gracePeriodSeconds=0")
        else:
            state = _terminated(ending.exit_code, ending.reason, ending.message)
            _report(api, pod, "Failed" if ending.exit_code else "Succeeded", state, ending.disruption)


def _terminated(code, reason="", message=""):
    how = {"exitCode": code, "reason": reason or ("Error" if code else "Completed"), "message": message}
    return {"terminated": how | {"startedAt": _now(), "finishedAt": _now()}}


def _report(api, pod, phase, state, disruption=None):
    def container(spec, state):
        fixed = {"imageID": "", "restartCount": 0, "ready": "running" in state}
        return fixed | {"name": spec["name"], "image": spec["image"], "state": state}

    def condition(kind, holds, **more):
        return {"type": kind, "status": str(holds), "lastTransitionTime": _now(), **more}

    first, *others = pod["spec"]["containers"]
    status = {
        "phase": phase,
        "startTime": _now(),
        "containerStatuses": [container(first, state), *(container(one, _terminated(0)) for one in others)],
        "conditions": [
            *(condition(kind, True) for kind in ("Initialized", "PodScheduled")),
            *(condition(kind, phase == "Running") for kind in ("Ready", "ContainersReady")),
        ],
    }
    if disruption:
        reason, message = disruption
        status |= {"reason": reason, "message": message}
        status["conditions"] += [
            condition("DisruptionTarget", True, reason="TerminationByKubelet", message=message)
        ]
    api("PATCH", f"{_path(pod)}/status", {"status": status})


def _path(pod):
    return "namespaces/{namespace}/pods/{name}".format_map(pod["metadata"])
