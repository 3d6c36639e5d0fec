"""The rungs, and what prepares a failure for them. Each has a file of its name."""

from typing import TYPE_CHECKING

from .._support import on_demand

if TYPE_CHECKING:
    from .._knowledge.vendor_codes import VendorCodes
    from .._reading.failed_job import FailedJob
    from ._categories import DEFAULT_CATEGORIES, ErrorCategory
    from ._classifier import classifier
    from ._confidence_gate import confidence_gate
    from ._fail_on_history import fail_on_history
    from ._fail_on_repeat import fail_on_repeat
    from ._knowing import knowing
    from ._known_words import known_words
    from ._models import CLASSIFIER_INSTRUCTIONS, DEFAULT_INSTRUCTIONS, llm
    from ._redactor import redactor
    from ._retry_on import fail_on, retry_on
    from ._rules import rules
    from ._signals import signals
    from ._truncator import truncator
    from ._variable_rules import with_variable_rules
else:
    __getattr__, __dir__ = on_demand(
        globals(),
        **dict.fromkeys(("DEFAULT_CATEGORIES", "ErrorCategory"), "._categories"),
        **dict.fromkeys(("CLASSIFIER_INSTRUCTIONS", "DEFAULT_INSTRUCTIONS", "llm"), "._models"),
        fail_on="._retry_on",
        with_variable_rules="._variable_rules",
        FailedJob=".._reading.failed_job",
        VendorCodes=".._knowledge.vendor_codes",
    )

__all__ = [
    "CLASSIFIER_INSTRUCTIONS",
    "DEFAULT_CATEGORIES",
    "DEFAULT_INSTRUCTIONS",
    "ErrorCategory",
    "FailedJob",
    "VendorCodes",
    "classifier",
    "confidence_gate",
    "fail_on",
    "fail_on_history",
    "fail_on_repeat",
    "knowing",
    "known_words",
    "llm",
    "redactor",
    "retry_on",
    "rules",
    "signals",
    "truncator",
    "with_variable_rules",
]
