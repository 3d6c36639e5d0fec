"""Deferred tasks whose triggers crash in the triggerer."""

import os
from contextlib import contextmanager
from pathlib import Path

from . import FAIL, RETRY, Case, Setup
from ._loopback import closed_port

TRIGGER = "A crashed trigger"
CLIENTS = {
    Case("trigger_refused", TRIGGER, "the polled server is down", RETRY, "Connect call failed"): "json",
    Case("trigger_import", TRIGGER, "the triggerer lacks a module", FAIL, "named 'orders_sdk'"): "orders_sdk",
}
CASES = list(CLIENTS)


def tasks():
    from ._crashing import Deferring

    for case, client in CLIENTS.items():
        Deferring(task_id=case.name, client=client, port=int(os.environ["POLLED_PORT"]))


@contextmanager
def serving(folder):
    paths = filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).parents[1])])
    with closed_port() as port:
        yield Setup(environment={"POLLED_PORT": str(port), "PYTHONPATH": os.pathsep.join(paths)})
