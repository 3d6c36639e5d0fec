"""dbt under Cosmos and airflow-dbt-python, and in dbt Cloud."""

import re

from ..._failure import Error
from ..failed_job import FailedJob

_IN_NODES = "dbt invocation completed with errors:"
_UNHANDLED = "dbt invocation did not complete with unhandled error:"
# Each node's message follows its name at the start of a line, where Postgres also puts DETAIL and HINT.
_NODE = r"(?m)\A([\w.-]+):(?: |$)|^(?![A-Z]+:)([\w.-]+):(?: |$)"
_BARE = (
    r"Dbt [\w -]+ task finished with an error status|The dbt build command failed in producer task"
    r"|dbt [\w ]+ '\S+' failed\. Review the producer task|Watcher producer task '\S+' failed before"
    r"|[\w ]{1,20} '\w+\.\S+' finished with status '"
)


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if message.startswith(("dbt command failed", "('dbt command failed")):
        return _subprocess(message)
    if message.startswith(_UNHANDLED):
        said = message.removeprefix(_UNHANDLED).lstrip()
        return FailedJob(output=f"Encountered an error:\n{said}", _behind="unrelated")
    if message.startswith(_IN_NODES):  # put as dbt prints them, they have one reader
        return FailedJob(
            output=re.sub(_NODE, r"\nFailure in node \1\2\n", message.removeprefix(_IN_NODES).lstrip())
        )
    if raised.exception_type == "DbtCloudJobRunException":
        return FailedJob() if message.startswith("Job run ") else None
    return FailedJob() if raised.exception_type == "AirflowException" and re.match(_BARE, message) else None


def _subprocess(message: str) -> FailedJob:
    if message.startswith("("):  # an older Cosmos makes each line of output an argument
        message = re.sub(r"""['"], ['"]""", "\n", re.sub(r"\\x1b\[[\d;]*m", "", message[2:-2]))
    first, _, rest = message.partition("\n")
    code = re.search(r"exit code (-?\d{1,10})", first)
    return FailedJob(output=rest or first.partition("Details:")[2], exit_code=code and int(code[1]))
