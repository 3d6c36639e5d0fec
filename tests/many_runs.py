"""A task whose runs a test plays one try at a time."""

from dataclasses import replace
from datetime import timedelta

from retry_ladder import Decision, TaskFailure, default_ladder
from retry_ladder._airflow.runs import this_run
from retry_ladder._runtime import decide_and_save
from retry_ladder._stand_ins import START, MemoryLedger, task_context
from retry_ladder.testing import simulate

STRANGE = RuntimeError("the frobnicator sulked")
MISSING = FileNotFoundError(2, "No such file or directory", "/data/in/orders_2026-01-01.csv")


def tries(*runs, ladder=None, **settings):
    """How many each run makes, of four."""
    last = simulate(ladder or default_ladder(), runs[-1] or [], earlier_runs=runs[:-1], **settings)
    return [len({tried.number for tried in run.tries}) for run in (*last.earlier, last)]


class Task:
    """One that Airflow runs, whose runs may overlap."""

    def __init__(self, ladder=None, ledger=None):
        self.ladder, self.ledger, self.now = ladder or default_ladder(), ledger or MemoryLedger(), START

    def fails(self, run_id, number=1, max_tries=1, began=None, error=STRANGE, **changes):
        self.now += timedelta(minutes=1)
        context = task_context(
            number, max_tries, run_id=run_id, start=began or self.now, run_start=began or self.now
        )
        context["task"].retries = 1
        for path, value in changes.items():
            owner, _, name = path.partition("__")
            setattr(context[owner], name, value)
        failure = replace(TaskFailure.of(error, number, max_tries, context), failed_at=self.now)
        failure = failure._in_run(this_run(context, number, max_tries), self.ledger)
        decision = decide_and_save(self.ladder, failure).decision.value_or(Decision.retry())
        is_over = not decision.should_retry or number > max_tries
        self.ledger.set_state(run_id, "failed" if is_over else "up_for_retry")
        return not decision.should_retry

    def breaks(self, run_id="first", **changes):
        self.fails(run_id, 1, **changes)
        self.fails(run_id, 2, **changes)
        return self
