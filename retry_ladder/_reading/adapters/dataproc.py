"""A job or a batch in Dataproc. The driver's output stays in a bucket, but for a line in the job's status."""

import re

from ..._failure import Error
from ..failed_job import FailedJob
from ..reported import said, without_cause
from .dumps import read_dump

_JOB = r"Job (?:\S+ )?(failed|was cancelled):\n(?=(?:reference|placement) \{|\{'\w+': |[\w-]+$)"
_BATCH = r"Batch job \S+ (failed|was cancelled|unspecified)(?: with error: |\.\s+Driver [Ll]ogs)"
_STATUS = r'(?m)^status \{\n(?:  .*\n){0,3}?  details: (".*")$'  # as protobuf prints it
_LINKS = (
    r"Additional details can be found at|If logs are available|Driver [Ll]ogs: |Driver output can be found"
)
_BOILERPLATE = r"Google Cloud Dataproc Agent reports job failure|^Job failed with message \[|\][. ]*$"
_AGENT_LOST = ("Task was not acquired", "Task not found", "Master agent not alive", "No agent on master node")


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if job := re.match(_JOB, message):
        dump = message[job.end() :]
        printed = re.search(_STATUS, dump)
        status = read_dump(f"details={printed[1]}") if printed else read_dump(dump).at("status")
        return _ended(job[1], status.text("details"))
    if batch := re.match(_BATCH, message):
        return _ended(batch[1], message[batch.end() :])
    return None


def _ended(ending: str, details: str) -> FailedJob:
    if ending != "failed":
        return without_cause("The Dataproc job was stopped.")
    reason = re.split(_LINKS, details, maxsplit=1)[0].strip()
    category = "transient" if reason.startswith(_AGENT_LOST) else None
    return FailedJob(_parsed=(said(reason, _BOILERPLATE, category),), _summary="The Dataproc job failed.")
