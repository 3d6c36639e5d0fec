"""EMR's sensors, EMR on EKS and EMR Serverless. Their other failures are those of waiters."""

import re

from ..._failure import Error
from ..failed_job import FailedJob
from ..reported import without_cause
from ._aws import aws_said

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


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if message.startswith(_SILENT):
        return without_cause(message)
    if not (lead := re.match(_LEAD, message)):
        return None
    reason = re.sub(r"\bNone\b ?|with message | ?and log file \S+$|^USER_ERROR - ", "", message[lead.end() :])
    return FailedJob(_parsed=(aws_said(reason),))
