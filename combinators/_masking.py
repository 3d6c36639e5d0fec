"""Find known secrets in text, however they were encoded on the way there."""

import base64
import html
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

_OTHER_SPELLINGS = {" ": ["+"], "'": ["''", "'\"'\"'", "'\\''", "&apos;"], '"': ['""']}
_BASE64_SPELLINGS = str.maketrans({"+": "(?:[-+]|%2[Bb])", "/": r"(?:[_/]|%2[Ff]|\\/)", "=": "(?:=|%3[Dd])?"})


def mask(text: str, secrets: Iterable[str]) -> str:
    """Replace each secret by `***`. Secrets that overlap are hidden as one, so none is left in part.

    >>> mask("postgres://etl:p%40ss%20word@db", ["p@ss word"])
    'postgres://etl:***@db'
    """
    patterns = (p for secret in secrets if 0 < len(secret) <= len(text) for p in _patterns(secret))
    kept, position = [], 0
    for start, end in sorted(found.span() for pattern in patterns for found in pattern.finditer(text)):
        if start >= position:
            kept.append(text[position:start])
        position = max(position, end)
    return "***".join([*kept, text[position:]])


@lru_cache(maxsize=4096)
def _patterns(secret: str) -> tuple[re.Pattern[str], ...]:
    """Separate patterns, because `re` searches far faster for one that starts with a literal."""
    # Encoders disagree on which characters to escape, so each character may take any of its forms.
    written = "".join(map(_any_spelling, re.findall(r"\\+|.", secret, re.DOTALL)))
    return tuple(map(re.compile, [written, *_base64_forms(secret.encode(errors="surrogatepass"))]))


def _any_spelling(char: str) -> str:
    if char.isascii() and char.isalnum():
        return char
    if char.startswith("\\"):  # a whole run, taken possessively: splitting it would backtrack exponentially
        return rf"(?:\\{{{len(char)},{8 * len(char)}}}+|(?i:%5c|%255c){{{len(char)},{8 * len(char)}}})"
    raw = char.encode(errors="surrogatepass")
    literal = {char, html.escape(char), f"&#{ord(char)};", *_OTHER_SPELLINGS.get(char, ())}
    escapes = {ascii(char)[1:-1], repr(raw)[2:-1], json.dumps(char)[1:-1], f"\\u{ord(char):04x}"}
    escaped = [escape[1:].replace("\\", r"\\{1,8}+") for escape in escapes if re.match(r"\\\w", escape)]
    forms = [
        "(?i:{})".format("".join(f"%(?:25)?{byte:02x}" for byte in raw)),
        rf"(?<=\\)(?i:{'|'.join(escaped)})",
        *map(re.escape, sorted(literal, key=len, reverse=True)),
    ]
    return rf"\\{{0,8}}+(?:{'|'.join(forms)})"


def _base64_forms(raw: bytes) -> Iterator[str]:
    """Inside a longer value, such as `user:password`, a secret can start at three offsets."""
    for offset in range(3):
        encoded = base64.b64encode(bytes(offset) + raw).decode()
        # The characters at either end also carry bits of the neighbouring bytes.
        start, end = (offset * 8 + 5) // 6, (offset + len(raw)) * 8 // 6
        core, tail = (part.translate(_BASE64_SPELLINGS) for part in (encoded[start:end], encoded[end:]))
        if core:
            yield f"{core}(?:{tail})?"
