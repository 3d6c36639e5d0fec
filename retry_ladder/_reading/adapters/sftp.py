"""A transfer over SFTP, and a command over SSH that went quiet for too long."""

import re

from ..._failure import Error
from ..failed_job import FailedJob
from ..reported import without_cause

_LEAD = r"Error while (?:processing [A-Z]+ operation|transferring from )"


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if message in ("SSH command timed out", "SSH operator error: SSH command timed out"):
        return without_cause(message)  # it may still be running, so a retry should not come early
    if not (re.match(_LEAD, message) and ", error: " in message):
        return None
    return FailedJob(output=f"ERROR {message.partition(', error: ')[2]}", _behind="cause")
