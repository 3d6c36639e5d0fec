"""The host or connection that an error names."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

_HOST = r"(?P<host>\[[\da-f:]{2,45}\]|[^\W_](?:[\w.-]{0,250}[^\W_])?)"
_PORT = r"(?P<port>\d{1,5})\b"
_IP = r"\d{1,3}(?:\.\d{1,3}){3}|localhost"
_DOMAIN = r"(?:[a-z\d-]{1,63}\.){1,8}(?:com|net|org|io|dev|cloud|internal|local|lan|corp|svc|test|invalid)"
_SOURCE_FILE = r"\.(?:py|java|scala|kt|go|[jt]s|rb|rs|c|cc|cpp|h|sh|sql|ya?ml|json|csv|txt|log):"
# The surest first.
_NAMED = (
    rf"""\bhost(?:name)?(?:=|:? (?:name )?(?=['"]))['"]?{_HOST}(?:['"]?,? port[= ]['"]?{_PORT})?""",
    rf"""\bserver (?:at|on) ['"]{_HOST}(?:(?:['"](?: \([^)]{{1,50}}\))?, port |:){_PORT})?""",
    rf"(?:->|\bdial tcp |\bto (?:host )?/?)(?![\d:]+\b[^.]){_HOST}(?:/[\d.]*)?(?::| port ){_PORT}",
    rf"""\b(?:resolve(?: host(?:name| address)?:?)|lookup(?= \S+(?: on \S+)?: no such host)) ['"]?{_HOST}""",
    rf"(?<![\w+])(?!(?:s3a?|gs|file|dbfs)://)[a-z][a-z\d+]{{1,30}}://(?:[^\s/@]{{0,200}}@)?{_HOST}(?::{_PORT})?",
)
# These could be data, unless the error is known to be a service's.
_LIKELY = (
    rf"(?<![\w./@-])(?!\S*{_SOURCE_FILE})(?P<host>{_IP}|[a-z][\w-]{{0,62}}(?:\.[\w-]{{1,63}}){{1,8}}):{_PORT}",
    rf"\('(?P<host>{_IP}|{_DOMAIN})', {_PORT}",
    rf"(?<![\w./@-])(?P<host>{_IP}|{_DOMAIN})(?!\.?[\w-])(?: port {_PORT})?",
    r"(?<![\w./-])(?P<host>[a-z][a-z\d-]{1,60}-(?:api|service|svc|db))(?![\w-])",
)
_NOT_THE_SERVER = r"""(?ix)
    \b(?:more\ info(?:rmation)?|details|background\ on\ this\ error|see|visit|docs|documentation)\b
        [a-z ,:]{0,30}\ https?://\S+
    | https?://(?:(?:docs|support)\.|[\w.-]{1,100}(?:readthedocs\.io|(?:/[\w-]{1,40})?/docs/))\S*
    | \b(?:client|local|laddr|source|connection\ from)(?:[ _](?:address|addr|port))?[ =:(']{1,3}
        [\d.]+(?:(?::|',\ |\ port\ )\d+)?
"""
_SAYS_WHAT_IS_CALLED = r"(?i)(?:^|_)(?:command|cmds|arguments|args|url|uri|endpoint|host)$"
_CONNECTION = (
    r"""(?i)(?:conn_id|\bconnection(?: id)?)[ =:]{1,2}[`'"]([\w.-]{1,250})[`'"]|conn_id=([\w.-]{1,250})"""
)


def place_in(texts: Sequence[str], is_a_services: bool) -> str | None:
    """As `host`, `host:port` or `connection name`.

    >>> place_in(["read tcp 10.0.0.7:51234->10.0.0.2:5432: connection reset by peer"], True)
    '10.0.0.2:5432'
    """
    connections = (
        f"connection {''.join(found)}" for text in texts for found in re.findall(_CONNECTION, text)
    )
    return next(_hosts(texts, _NAMED + _LIKELY * is_a_services), None) or next(connections, None)


def only_host_in(texts: Sequence[str]) -> str | None:
    return _only(_hosts(texts, _NAMED))


def addresses_among(arguments: Mapping[str, object]) -> Iterator[str]:
    """Those of a task's that may say what it calls. A URL in any other could be mere data."""
    for name, value in arguments.items():
        if name == "op_kwargs" and isinstance(value, Mapping):
            yield from addresses_among(value)
        elif value and re.search(_SAYS_WHAT_IS_CALLED, name):
            yield str(value)


def only_connection_in(fields: Mapping[str, object]) -> str | None:
    return _only(
        f"connection {value}" for name, value in fields.items() if name.endswith("conn_id") and value
    )


def _only(places: Iterable[str]) -> str | None:
    distinct = set(places)
    return distinct.pop() if len(distinct) == 1 else None


def _hosts(texts: Sequence[str], patterns: Sequence[str]) -> Iterator[str]:
    cleaned = [re.sub(_NOT_THE_SERVER, "", text) for text in texts]
    for found in (each for form in patterns for text in cleaned for each in re.finditer(form, text, re.I)):
        host, port = found["host"].lower(), found.groupdict().get("port")
        host = "127.0.0.1" if host == "localhost" else host
        yield host if port in (None, "80", "443") else f"{host}:{port}"
