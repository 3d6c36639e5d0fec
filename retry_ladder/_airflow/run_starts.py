"""Where a try's log starts afresh.

Each process of a try appends to one file. So does a run that was deleted and made again under the same ID,
whose tries owe nothing to those before. Only a deferral or a reschedule leads on to the next process.
"""

PRE_EXECUTE = "::group::Pre Execute"
RESCHEDULED = ("Retry policy rescheduled the task", "Rescheduling task")

_PAUSED = ("Pausing task as", *RESCHEDULED)
_AS_ANOTHER_USER = "Running command"  # under run_as_user, the process replaces itself
_BUNDLES = "DAG bundles loaded"  # the first line before Airflow 3.2, which has no groups
# Airflow 2's. The wording of the last came with that of the one before it, in 2.6.
_ATTEMPT, _RESUMED, _TELLS_OF_RESUMING = (
    "Starting attempt",
    "Resuming after deferral",
    "all met for dep_context=",
)

# A reader that skips lines must keep those that hold one of these. The last is among the first with a ti_id.
RUN_MARKS = (
    PRE_EXECUTE,
    *_PAUSED,
    _AS_ANOTHER_USER,
    _BUNDLES,
    _ATTEMPT,
    _RESUMED,
    _TELLS_OF_RESUMING,
    "::endgroup::",
)

_RUNNERS = ("", "task", "taskinstance.py")  # a job may print the lines of another Airflow


class RunStarts:
    """Is shown a log's records in order."""

    def __init__(self) -> None:
        self._paused_by = ""
        self._has_groups = self._tells_of_resuming = False
        self._ids: set[str] = set()

    def is_start(self, text: str, source: str, ti_id: object = None) -> bool:
        """Whether all that came before this record is another run's. `source` is a logger or a file."""
        if source not in _RUNNERS and not source.startswith("airflow.dag_processing"):
            return False
        if self._begins_process(text, source):
            paused_by, self._paused_by = self._paused_by, ""
            if self._tells_of_resuming and source == "taskinstance.py" and paused_by.startswith("Pausing"):
                return True  # it would have said that it resumed
            if not paused_by:
                self._ids.clear()
            return not paused_by
        if text.startswith(_PAUSED) or (source == "task" and text.rstrip() == _AS_ANOTHER_USER):
            self._paused_by = text
        elif text.startswith(_RESUMED):
            self._paused_by = ""
        elif source == "taskinstance.py" and _TELLS_OF_RESUMING in text[:50]:
            self._tells_of_resuming = True
        return source == "task" and isinstance(ti_id, str) and self._is_another_instance(ti_id)

    def _begins_process(self, text: str, source: str) -> bool:
        if text.startswith(PRE_EXECUTE):
            self._has_groups = True
            return True
        if source == "taskinstance.py":
            return text.lstrip("\n-").startswith(_ATTEMPT)
        return not self._has_groups and text.startswith(_BUNDLES)

    def _is_another_instance(self, ti_id: str) -> bool:
        """As when a run was deleted while its task was deferred."""
        is_another = bool(self._ids) and ti_id not in self._ids
        self._ids.add(ti_id)
        return is_another
