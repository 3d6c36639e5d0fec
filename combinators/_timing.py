"""What the combinators that set a delay go by."""

import hashlib

from .._task_failure import TaskFailure


def requested_waits(failure: TaskFailure) -> list[float]:
    """Each Retry-After, in seconds."""
    errors = (*failure._errors, *failure._diagnosis)
    return [error.retry_after.total_seconds() for error in errors if error.retry_after is not None]


def obeyed_wait(failure: TaskFailure) -> float:
    """The longest of them, as far as a server may hold the task up."""
    return min(max(requested_waits(failure), default=0), failure._delay_cap.total_seconds())


def instance_share(failure: TaskFailure, salt: bytes = b"") -> float:
    """A number in [0, 1) that is the same for one task instance in every process."""
    identity = ascii((failure.dag_id, failure.task_id, failure.run_id, failure.map_index))
    return int.from_bytes(hashlib.blake2b(identity.encode(), digest_size=4, salt=salt).digest()) / 2**32
