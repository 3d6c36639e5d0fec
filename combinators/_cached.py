"""One answer for a storm of look-alike failures."""

import time
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from .._outward import Outward
from .._outward.unquoted import without_quotes
from .._stores.session import Session
from .._stores.store import Store, Write, checked_store
from .._support import Deadline, Duration, builds, positive_duration
from .._task_failure import TaskFailure
from ._decision import Answer, Decision, as_json, from_json
from ._facts import Facts
from ._layer import Layer, Liftable
from ._lift import lift
from ._prepare import as_taught
from ._scope import scope
from ._shared import Ask, Shared
from ._trace import ANSWERS, Abstention, Cause, Kind, Trace

LONGEST_WAIT = timedelta(seconds=15)  # a first call, with its imports, on a busy worker
_POLL_SECONDS = 0.05


class Cached(Shared):
    _counts_calls = False

    ttl: timedelta

    def _share(self, failure: TaskFailure, session: Session, ask: Ask) -> Answer | Abstention:
        is_last_try = failure.try_number > failure.max_tries
        setting = failure.operator, failure._vendor_codes
        facts = failure.try_number, is_last_try, failure.max_retry_delay, *filter(None, setting)
        key = self._digest(as_taught(self.layer, failure)._fingerprint, *facts)

        def recall() -> Decision | Abstention | None:
            return _recalled(session.update("answer", key, lambda entry, now: (entry, None)), failure)

        def ask_and_keep() -> Answer:
            step = ask()
            is_shared = all(map(_holds_for_others, step._walk()))
            if kept := is_shared and _entry(step.decision.value_or(None), failure):
                write = Write(kept, self.ttl.total_seconds())
                session.update("answer", key, lambda entry, now: (None, write))
            return step.decision

        deadline = scope().latest
        waiting = Deadline(LONGEST_WAIT, within=deadline)
        while not (known := recall()):
            with session.lease(f"{key}:asking") as is_mine:
                if is_mine:
                    return recall() or ask_and_keep()  # the last holder may have only just finished
            if deadline and deadline.has_passed():
                break
            if waiting.has_passed():
                # The holder is alive but stuck. One more may try; the rest would only join it.
                with session.lease(f"{key}:overtaking") as is_mine:
                    if is_mine:
                        return ask_and_keep()
                break
            time.sleep(_POLL_SECONDS)
        return known or Abstention(Cause.TIMED_OUT, "another task is still asking about a look-alike failure")

    def _facts(self) -> Facts:
        facts = super()._facts()
        return facts._replace(longest_wait=facts.longest_wait + LONGEST_WAIT.total_seconds())


def _holds_for_others(step: Trace) -> bool:
    return step._cause in (*ANSWERS, Cause.CONDITION_UNMET) and step._kind is not Kind.TASK_STATE


def _recalled(entry: Any, failure: TaskFailure) -> Decision | Abstention | None:
    if entry and entry["decision"] is None:
        return Abstention(Cause.NO_MATCH, "as for a look-alike failure")
    with suppress(TypeError, ValueError):  # no entry, or one that is no decision, is a miss
        decision = from_json(entry["decision"])
        if entry.get("obeyed") and failure.retry_after is not None:
            return replace(decision, delay=min(failure.retry_after, failure._delay_cap))
        return decision
    return None


def _entry(decision: Decision | None, failure: TaskFailure) -> dict[str, Any] | None:
    """None if its category may not be stored, as a gate or a limit would then read another on a hit."""
    if decision is None:
        return {"decision": None}
    reason, category = (without_quotes(text, failure) for text in (decision.reason, decision.category))
    outward = Outward(scope().ladder, scope().unprepared or failure)
    told = outward.decision(replace(decision, reason=reason, category=category))
    if told.category != decision.category:
        return None
    # If the delay was a Retry-After, a hit uses its own failure's Retry-After.
    obeyed = decision.delay is not None and decision.delay == failure.retry_after
    return {"decision": as_json(told), "obeyed": obeyed}


@builds(Cached)
def cached(layer: Liftable, ttl: Duration = 300, store: Store | None = None) -> Layer:
    """Let look-alike failures on the same try number share one answer for `ttl`. Errors are not kept.

    While one task asks, the others wait for its answer. The store is `LocalStore()` unless given.
    """
    return Cached(lift(layer), positive_duration(ttl, "ttl"), store=checked_store(store))
