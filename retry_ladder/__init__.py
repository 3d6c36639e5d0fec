"""Retry policies for Airflow, composed from small layers with `|`."""

from typing import TYPE_CHECKING

from ._default import default_ladder as default_ladder
from .combinators import *  # noqa: F403
from .layers import *  # noqa: F403

if TYPE_CHECKING:
    from .policies import *  # noqa: F403
else:
    from . import _moved, combinators, layers, policies

    # A star would import ErrorClassification, and with it pydantic.
    from .policies import ClassifierRetryPolicy, LLMRetryPolicy, redact_registered_secrets

    __all__ = sorted({"default_ladder", *combinators.__all__, *layers.__all__, *policies.__all__})

    def __getattr__(name: str) -> object:
        if name != "ErrorClassification":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return policies.ErrorClassification
