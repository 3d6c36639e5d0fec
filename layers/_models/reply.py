"""What comes of asking a model."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class Reply(NamedTuple):
    output: Any
    confidence: object  # as reported, unchecked


class NotConfigured(Exception):
    """No model could be asked. The message says what to fix."""


class CallFailed(Exception):
    """Every model was asked, and none gave a usable answer."""


def is_model(value: object) -> TypeGuard[Model]:
    return isinstance(value, getattr(sys.modules.get("pydantic_ai.models"), "Model", ()))
