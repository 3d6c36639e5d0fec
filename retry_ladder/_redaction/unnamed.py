"""Secrets that no name stands before, and that a pattern alone cannot tell from harmless text."""

import base64
import re
from collections.abc import Callable, Iterator

from .names import looks_random
from .registered import Span

_BASE64 = r"(?<![A-Za-z\d+/])[A-Za-z\d+/]{16,}+={0,2}"
_GAP = r"""['"]?,? [\[(]?['"]?"""  # between the arguments of a command or a call
_LOGIN = rf"""://[^\s'",]{{1,300}}+{_GAP}[\w.@-]{{1,64}}+{_GAP}([^\s'",]{{8,200}}+)"""


def login_spans(text: str) -> Iterator[Span]:
    """Clients that take no names take an address, a user and a password, in that order."""
    for found in re.finditer(_LOGIN, text) if "://" in text else ():
        if looks_random(found[1]) and not re.search(r"[:=(\[][^=]|:$", found[1]):
            yield found.span(1)


def encoded_spans(text: str, find: Callable[[str], list[Span]]) -> Iterator[Span]:
    """Base64 that spells a text with a secret in it, as Kubernetes and Docker keep theirs."""
    for found in re.finditer(_BASE64, text):
        digits = found[0].rstrip("=")
        decoded = base64.b64decode(digits + "==") if len(digits) % 4 != 1 else b""
        if decoded and decoded.isascii() and find(decoded.decode()):
            yield found.span()
