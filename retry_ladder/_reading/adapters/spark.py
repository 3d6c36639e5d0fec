"""spark-submit and spark-sql, and an application that is followed through its cluster's API."""

import re

from ..._failure import UNCLEAR, Error
from ..failed_job import FailedJob
from ..parsed_error import ParsedError

_TAIL = "\nLast spark-submit output:\n"
_STANDALONE = r"(?:ERROR : )?Driver \S+ (?:badly )?exited with status (\w+)$"
_LOST = r"\bEvicted\b|\b[Pp]reempted\b|\*lost\* node|driver pod not found|reported Unknown phase"
_STOPPED = r"OOMKilled|beyond (?:the ')?\w+'? memory limit|killed by user|(?:state:|status:?) KILLED"


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if message.startswith(("Cannot execute: ", "Cannot execute '")):
        return _submitted(message)
    if message.startswith(("YARN application ", "Spark application ", "Spark Job Failed")):
        return _followed(message)
    if message.startswith("No driver id is known: "):
        return FailedJob(output=message.partition(_TAIL)[2], _summary="spark-submit named no driver.")
    if ended := re.match(_STANDALONE, message):
        return FailedJob(_parsed=_verdict(f"status {ended[1]}"))
    return None


def _submitted(message: str) -> FailedJob | None:
    said, _, tail = message.partition(_TAIL)
    codes = re.findall(r"(Error code is|Kubernetes spark exit code is|Process exit code): (-?\d{1,10})", said)
    if not codes:
        return None
    operator = "SparkSqlOperator" if codes[0][0] == "Process exit code" else "SparkSubmitOperator"
    code = next((int(code) for _, code in reversed(codes) if int(code)), 0)  # the driver's, if it has one
    return FailedJob(
        output=tail, exit_code=code, _summary=f"Spark exited with code {code}.", _operator=operator
    )


def _followed(message: str) -> FailedJob | None:
    ending = re.match(
        r"YARN application \S+ ended with (?:state: \w+, )?final status: \w+"
        r"|Spark application \S+ (?:failed(?: \(phase=Failed[^)]{0,200}\))?|reported Unknown phase.*)"
        r"|Spark Job Failed\.\s+(?:Error stack:|Status: \w*, Error:)",
        message,
    )
    if ending is None:
        return None
    code = re.search(r"(?i)exit ?_?code\W{1,3}?(-?\d{1,10})", message)
    return FailedJob(
        _parsed=_verdict(message), output=message[ending.end() :], exit_code=code and int(code[1])
    )


def _verdict(diagnostics: str) -> tuple[ParsedError, ...]:
    """What the cluster did to the driver outweighs whatever it printed."""
    if lost := re.search(_LOST, diagnostics):
        return (ParsedError(f"The driver was lost: {lost[0]}", "transient"),)
    if stopped := re.search(_STOPPED, diagnostics):
        return (ParsedError(f"The driver was stopped: {stopped[0]}", UNCLEAR),)
    return ()
