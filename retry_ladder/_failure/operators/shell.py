"""A process that exited: under Bash, SSH or WinRM, a virtualenv, `subprocess` or `sys.exit`."""

import re

from .job import Job, Raised

_CODE = r"(-?\d{1,10})\b"
_OPERATORS = {
    "Bash command failed": "BashOperator",
    "SSH operator error: exit status": "SSHOperator",
    "Process returned non-zero exit status": None,  # a virtualenv or an external Python
}


def unwrap(raised: Raised) -> Job | None:
    name, message = raised.name, raised.message
    if name == "SystemExit" and re.fullmatch(_CODE, message):
        return Job(exit_code=int(message))
    if name == "CalledProcessError" or message.startswith("Command '"):
        return _called(message)
    if lead := next(filter(message.startswith, _OPERATORS), None):
        first, _, rest = message.partition("\n")
        code = re.search(_CODE, first)
        return Job(log=rest, exit_code=code and int(code[1]), operator=_OPERATORS[lead])
    return None


def _called(message: str) -> Job | None:
    ending = re.search(
        rf"' (returned non-zero exit status {_CODE}|died with <Signals\.\w+: (\d+)>)\.?", message
    )
    if ending is None:
        return None
    code = int(ending[2] or f"-{ending[3]}")
    return Job(log=message[ending.end() :], exit_code=code, summary=f"A command {ending[1]}.")
