"""The rungs."""

from ._categories import DEFAULT_CATEGORIES, ErrorCategory
from ._classifier import CLASSIFIER_INSTRUCTIONS, classifier
from ._confidence_gate import confidence_gate
from ._fail_on_repeat import fail_on_repeat
from ._llm import DEFAULT_INSTRUCTIONS, llm
from ._redactor import redactor
from ._retry_on import fail_on, retry_on
from ._rules import rules
from ._signals import signals
from ._truncator import truncator

__all__ = [
    "CLASSIFIER_INSTRUCTIONS",
    "DEFAULT_CATEGORIES",
    "DEFAULT_INSTRUCTIONS",
    "ErrorCategory",
    "classifier",
    "confidence_gate",
    "fail_on",
    "fail_on_repeat",
    "llm",
    "redactor",
    "retry_on",
    "rules",
    "signals",
    "truncator",
]
