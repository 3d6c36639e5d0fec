"""A deferred task whose trigger crashed. The operator logs the trigger's traceback as it resumes."""

from .job import Job, Raised


def unwrap(raised: Raised) -> Job | None:
    return Job() if raised.name == "TaskDeferralError" and raised.message == "Trigger failure" else None
