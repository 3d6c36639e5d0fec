"""A transfer over SFTP, and a command over SSH that went quiet for too long."""

import re

from ._remote import without_cause
from .job import Job, Raised

_LEAD = r"Error while (?:processing [A-Z]+ operation|transferring from )"


def unwrap(raised: Raised) -> Job | None:
    message = raised.message
    if message in ("SSH command timed out", "SSH operator error: SSH command timed out"):
        return without_cause(message)  # it may still be running, so a retry should not come early
    if not (message.startswith("Error while ") and re.match(_LEAD, message) and ", error: " in message):
        return None
    return Job(log=f"ERROR {message.partition(', error: ')[2]}", behind="cause")
