"""Whether the work of a failed try may still be going on somewhere."""

import re

from .._failure import MOST_READ, Error, JobError, root_positions
from .wording import cause_text

# The request never arrived, was turned away or was rolled back, or the cluster has removed the job.
_OVER = (
    r"(?i)connection ?refused|ECONNREFUSED|actively refused|Failed to establish a new connection"
    r"|failure in name resolution|name or service not known|could not (?:translate|resolve) host"
    r"|curl: \([67]\)|the database system is (?:starting up|shutting down)|too many (?:clients|connections)"
    r"|deadlock ?detected|deadlock found|deadlock victim|could not serialize access|database is locked"
    r"|\bThe (?:pod was lost: (?:Evicted|Preempt)|node turned the pod away)"
)
_UNKNOWN_FATE = (
    r"(?i)time[d ]? ?out(?!=)|reset by peer|broken pipe|aborted|closed|disconnected|lost connection"
)


def left_nothing_running(errors: tuple[Error, ...]) -> bool:
    """It has to hold for every error behind the failure, those that were being handled included."""
    if len(errors) > MOST_READ:
        return False
    is_unknown = any(re.search(_UNKNOWN_FATE, _text(error)) for error in errors)
    return not is_unknown and all(_is_over(errors[root]) for root in root_positions(errors))


def _is_over(error: Error) -> bool:
    is_turned_away = error.http_status == 429 and error.retry_after is not None
    return is_turned_away or bool(re.search(_OVER, _text(error)))


def _text(error: Error) -> str:
    return error.quote if isinstance(error, JobError) and error.category else cause_text(error)
