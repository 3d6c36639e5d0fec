"""A process that exited: under Bash, SSH or WinRM, a virtualenv, `subprocess` or `sys.exit`."""

import re

from ..._failure import Error
from ..failed_job import FailedJob

_CODE = r"(-?\d{1,10})\b"
_SIGNAL = r"(?:<Signals\.\w+:|unknown signal) (\d{1,3})>?"
_OPERATORS = {
    "Bash command failed": "BashOperator",
    "SSH operator error: exit status": "SSHOperator",
    "Remote job failed with exit code": "SSHRemoteJobOperator",
    "Failed to submit remote job. Exit code": "SSHRemoteJobOperator",
    "Process returned non-zero exit status": None,  # a virtualenv or an external Python
}


def unwrap(raised: Error) -> FailedJob | None:
    name, message = raised.exception_type, raised.message
    if name == "SystemExit" and re.fullmatch(_CODE, message):
        return FailedJob(exit_code=int(message))
    if name == "CalledProcessError" or message.startswith("Command '"):
        return _called(message)
    if message.startswith("Error running cmd: "):
        return _ran_remotely(message)
    if lead := next(filter(message.startswith, _OPERATORS), None):
        first, _, rest = message.partition("\n")
        code = re.search(_CODE, first)
        log = "\n".join(filter(None, [first.partition(". Error: ")[2], rest]))
        return FailedJob(output=log, exit_code=code and int(code[1]), _operator=_OPERATORS[lead])
    return None


def _called(message: str) -> FailedJob | None:
    ending = re.search(rf"' (returned non-zero exit status {_CODE}|died with {_SIGNAL})\.?", message)
    if ending is None:
        return None
    code = int(ending[2] or f"-{ending[3]}")
    return FailedJob(output=message[ending.end() :], exit_code=code, _summary=f"A command {ending[1]}.")


def _ran_remotely(message: str) -> FailedJob | None:
    """WinRM's message holds the command, and then all of stderr."""
    ending = re.search(rf", return code: {_CODE}, error: ?", message)
    if ending is None:
        return None
    summary = f"A command exited with code {ending[1]}."
    return FailedJob(output=message[ending.end() :], exit_code=int(ending[1]), _summary=summary)
