"""dbt under Cosmos, as a subprocess or through dbtRunner, and in dbt Cloud."""

import re

from .job import Job, Raised

_IN_NODES = "dbt invocation completed with errors: "
_UNHANDLED = "dbt invocation did not complete with unhandled error: "


def unwrap(raised: Raised) -> Job | None:
    message = raised.message
    if message.startswith("dbt command failed"):
        first, _, rest = message.partition("\n")
        code = re.search(r"exit code (-?\d{1,10})", first)
        return Job(log=rest or first.partition("Details:")[2], exit_code=code and int(code[1]))
    if message.startswith(_UNHANDLED):
        return Job(log=f"Encountered an error:\n{message.removeprefix(_UNHANDLED)}", behind="unrelated")
    if message.startswith(_IN_NODES):
        # Each node's message follows its name, at the start of a line. Put as dbt prints it, it has one reader.
        nodes = r"(?m)^(?![A-Z]+\b)([\w.]+): (?=Got \d|\w+ Error\b|None$)|\A([\w.]+): "
        return Job(log=re.sub(nodes, r"\nFailure in node \1\2 ()\n", message.removeprefix(_IN_NODES)))
    return Job() if raised.name == "DbtCloudJobRunException" and message.startswith("Job run ") else None
