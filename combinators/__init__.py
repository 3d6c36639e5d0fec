"""The algebra: the values that layers exchange, and the ways to join layers."""

from returns.maybe import Nothing, Some

from ._backoff import with_backoff
from ._breaker import with_breaker
from ._budget import with_budget
from ._cached import cached
from ._decision import Decision, Option
from ._edges.local_store import LocalStore
from ._edges.redis_store import RedisStore
from ._failure import TaskFailure
from ._gate import gated_by
from ._layer import Layer
from ._lift import lift
from ._or_else import abstain, always, or_else
from ._shadow import shadow
from ._timeout import with_timeout
from ._trace import Trace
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
