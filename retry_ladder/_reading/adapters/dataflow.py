"""A job in Dataflow, whose errors are not fetched, and the Beam process that launches one."""

import re

from ..._failure import Error
from ..failed_job import FailedJob
from ..reported import without_cause

_LEADS = ("Google Cloud Dataflow job ", "Dataflow job with id ", "Job with id '", "Jobs failed: ID: ")
_ENDINGS = r"terminal state: |has failed|was (?:stopped|cancelled|drained)|state: JOB_STATE_"


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message.removeprefix("Sensor failed with the following message: ")
    if message.startswith(_LEADS) and re.search(_ENDINGS, message):
        return without_cause(message)
    if not message.startswith("Apache Beam process failed"):
        return None
    code = re.search(r"return code (-?\d{1,10})", message)
    return FailedJob(exit_code=code and int(code[1]))
