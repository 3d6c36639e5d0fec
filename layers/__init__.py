"""The rungs."""

from ._categories import DEFAULT_CATEGORIES, ErrorCategory, checked_categories, should_retry, two_places
from ._classifier import CLASSIFIER_INSTRUCTIONS, classifier
from ._confidence_gate import confidence_gate
from ._fail_on_repeat import fail_on_repeat
from ._known_words import known_words
from ._models import DEFAULT_INSTRUCTIONS, llm
from ._redactor import Redactor, redactor
from ._retry_on import fail_on, retry_on
from ._rules import DEFAULT_RULE, Rules, rules, types_of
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
    "known_words",
    "llm",
    "redactor",
    "retry_on",
    "rules",
    "signals",
    "truncator",
]
