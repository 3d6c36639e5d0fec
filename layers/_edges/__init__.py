"""The model call. This module is light; the others import pydantic-ai."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class Reply(NamedTuple):
    output: Any
    confidence: object  # as reported, unchecked


class NotConfigured(Exception):
    """No model could be asked. The message says what to mend."""


class CallFailed(Exception):
    """Every model was asked, and none gave a usable answer."""


def is_model(value: object) -> TypeGuard[Model]:
    return isinstance(value, getattr(sys.modules.get("pydantic_ai.models"), "Model", ()))


@contextmanager
def loading_sdks() -> Iterator[None]:
    """They make many objects that all stay. Collecting garbage meanwhile would take a sixth of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
