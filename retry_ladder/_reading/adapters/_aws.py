"""Why AWS says that something failed, out of the description that it gives of it."""

import re
from collections.abc import Iterator

from ..._failure import UNCLEAR
from ..parsed_error import ParsedError
from ..reported import said
from .dumps import Dump, read_dump

_REASON = r"(?i)[a-z]*(?:reason|details)|(?:error|status)message|(?:athena)?error|cause"
_USERS_OWN = r"(?i)\w*(?:tags|arguments|properties|parameters|variables|overrides|headers)"
_DEEPEST = 8
_BOILERPLATE = (
    r"Unknown Error\.|\bVALIDATION_ERROR\b|\bStates\.\w+(?: - )?|Error Category: \w+; "
    r"|Failed Line Number: \d+; |\d{4}-[\d-]{5}T[\d:.]+Z"
    r"|Job (?:execution )?failed, please check complete logs in configured logging destination\."
    r"|ExitCode: \d+\.|Last few exceptions:|RequestId: |Runtime\.(?:ExitError|Unknown): "
)
_CLUSTER_ENDINGS = {
    **dict.fromkeys(("INTERNAL_ERROR", "INSTANCE_FAILURE", "INSTANCE_FLEET_TIMEOUT"), "transient"),
    **dict.fromkeys(("USER_REQUEST", "STEP_FAILURE", "BOOTSTRAP_FAILURE", "ALL_STEPS_COMPLETED"), UNCLEAR),
}


def aws_said(reason: str, category: str | None = None) -> ParsedError:
    return said(
        reason, _BOILERPLATE, category or _CLUSTER_ENDINGS.get(re.split(r"\W", reason, maxsplit=1)[0])
    )


def described(dump: str) -> tuple[ParsedError, ...]:
    """All of its reasons as one error, as a code and its message are one."""
    reason = " ".join(dict.fromkeys(filter(None, _reasons(_read(dump), is_reason=True))))
    return (aws_said(reason, "transient" if "'Retryable': True" in dump else None),) if reason else ()


def _read(dump: str) -> object:
    return read_dump(f"{{'whole': {dump}}}").at("whole").value  # it may be a list


def _reasons(value: object, is_reason: bool = False, depth: int = 0) -> Iterator[str]:
    if depth == _DEEPEST:
        return
    if isinstance(value, str) and value.startswith('{"'):  # a state machine passes on its task's description
        yield from _reasons(_read(value), depth=depth + 1)
    elif isinstance(value, str) and is_reason and depth:
        yield value
    elif isinstance(value, list):
        yield from (
            reason
            for held in value
            for reason in _reasons(held, is_reason and isinstance(held, dict), depth + 1)
        )
    elif isinstance(value, dict) and ("errorType" in value or "errorMessage" in value):  # Lambda's
        yield ": ".join(filter(None, map(Dump(value).text, ("errorType", "errorMessage"))))
    elif isinstance(value, dict):
        for name, held in value.items():
            counts = bool(re.fullmatch(_REASON, name)) or (is_reason and name in ("Code", "Message"))
            if counts or (isinstance(held, dict | list) and not re.fullmatch(_USERS_OWN, name)):
                yield from _reasons(held, counts, depth + 1)
