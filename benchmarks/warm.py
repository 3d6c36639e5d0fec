"""One `evaluate` in a warm process, and how the cost grows with the input."""

import logging
import operator
import os
import sys
import tempfile
import timeit
import tracemalloc
from functools import partial, reduce

from targets import table

from retry_ladder import default_ladder, fail_on, llm, retry_on
from retry_ladder.testing import answers, with_models

LONGEST_MS = 1
LINEAR = 12  # for ten times the input, with room for noise and for the processor's caches
log = logging.getLogger("retry_ladder")


def fastest(*works, number):
    """Seconds for each: the best of many turns, taken in rotation."""
    turns = [[timeit.timeit(work, number=number) / number for work in works] for _ in range(25)]
    return [min(seconds) for seconds in zip(*turns, strict=True)]


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def one_decision():
    three = fail_on(PermissionError) | fail_on(KeyError) | retry_on(ConnectionError, delay=10)
    cases = {
        "Three rules, by the third": (three, ConnectionError("reset")),
        "`default_ladder()`, by `signals()`": (
            default_ladder(),
            OSError("HTTP Error 503"),
        ),
        "`default_ladder()`, by the classifier": (default_ladder(), RuntimeError("the server is busy")),
    }
    works = [partial(policy.evaluate, error, 1, 3) for policy, error in cases.values()]
    assert all(work().action.value == "retry" for work in works)
    rows = []
    for title, seconds in zip(cases, fastest(*works, number=200), strict=True):
        rows.append(((title, f"{seconds * 1000:.2f}", LONGEST_MS), seconds * 1000 < LONGEST_MS))
    return table(("Decision", "ms", "Under"), rows)


def built_and_asked(rungs):
    def work():
        ladder = reduce(operator.or_, [fail_on(f"vendor.Error{n}") for n in range(rungs - 1)])
        assert (ladder | retry_on(OSError, delay=7)).evaluate(OSError(), 1, 3).retry_delay.seconds == 7

    return work


def asked_about(error):
    """By every kind of rung: the offline ones abstain, so the text is redacted for a model too."""
    ladder = with_models(fail_on(KeyError) | default_ladder() | llm("model"), answers("network"))

    def work():
        assert "llm('model'): network" in ladder.evaluate(error, 1, 3).reason

    return work


def long_message(length):
    return asked_about(RuntimeError(("step 17 of job 4 wrote a=1 to s3://b/k; " * length)[:length]))


def deep_chain(depth):
    def wrapped(cause, number):
        error = RuntimeError(f"step {number}")
        error.__cause__ = cause
        return error

    return asked_about(reduce(wrapped, range(depth), None))


def growth():
    rows = []
    for title, make, sizes in (
        ("Rungs, built with `\\|` and asked", built_and_asked, (10, 100)),
        ("Characters in the message", long_message, (1000, 10_000, 100_000)),
        ("Errors in the chain", deep_chain, (10, 100, 1000)),
    ):
        for size in sizes:
            works = make(size), make(10 * size)
            (small, large), (least, most) = fastest(*works, number=1), map(peak_bytes, works)
            figures = (
                f"{large * 1000:.1f}",
                f"{most / 1e6:.2f}",
                f"{large / small:.1f}",
                f"{most / least:.1f}",
            )
            is_linear = max(large / small, most / least) <= LINEAR
            rows.append(((title, f"{size:,} to {10 * size:,}", *figures), is_linear))
    return table(("Ten times the", "From, to", "Then, ms", "Then, MB", "Time grows", "Memory grows"), rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["AIRFLOW_HOME"] = home
        import airflow.sdk.execution_time.task_runner  # noqa: F401

        log.setLevel(logging.WARNING)
        sys.exit(not all([one_decision(), growth()]))
