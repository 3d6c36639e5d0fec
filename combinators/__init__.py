"""The algebra: the values that layers exchange, and the ways to join layers."""

from returns.maybe import Nothing, Some

from ._backoff import with_backoff
from ._decision import Decision, Option
from ._failure import TaskFailure
from ._gate import gated_by
from ._layer import Layer
from ._lift import lift
from ._or_else import abstain, always, or_else
from ._timeout import with_timeout
from ._trace import Trace
from ._when import when

__all__ = [
    "Decision",
    "Layer",
    "Nothing",
    "Option",
    "Some",
    "TaskFailure",
    "Trace",
    "abstain",
    "always",
    "gated_by",
    "lift",
    "or_else",
    "when",
    "with_backoff",
    "with_timeout",
]
