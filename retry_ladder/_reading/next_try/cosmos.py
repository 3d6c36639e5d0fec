"""Cosmos in watcher mode: one producer runs all of dbt, and a consumer for each model watches it."""

from itertools import pairwise

from .failed_try import FailedTry

_PRODUCER_FAILED = (
    r"^(?:Watcher producer task '.*' failed before reporting|The dbt build command failed in producer task)"
)


def recovery(failed: FailedTry) -> str:
    # Its second try runs no dbt: it restores its XComs and skips, which lets later tasks run.
    if _is_producer(failed):
        return "the producer's next try hands its models over to their own tasks"
    if failed.says(_PRODUCER_FAILED):
        return "the next try runs the model itself, which the producer never reached"
    return ""


def _is_producer(failed: FailedTry) -> bool:
    return (
        any(name.startswith("DbtProducerWatcher") for name in failed.operators)
        or failed.passed_through("cosmos/operators/", "execute_watcher_producer")
        # A consumer's `execute` is in the same file, but goes on into the sensors' base.
        or any(
            caller.is_in("cosmos/operators/watcher.py", "execute")
            and called.is_in("cosmos/operators/base.py", "execute")
            for stack in failed.stacks
            for caller, called in pairwise(frame for frame in stack if frame.function == "execute")
        )
    )
