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
    """They make many objects that all stay, so the garbage collector would search them for nothing."""
    if not gc.isenabled():  # by the user, or by another thread, which is to switch it back on
        yield
        return
    loaded = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > loaded and not gc.get_freeze_count():  # what a worker froze must stay so
            gc.freeze()
            gc.unfreeze()  # into the oldest generation, which is seldom searched
        gc.enable()
