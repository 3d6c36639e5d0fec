"""A client that was given an address which cannot work. The errors behind it all look like a network's."""

import re

from ..._failure import UNCLEAR, Error
from ..._failure.addresses import MISSING_SOCKET, REFUSED_SOCKET, SCHEME_AS_HOST, URL_AS_HOST
from ..failed_job import FailedJob
from ..parsed_error import ParsedError

_CLIENTS = """ConnectionError DockerException ProtocolError MaxRetryError NameResolutionError OperationalError
    ClientConnectorError ClientConnectorDNSError"""
_WORDS = ("Connection aborted", "://", "'http", '"http', "host http")


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if raised.exception_type not in _CLIENTS.split() or not any(words in message for words in _WORDS):
        return None
    is_doubtful = re.search(f"{MISSING_SOCKET}|{SCHEME_AS_HOST}", message)
    if not (is_doubtful or re.search(f"{REFUSED_SOCKET}|{URL_AS_HOST}", message)):
        return None
    return FailedJob(_parsed=(ParsedError(message, UNCLEAR if is_doubtful else None),), _behind="unrelated")
