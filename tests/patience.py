"""The library's own short waits, made so long that none ends because the machine is busy.

A test that needs one to end makes it tiny. A child process, or a DAG file, calls `lengthen` itself.
"""

import pkgutil
from datetime import timedelta
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

AGES = 600  # seconds

WAITS = {
    "_stores.session.PATIENCE_SECONDS": AGES,
    "_stores.session._LEASE_SECONDS": AGES,
    "_stores.sqlite._BUSY_SECONDS": AGES,
    "_stores.redis.PATIENCE_SECONDS": AGES,
    "_stores.redis._SOCKET_SECONDS": AGES,
    "_stores.task_memory.LONGEST_STATE_WAIT": timedelta(seconds=AGES),
    "_stores.task_runs.LONGEST_HISTORY_WAIT": timedelta(seconds=AGES),
    "_task_failure._ADAPTERS_TIME": timedelta(seconds=AGES),
    "combinators._cached.LONGEST_WAIT": timedelta(seconds=AGES),
    "combinators._variables.LONGEST_VARIABLE_WAIT": timedelta(seconds=AGES),
}
# Only for a real model, whose SDK is slow to import. A scripted hang uses these up, so there they must stay.
MODEL_WAITS = {
    "layers._models.rung.DEFAULT_TIMEOUT": timedelta(seconds=AGES),
    "_runtime.evaluation.LONGEST_DECISION": timedelta(seconds=2 * AGES),
    "_default._MODEL_SECONDS": AGES,
    "_default._WITH_WAITING_SECONDS": 2 * AGES,
}
IN_A_CHILD = f"import runpy; runpy.run_path({str(Path(__file__))!r})['lengthen']()"

# For a timeout that has to end, but only after something has begun: try each until that had.
GROWING_LIMITS = (0.5, 4, 32, 256)


def lengthen(waits=WAITS | MODEL_WAITS, assign=setattr):
    for path, wait in waits.items():
        module, _, name = f"retry_ladder.{path}".rpartition(".")
        assign(pkgutil.resolve_name(f"{module}:"), name, wait)


def lengthen_connecting(assign=setattr):
    """The models' SDKs allow 5 s to connect."""
    for client in filter(find_spec, ("httpx", "httpx2")):
        timeout = import_module(client).Timeout
        assign(timeout, "as_dict", lambda self, real=timeout.as_dict: real(self) | {"connect": 2 * AGES})
