"""One answer for a storm of look-alike failures."""

import time
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from ._arguments import Duration, positive_duration
from ._decision import Decision
from ._edges import clock
from ._failure import TaskFailure
from ._layer import Layer, Liftable
from ._lift import lift
from ._sharing.likeness import likeness
from ._sharing.session import Session
from ._sharing.shared import Ask, Shared, outcomes
from ._sharing.store import Store, Write, checked_store
from ._spelling import seconds
from ._text import tidy
from ._trace import Trace

LONGEST_WAIT = timedelta(seconds=15)  # a first call, with its imports, on a busy worker
_POLL_SECONDS = 0.05
_QUOTE = 30  # characters in a row from the message


class Cached(Shared):
    ttl: timedelta

    def _share(self, failure: TaskFailure, session: Session, ask: Ask) -> Trace:
        is_last_try = failure.try_number > failure.max_tries
        key = self._key("answer", likeness(failure), failure.try_number, is_last_try, failure.max_retry_delay)

        def recall() -> Trace | None:
            return session.update(key, lambda entry, now: (self._recalled(entry, failure), None))  # type: ignore[no-any-return]

        def ask_and_keep() -> Trace:
            if not {"crashed", "timed out", "skipped"}.intersection(outcomes(step := ask())):
                write = Write(_entry(step, failure), self.ttl.total_seconds())
                session.update(key, lambda entry, now: (None, write))
            return self._relay(step)

        waiting = clock.Deadline(LONGEST_WAIT, within=failure._deadline)
        while not (known := recall()):
            with session.lease(f"{key}:asking") as is_mine:
                if is_mine:
                    return recall() or ask_and_keep()  # the last holder may have only just finished
            if failure._deadline and failure._deadline.has_passed():
                break
            if waiting.has_passed():
                # The holder is alive but stuck. One more may try; the rest would only join it.
                with session.lease(f"{key}:overtaking") as is_mine:
                    if is_mine:
                        return ask_and_keep()
                break
            time.sleep(_POLL_SECONDS)
        return known or self._abstain("timed out", "another task is still asking about a look-alike failure")

    def _recalled(self, entry: Any, failure: TaskFailure) -> Trace | None:
        with suppress(TypeError, ValueError, KeyError):  # a damaged entry is a miss, and is written over
            if entry["decision"] is None:
                return self._abstain("no match", "as for a look-alike failure")
            kept = dict(entry["decision"])
            is_reschedule = "max_reschedules" in kept and kept.pop("should_retry")
            decision = Decision.reschedule(**kept) if is_reschedule else Decision(**kept)
            if decision.delay is not None and failure.retry_after is not None and entry["obeyed"]:
                decision = replace(decision, delay=min(failure.retry_after, failure._delay_cap))
            return self._decide(decision)
        return None

    def _spell(self, inner: str) -> str:
        return self._call("cached", inner, ttl=None if seconds(self.ttl) == 300 else seconds(self.ttl))


def _entry(step: Trace, failure: TaskFailure) -> dict[str, Any]:
    decision = step.decision.value_or(None)
    if decision is None:
        return {"decision": None}
    # If it followed the server's wait, a hit follows its own.
    obeyed = decision.delay is not None and decision.delay == failure.retry_after
    texts = {name: _unquoted(getattr(decision, name), failure) for name in ("reason", "category")}
    kept = {"should_retry": decision.should_retry, "delay": seconds(decision.delay), **texts}
    kept["confidence"] = decision.confidence
    if decision._bounds:
        kept["max_reschedules"] = decision.max_reschedules
        kept["reschedule_timeout"] = seconds(decision.reschedule_timeout)
    return {"decision": kept, "obeyed": obeyed}


def _unquoted(text: str | None, failure: TaskFailure) -> str | None:
    """Redacted, and without what it repeats of the failure's own words."""
    if not text:
        return text
    text, quoted = tidy(text), set[int]()
    for said in (
        " ".join(one.splitlines()) for error in failure._errors[:10] for one in (error.message, error._output)
    ):
        size = min(len(said), _QUOTE)
        starts = (i for i in range(len(text) - size + 1) if size >= 6 and text[i : i + size] in said)
        quoted.update(position for start in starts for position in range(start, start + size))
    return "".join(char if i not in quoted else "..." * (i - 1 not in quoted) for i, char in enumerate(text))


def cached(layer: Liftable, ttl: Duration = 300, store: Store | None = None) -> Layer:
    """Let look-alike failures on the same try number share one answer for `ttl`. Errors are not kept.

    While one task asks, the others wait for its answer. The store is `LocalStore()` unless given.
    """
    return Cached(lift(layer), positive_duration(ttl, "ttl"), store=checked_store(store))
