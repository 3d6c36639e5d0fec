"""The hosts, endpoints and files that a failure's errors are about."""

import re
from collections.abc import Sequence

from .._failure import MOST_READ, Error
from .._redaction import excerpt
from .._support import lookup

_URL_ATTRIBUTES = ("request.url", "response.url", "__dict__.url", "request_info.url")
_ADDRESS = r"""(?x)
    \b[a-z][a-z0-9+]{1,15}://(?:[^\s/@'"]{0,200}@)?(?P<host>[\w.:-]{1,260})(?P<path>/[\w./=%+-]{0,500})?
    | (?i:\bhost(?:name)?(?:=|\ name\ |\ )|\bserver\ (?:at|on)\ )
        ['"](?P<named>[\w.-]{1,260})['"](?P<port>,\ port=\d+)?
    | (?<![\w./:-])(?P<file>/[\w.=%+-]{1,200}/[\w./=%+-]{0,500})
"""
# A date, a page or an ID changes from run to run. The version of an API does not.
_VARYING = r"\b(v\d\b)|[0-9a-fA-F]{8}[0-9a-fA-F-]*|(?:\d|%3A|%2B)+|(?<=tmp)[a-z0-9_]{8}\b"


def addresses_in(errors: Sequence[Error]) -> list[str]:
    found = set()
    for error in errors[:MOST_READ]:
        held = (str(url) for path in _URL_ATTRIBUTES if (url := lookup(error.exception, path)))
        for address in re.finditer(_ADDRESS, excerpt("\n".join([error.message, *held]))):
            host = f"{address['host'] or address['named'] or ''}{address['port'] or ''}"
            path = re.sub(_VARYING, lambda part: part[1] or "#", address["path"] or address["file"] or "")
            found.add(host.lower() + re.sub(r"#[#.:T+_-]*", "#", path))
    return sorted(found)
