"""A SageMaker job whose script failed. The reason quotes the end of its errors, and then its command."""

import re

from ..._failure import Error
from ..failed_job import FailedJob
from ..reported import without_cause

_SUMMARY = "SageMaker job failed because AlgorithmError"


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if not (message.startswith(_SUMMARY) and (command := re.search(r'\sCommand "', message))):
        return None
    printed = message[: command.start()].partition('ErrorMessage "')[2].removesuffix('"')
    code = re.search(r"\bExitCode (-?\d{1,3})\b", message)
    if not printed.strip():
        return without_cause(_SUMMARY)
    return FailedJob(output=printed, exit_code=int(code[1]) if code else None, _summary=_SUMMARY)
