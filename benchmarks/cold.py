"""What a task pays, from the import to the first decision, beside the AI provider's policies."""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from model_server import ModelServer, Reply
from processes import redis_server
from targets import table

import retry_ladder

ROUNDS = 12
WITHIN_A_TENTH = 0.91
PEER = "airflow.providers.common.ai.policies.retry"
TASK = """
import json, resource, sys, tempfile, time
import airflow.sdk.execution_time.supervisor  # a task is forked from it
import airflow.sdk.execution_time.task_runner

def since():
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

dag, error, new_file = compile(sys.argv[1], "dag", "exec"), RuntimeError(sys.argv[2]), tempfile.mktemp()
start = time.perf_counter()
loaded = since()
exec(dag)
built = since()
reason = policy.evaluate(exception=error, try_number=1, max_tries=3).reason
print(json.dumps({"loaded": loaded, "built": built, "decided": since(), "reason": reason}))
"""


class Case(NamedTuple):
    policy: str
    sign: str  # in the reason, if the path to be measured was taken
    message: str = "job 17 ended"
    module: str = "retry_ladder"

    def run(self):
        """In a fresh process. Earlier ones fill the cache or open the breaker."""
        names = ", ".join(call.rpartition("=")[2] for call in self.policy.split("(")[:-1])
        dag = f"from {self.module} import {names}\npolicy = {self.policy}"
        for _ in range(4):
            command = [sys.executable, "-c", TASK, dag, self.message]
            done = subprocess.run(command, capture_output=True)
            assert done.returncode == 0, done.stderr.decode()
            if self.sign in (measured := json.loads(done.stdout.splitlines()[-1]))["reason"]:
                return measured
        raise AssertionError(f"{self.policy} took another path: {measured['reason']}")


LLM = Case("LLMRetryPolicy('up')", "network: scripted")
CLASSIFIER = Case("ClassifierRetryPolicy('up')", "category=network")
SIGNALS = Case("default_ladder()", "signals(): transient", "503 Server Error: Service Unavailable")
OFFLINE = Case("default_ladder()", "classifier(): category=transient", "the server is busy")
MISS = Case("default_ladder('up', store=LocalStore(new_file))", "llm('up'): network")
HIT = Case("default_ladder('up')", "cached(")
OPEN = Case("default_ladder('down')", "the breaker is open")
REDIS_HIT = Case("default_ladder('up', store=RedisStore('fleet'))", "cached(")
HAS_REDIS = bool(shutil.which("redis-server"))

# A title, the case, the stage that is timed, and how many times faster than the peer it has to be.
ROWS = [
    ("Import and build `default_ladder()`", SIGNALS, "built", 20),
    ("Import and build `LLMRetryPolicy`", LLM, "built", 20),
    ("Import and build `ClassifierRetryPolicy`", CLASSIFIER, "built", 20),
    ("First decision, by `signals()`", SIGNALS, "decided", 20),
    ("First decision, by the offline classifier", OFFLINE, "decided", 20),
    ("First decision, by `LLMRetryPolicy`", LLM, "decided", WITHIN_A_TENTH),
    ("First decision, by `ClassifierRetryPolicy`", CLASSIFIER, "decided", WITHIN_A_TENTH),
    ("First decision, by `default_ladder`'s model", MISS, "decided", WITHIN_A_TENTH),
    ("First decision, on a cache hit", HIT, "decided", 15),
    ("First decision, on an open breaker", OPEN, "decided", 15),
    *[("First decision, on a cache hit in Redis", REDIS_HIT, "decided", 0)] * HAS_REDIS,
]


def peer_of(case):
    return (CLASSIFIER if case == CLASSIFIER else LLM)._replace(module=PEER)


def measure():
    for folder in ("", "combinators", "layers"):
        compileall.compile_dir(Path(retry_ladder.__file__).parent / folder, quiet=1)
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ.update(AIRFLOW_HOME=home, TMPDIR=home)
        for name, reply in {"UP": Reply(), "DOWN": Reply(fault="401")}.items():
            os.environ[f"AIRFLOW_CONN_{name}"] = stack.enter_context(ModelServer(reply)).connection("chat")
        if HAS_REDIS:
            _, port = stack.enter_context(redis_server(Path(home)))
            os.environ["AIRFLOW_CONN_FLEET"] = f"redis://:dummy@127.0.0.1:{port}"
        cases = dict.fromkeys(one for _, case, *_ in ROWS for one in (peer_of(case), case))
        return [{case: case.run() for case in cases} for _ in range(ROUNDS)]


def main():
    rounds = measure()

    def best(case, stage):
        """The least, as other work on the machine only ever adds."""
        return [min(values) for values in zip(*(one[case][stage] for one in rounds), strict=True)]

    def row(title, case, stage, target):
        (peer, peers_peak), (ours, our_peak) = best(peer_of(case), stage), best(case, stage)
        figures = f"{peer * 1000:,.0f}", f"{ours * 1000:,.0f}", f"{peers_peak:.0f}", f"{our_peak:.0f}"
        return (title, *figures, f"{peer / ours:.3g}", target or "none"), peer / ours >= target

    print(f"Airflow alone peaks at {best(SIGNALS, 'loaded')[1]:.0f} MB.\n")
    header = "Fresh process", "Peer, ms", "Ours, ms", "Peer, MB", "Ours, MB", "Times faster", "Target"
    sys.exit(not table(header, [row(*one) for one in ROWS]))


if __name__ == "__main__":
    main()
