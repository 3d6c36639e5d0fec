"""Whether the work of a failed try may still be going on somewhere."""

from .._failure.job_errors import JobError
from .assessed_error import AssessedError
from .table import nameless, phrases

# The request never arrived, was turned away or was rolled back, or the cluster has removed the job.
_OVER = phrases("""
    connection refused | connectionrefused | econnrefused | actively refused | curl: (6) | curl: (7)
    failed to establish a new connection | failure in name resolution | name or service not known
    could not translate host | could not resolve host | too many clients | too many connections
    the database system is starting up | the database system is shutting down | database is locked
    deadlock detected | deadlockdetected | deadlock found | deadlock victim | could not serialize access
    the pod was lost: evicted | the pod was lost: preempt | the node turned the pod away
""")
_UNKNOWN_FATE = phrases("""
    timeout | time out | timed out | timedout | reset by peer | broken pipe | aborted | closed | disconnected
    lost connection
""")


def is_over(assessed: AssessedError) -> bool:
    is_turned_away = assessed.error.http_status == 429 and assessed.error.retry_after is not None
    return is_turned_away or any(map(_text(assessed).__contains__, _OVER))


def may_go_on(assessed: AssessedError) -> bool:
    return any(map(_text(assessed).replace("timeout=", "").__contains__, _UNKNOWN_FATE))


def _text(assessed: AssessedError) -> str:
    error = assessed.error
    is_reported = isinstance(error, JobError) and error.category
    return (
        nameless(f": {error.quote}") if isinstance(error, JobError) and is_reported else assessed.text
    ).lower()
