"""EMR's sensors, EMR on EKS and EMR Serverless. Their other failures are those of waiters."""

import re

from ._aws import aws_said
from ._remote import without_cause
from .job import Job, Raised

_SILENT = (
    "EMR Serverless job failed or timed out in deferrable mode",
    "EMR Containers sensor failed",
    "Final state of EMR Containers job is ",
    "Notebook Execution reached failure state ",
)
_LEAD = (
    r"EMR (?:Serverless )?(?:job|application) failed:? ?(?:for (?:code:|reason) )?"
    r"|EMR Containers job failed\. Final state is \w+\. query_execution_id is \S+ Error: "
)


def unwrap(raised: Raised) -> Job | None:
    message = raised.message
    if message.startswith(_SILENT):
        return without_cause(message)
    if not (message.startswith("EMR ") and (lead := re.match(_LEAD, message))):
        return None
    reason = re.sub(r"\bNone\b ?|with message | ?and log file \S+$|^USER_ERROR - ", "", message[lead.end() :])
    return Job((aws_said(reason),))
