"""A deferred task whose trigger crashed. The operator logs the trigger's traceback as it resumes."""

from ..._failure import Error
from ..failed_job import FailedJob


def unwrap(raised: Error) -> FailedJob | None:
    return (
        FailedJob()
        if raised.exception_type == "TaskDeferralError" and raised.message == "Trigger failure"
        else None
    )
