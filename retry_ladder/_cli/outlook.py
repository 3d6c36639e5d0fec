"""What a ladder decides about an error now and if it comes back, and how to say so."""

from dataclasses import replace
from typing import NamedTuple

from .._history import Instance, PastFailure, Replayer, TaskFacts, Waste, as_it_was
from .._runtime import decide_and_save
from .._stand_ins import TaskState
from .._support import in_words
from .._task_failure import TaskFailure
from ..combinators import Decision, Layer, Trace, scope, verdict, within

_MOST_REPEATS = 1000


class Outlook(NamedTuple):
    first: Trace
    later: Decision | None  # the first FAIL among the repeats, or else what the first repeat gets
    later_try: int
    unknown: set[str]  # facts about the task that the ladder used, and the text does not hold

    @property
    def now(self) -> str:
        return f"The task {_outcome(self.first.decision.value_or(None))}."

    @property
    def if_repeated(self) -> str | None:
        if verdict(self.first.decision.value_or(None)) == "fail":
            return None
        tries = "try 2" if self.later_try == 2 else f"tries 2 to {self.later_try}"
        return f"If the same error ends {tries}, the task {_outcome(self.later)}."


def outlook(ladder: Layer, failure: TaskFailure, facts: TaskFacts) -> Outlook:
    """Its models are asked once, and only the first try uses its stores."""
    state, models, unknown = TaskState(), Replayer(may_ask=True), set[str]()
    # It is played as a first try, so that one from late in a task's life is still told what a repeat brings.
    retries = min(facts.get("retries") or failure.max_tries, _MOST_REPEATS)
    facts = {**facts, "max_tries": retries}

    def on_try(number: int) -> Trace:
        past = PastFailure(number, failure, None, Waste(), facts=facts)
        with within(scope()._replace(stand_in=replace(models, store=None) if number == 1 else models)):
            return decide_and_save(
                ladder, as_it_was(past, Instance(None, None, None), retries, state, unknown)
            )

    first, repeats = on_try(1), {}
    last = max(retries, 2) if ladder._facts().keeps_state else 2
    for number in range(2, last + 1) if verdict(first.decision.value_or(None)) != "fail" else ():
        repeats[number] = on_try(number).decision.value_or(None)
        if verdict(repeats[number]) == "fail":
            return Outlook(first, repeats[number], number, unknown)
    return Outlook(first, repeats.get(2), 2, unknown)


def _outcome(decision: Decision | None) -> str:
    if decision is None:
        return "is left to its own retries and delay"
    if not decision.should_retry:
        return "is failed, and its remaining retries are skipped"
    when = "after its own delay" if decision.delay is None else f"in {in_words(decision.delay)}"
    return f"runs again {when}, without using a retry" if decision._bounds else f"is retried {when}"
