"""Statements sent through Snowflake's SQL API."""

import re

from ..._failure import Error
from ..failed_job import FailedJob
from ..parsed_error import ParsedError
from ..reported import said
from .dumps import read_dump

_DETAILS = r" \(Code: (\d{6})(?:, SQL State: (\w{5}))?(?:, Statement Handle: [\w-]+)?\)$"
_HANDLE = r"'([\w-]{36})': \{'status': 'error', "


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if message.startswith("error: ") and re.search(_DETAILS, message):
        return FailedJob(_parsed=(_as_the_connector_prints(message.removeprefix("error: ")),))
    if not (message.startswith("{'") and re.match(_HANDLE, message[1:])):
        return None
    statuses = read_dump(message)
    told = (statuses.text(f"{handle}.message") for handle in re.findall(_HANDLE, message))
    return FailedJob(_parsed=tuple(map(_as_the_connector_prints, told)), _summary="A statement failed.")


def _as_the_connector_prints(message: str) -> ParsedError:
    if not (details := re.search(_DETAILS, message)):
        return said(message)
    words, code = message[: details.start()], f"{details[1]} ({details[2]})" if details[2] else details[1]
    return said(f"{code}: {words}")
