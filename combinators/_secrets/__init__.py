"""Finding secrets in text: those that Airflow was told of, and those that only look like one."""

from collections.abc import Iterable
from typing import TypeAlias

Span: TypeAlias = tuple[int, int]


def blot(text: str, spans: Iterable[Span]) -> str:
    """Replace each span by `***`. Those that overlap are hidden as one, so no secret is left in part."""
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept.append(text[position:start])
        position = max(position, end)
    return "***".join([*kept, text[position:]])
