"""Find known secrets in text, however they were encoded on the way there."""

import base64
import html
import json
import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import TypeAlias
from urllib.parse import unquote

SHORTEST_SECRET = 5  # Airflow's default too: anything shorter is a placeholder

_WORD = re.compile("[A-Za-z0-9]+")
_OTHER_SPELLINGS = {" ": ["+"], "'": ["''", "'\"'\"'", "'\\''", "&apos;"], '"': ['""']}
_BASE64_SPELLINGS = str.maketrans({"+": "(?:[-+]|%2[Bb])", "/": r"(?:[_/]|%2[Ff]|\\/)", "=": "(?:=|%3[Dd])?"})

Span: TypeAlias = tuple[int, int]


def mask_spans(text: str, spans: Iterable[Span]) -> str:
    """Replace each span by `***`. Those that overlap are hidden as one, so no secret is left in part."""
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept.append(text[position:start])
        position = max(position, end)
    return "***".join([*kept, text[position:]])


def mask(text: str, secrets: Iterable[str]) -> str:
    """Replace each secret by `***`.

    >>> mask("postgres://etl:p%40ss%20word@db", ["p@ss word"])
    'postgres://etl:***@db'
    """
    return mask_spans(text, registered_spans(text, secrets))


def registered_spans(text: str, secrets: Iterable[str]) -> Iterator[Span]:
    runs = re.finditer(r"[\w+/%\\\r\n-]+", text)  # that may be base64, escaped or wrapped
    longest_run = max((len(run[0]) for run in runs), default=0)
    return (span for secret in secrets for span in _spans(text, secret, longest_run))


def _spans(text: str, secret: str, longest_run: int) -> Iterator[Span]:
    """A pattern is slow to compile and to run, so each is tried only if the text has its letters."""
    for value in _forms(secret):
        if len(value) > len(text):
            continue
        start = text.find(value)
        while start >= 0:
            yield start, start + len(value)
            start = text.find(value, start + len(value))
        others = text.replace(value, "")
        if all(word in others for word in _WORD.findall(value)):  # what no escaping changes
            yield from (found.span() for found in _written(value).finditer(text))
        for core, tail, anchors in _base64(value) if longest_run >= len(value) - 1 else ():
            if any(anchor in text for anchor in anchors):
                yield from (found.span() for found in _encoded(core, tail).finditer(text))


def _forms(secret: str) -> set[str]:
    """Code strips the newline from a secret that came from a file, and HTTP clients undo needless escapes."""
    shortest = min(len(secret), SHORTEST_SECRET)
    return {v for v in (secret, secret.strip(), unquote(secret)) if v and len(v) >= shortest}


def _written(secret: str) -> re.Pattern[str]:
    # Encoders disagree on which characters to escape, so each character may take any of its forms.
    return re.compile("".join(map(_any_spelling, re.findall(r"\\+|.", secret, re.DOTALL))))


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
        f"(?i:%{ord(char):02x}|&#x{ord(char):x};)",  # Latin-1, HTML
        rf"(?<=\\)(?i:{'|'.join(escaped)})",
        *map(re.escape, sorted(literal, key=len, reverse=True)),
    ]
    return rf"\\{{0,8}}+(?:{'|'.join(forms)})"


def _base64(secret: str) -> Iterator[tuple[str, str, tuple[str, str]]]:
    """Inside a longer value, such as `user:password` or JSON, a secret can start at three offsets."""
    for value, offset in product({secret, json.dumps(secret)[1:-1]}, range(3)):
        raw = value.encode(errors="surrogatepass")
        encoded = base64.b64encode(bytes(offset) + raw).decode()
        # The characters at either end also carry bits of the neighbouring bytes.
        start, end = (offset * 8 + 5) // 6, (offset + len(raw)) * 8 // 6
        if core := encoded[start:end]:
            word = max(_WORD.findall(core), key=len, default="")[:32]
            anchors = word[: len(word) // 2], word[len(word) // 2 :]  # two, as a line wrap breaks only one
            yield core, encoded[end:], anchors


def _encoded(core: str, tail: str) -> re.Pattern[str]:
    wrapped = r"(?:\r?\n|(?:\\r)?\\n)?".join(char.translate(_BASE64_SPELLINGS) for char in core)
    return re.compile(f"{wrapped}(?:{tail.translate(_BASE64_SPELLINGS)})?")
