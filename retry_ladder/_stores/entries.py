"""What a store holds. Imported on first use, because pydantic is slow to load.

Format 1: a key is `retry-ladder:1:<kind>:<digest>`, a value is JSON, and every entry expires.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, Field, FiniteFloat, PositiveInt, TypeAdapter, ValidationError
from typing_extensions import TypedDict

PREFIX = "retry-ladder:1:"
_Seconds = Annotated[FiniteFloat, Field(ge=0)]


class _Decision(TypedDict):
    should_retry: bool
    delay: _Seconds | None
    reason: str | None
    category: str | None
    confidence: FiniteFloat | None
    max_reschedules: NotRequired[PositiveInt | None]  # a reschedule has one of these, or both
    reschedule_timeout: NotRequired[_Seconds | None]


class _Answer(TypedDict):
    decision: _Decision | None
    obeyed: NotRequired[bool]  # its delay was the server's Retry-After


class _Breaker(TypedDict):
    errors: PositiveInt
    last: _Seconds
    rung: NotRequired[str]  # a digest of the one that failed


_SHAPES: dict[str, Any] = {"answer": _Answer, "breaker": _Breaker, "budget": list[_Seconds], "lease": str}


@cache
def decoder(kind: str) -> Callable[[str | bytes | None], Any]:
    """A damaged entry is as good as none, and so is written over."""
    adapter = TypeAdapter(_SHAPES[kind] | None, config=ConfigDict(strict=True, extra="forbid"))

    def decode(stored: str | bytes | None) -> Any:
        try:
            return adapter.validate_json(stored or "null")
        except ValidationError:
            return None

    return decode
