"""Retry policies for Airflow, composed from small layers with `|`."""

from typing import TYPE_CHECKING

from . import policies
from ._default import default_ladder
from .combinators import (
    Decision,
    Layer,
    LocalStore,
    Nothing,
    Option,
    RedisStore,
    Some,
    TaskFailure,
    Trace,
    abstain,
    always,
    cached,
    gated_by,
    lift,
    or_else,
    shadow,
    when,
    with_backoff,
    with_breaker,
    with_budget,
    with_timeout,
)
from .layers import (
    classifier,
    confidence_gate,
    fail_on,
    fail_on_repeat,
    llm,
    redactor,
    retry_on,
    rules,
    signals,
    truncator,
)
from .policies import (
    CLASSIFIER_INSTRUCTIONS,
    DEFAULT_CATEGORIES,
    DEFAULT_INSTRUCTIONS,
    ClassifierRetryPolicy,
    ErrorCategory,
    LLMRetryPolicy,
    redact_registered_secrets,
)

if TYPE_CHECKING:
    from .policies import ErrorClassification
else:

    def __getattr__(name: str) -> object:
        if name != "ErrorClassification":  # loaded on demand, as it needs pydantic
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return policies.ErrorClassification


__all__ = [
    "CLASSIFIER_INSTRUCTIONS",
    "DEFAULT_CATEGORIES",
    "DEFAULT_INSTRUCTIONS",
    "ClassifierRetryPolicy",
    "Decision",
    "ErrorCategory",
    "ErrorClassification",
    "LLMRetryPolicy",
    "Layer",
    "LocalStore",
    "Nothing",
    "Option",
    "RedisStore",
    "Some",
    "TaskFailure",
    "Trace",
    "abstain",
    "always",
    "cached",
    "classifier",
    "confidence_gate",
    "default_ladder",
    "fail_on",
    "fail_on_repeat",
    "gated_by",
    "lift",
    "llm",
    "or_else",
    "redact_registered_secrets",
    "redactor",
    "retry_on",
    "rules",
    "shadow",
    "signals",
    "truncator",
    "when",
    "with_backoff",
    "with_breaker",
    "with_budget",
    "with_timeout",
]
