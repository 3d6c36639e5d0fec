"""The algebra: the values that layers exchange, and the ways to join layers."""

from typing import TYPE_CHECKING

from returns.maybe import Nothing, Some

from .._stores import LocalStore, RedisStore
from .._task_failure import TaskFailure
from ._at_most import at_most
from ._backoff import with_backoff
from ._breaker import with_breaker
from ._budget import with_budget
from ._cached import cached
from ._confirmed import confirmed, is_certain
from ._decision import (
    Answer,
    Decision,
    Option,
    action,
    as_applied,
    as_json,
    bounds_of,
    from_airflow,
    from_json,
    verdict,
)
from ._early_try import with_early_try
from ._facts import Claim, Facts, longest
from ._gate import Gate, Gated, gated_by
from ._late import unless_late
from ._layer import Layer, Liftable, Wrapper
from ._lift import Foreign, lift
from ._or_else import abstain, always, or_else, rungs_of
from ._plain_words import evidence
from ._preparation import Preparation
from ._prepare import Prepared, Preparer
from ._proof import needs_proof
from ._remembering import count_repeats, memory, start_clock, with_its_context
from ._rescheduling import without_using_retries
from ._schedule import keep_schedule
from ._scope import Scope, in_time, is_asked_by_a_layer, scope, with_memory, within
from ._shadow import shadow
from ._shared import Shared
from ._spot_check import spot_check
from ._summary import summarize
from ._switch import switchable
from ._timeout import Timeout, with_timeout
from ._trace import ANSWERS, OUTAGES, SHADOWED, Abstention, Cause, Kind, Trace
from ._until import until
from ._when import when
from ._window import keep_window

if TYPE_CHECKING:
    from .._runtime.last_decision import decision_of
else:

    def __getattr__(name: str) -> object:
        """Decisions are saved for `decision_of` only where it is imported, so it loads on demand."""
        if name != "decision_of":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .._runtime.last_decision import decision_of

        return decision_of


__all__ = [
    "Decision",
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
    "at_most",
    "cached",
    "confirmed",
    "decision_of",
    "gated_by",
    "is_certain",
    "keep_schedule",
    "keep_window",
    "lift",
    "needs_proof",
    "or_else",
    "shadow",
    "spot_check",
    "switchable",
    "unless_late",
    "until",
    "when",
    "with_backoff",
    "with_breaker",
    "with_budget",
    "with_early_try",
    "with_timeout",
    "without_using_retries",
]
