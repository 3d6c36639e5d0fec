"""The algebra: the values that layers exchange, and the ways to join layers.

The core is `_decision`, `_layer`, `_trace`, `_scope` and `_or_else`. Each combinator has a file of its name.
"""

from typing import TYPE_CHECKING

from returns.maybe import Nothing, Some

from .._support import on_demand
from .._task_failure import TaskFailure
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
from ._facts import Facts, longest
from ._layer import Layer, Liftable, Wrapper
from ._lift import Foreign, lift
from ._or_else import Always, abstain, always, or_else, rungs_of
from ._plain_words import evidence
from ._prepare import as_taught
from ._remembering import count_repeats, memory, start_keeping, with_its_context
from ._scope import Scope, in_time, is_asked_by_a_layer, scope, with_memory, within
from ._summary import summarize
from ._trace import ANSWERS, OUTAGES, SHADOWED, Abstention, Cause, Kind, Trace

if TYPE_CHECKING:
    from .._runtime.last_decision import decision_of
    from .._stores.redis import RedisStore
    from .._stores.sqlite import LocalStore
    from ._at_most import at_most
    from ._cached import cached
    from ._confirmed import confirmed, is_certain
    from ._gated_by import gated_by
    from ._governed import governed
    from ._keep_schedule import keep_schedule
    from ._keep_window import keep_window
    from ._needs_proof import needs_proof
    from ._shadow import shadow
    from ._spot_check import spot_check
    from ._switchable import switchable
    from ._unless_late import unless_late
    from ._until import until
    from ._when import when
    from ._with_backoff import with_backoff
    from ._with_breaker import with_breaker
    from ._with_budget import with_budget
    from ._with_early_try import with_early_try
    from ._with_timeout import with_timeout
    from ._without_using_retries import without_using_retries
else:
    __getattr__, __dir__ = on_demand(
        globals(),
        decision_of=".._runtime.last_decision",
        is_certain="._confirmed",
        LocalStore=".._stores.sqlite",
        RedisStore=".._stores.redis",
    )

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
    "governed",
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
