"""Pickles from earlier releases name these private modules. Each now leads to where its contents went."""

import sys

from . import _failure, _redaction, _stores, _support, layers, policies

_NOW_IN = {
    "combinators._edges": _stores,
    "combinators._edges.clock": _support,
    "combinators._edges.local_store": _stores.sqlite,
    "combinators._edges.redis_store": _stores,
    "combinators._failure": _failure,
    "combinators._reading": _failure,
    "combinators._reading.error": _failure.error,
    "combinators._reading.exceptions": _failure.exceptions,
    "combinators._sharing": _stores,
    "combinators._sharing.session": _stores,
    "combinators._spelling": _support,
    "combinators._text": _redaction,
    "layers._classification": policies,
    "layers._llm": layers._models,
    "layers._offline_classifier": layers._classifier,
}
sys.modules.update({f"retry_ladder.{old}": module for old, module in _NOW_IN.items()})
