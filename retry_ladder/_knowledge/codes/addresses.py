"""Addresses that cannot work, which clients report in the words of a network's trouble."""

from ..table import FINAL, table

# Only the libraries' own wordings: people write "could not connect to host https://..." of any outage.
_LOOKUP = (
    r"""(?:translate host name "|Failed to resolve '|failed to resolve host '|MySQL server (?:on|host) '"""
    r"|Could not resolve hostname |UnknownHostException: |Cannot connect to host (?=\S{1,300} ssl:))"
)
_URL_AS_HOST = rf"{_LOOKUP}[a-z][a-z0-9+:]{{1,20}}(://)"
_SCHEME_AS_HOST = rf"""(?:{_LOOKUP}|resolve host: |Pool\(host=')(https?)(?:['"]|:\d|: | |$)"""

TABLES = (
    table(
        'a host name with "{}" in it',
        FINAL.codes(permanent="://", unclear="http https"),
        pattern=(_URL_AS_HOST, _SCHEME_AS_HOST),
    ),
    table(
        "a socket file's {}",
        FINAL.codes(auth="PermissionError", unclear="FileNotFoundError"),  # its server may be starting
        pattern=r"Connection aborted\.', (\w+)\(",
    ),
)
