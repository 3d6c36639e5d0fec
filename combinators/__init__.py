"""The algebra: the values that layers exchange, and the ways to join layers."""

from returns.maybe import Nothing, Some

from .._failure import TaskFailure
from .._stores import LocalStore, RedisStore
from ._backoff import with_backoff
from ._breaker import with_breaker
from ._budget import with_budget
from ._cached import cached
from ._decision import Answer, Decision, Option, action, as_applied, bounds_of, from_airflow, verdict
from ._facts import Claim, Facts, longest
from ._gate import Gate, Gated, gated_by
from ._layer import Layer, Liftable, Wrapper
from ._lift import Foreign, lift
from ._or_else import abstain, always, or_else, rungs_of
from ._prepare import Prepared, Preparer
from ._report import summarize
from ._scope import Scope, scope, within
from ._shadow import shadow
from ._shared import Shared
from ._timeout import Timeout, with_timeout
from ._trace import Abstention, Cause, Kind, Trace
from ._when import when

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
    "cached",
    "gated_by",
    "lift",
    "or_else",
    "shadow",
    "when",
    "with_backoff",
    "with_breaker",
    "with_budget",
    "with_timeout",
]
