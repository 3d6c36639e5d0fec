"""Failures after which the next try is how the operator recovers, so that a FAIL would lose work.

Each module reads where the error was raised and how the operator is set. None asks a server.
"""

from collections.abc import Sequence

from ..._failure import Error
from . import cosmos, databricks, pods, reattaching, resumable
from .failed_try import FailedTry
from .stacks import live_stacks, logged_stacks

_OPERATORS = (cosmos, databricks, resumable, reattaching, pods)


def how_it_recovers(
    errors: Sequence[Error], output: str, operators: Sequence[str], traceback: str, error_detail: object
) -> str:
    """A clause in plain words, or nothing. The last two arguments are for a failure from a log."""
    stacks = live_stacks(errors) or logged_stacks(traceback, error_detail)
    failed = FailedTry(errors, stacks, output, operators)
    return next(filter(None, (module.recovery(failed) for module in _OPERATORS)), "")
