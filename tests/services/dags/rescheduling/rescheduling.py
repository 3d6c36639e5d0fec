from datetime import datetime, timedelta

from airflow.sdk import DAG, RetryAction, RetryRule, task
from patience import lengthen

from retry_ladder import (
    Decision,
    LLMRetryPolicy,
    always,
    at_most,
    cached,
    default_ladder,
    retry_on,
    rules,
    until,
    with_backoff,
    without_using_retries,
)

lengthen()

# Airflow fails a task that it schedules again before it has heard that the last run ended.
DELAY = 40
RULE = RetryRule(OSError, RetryAction.RESCHEDULE, timedelta(seconds=DELAY), max_reschedules=2)
POLICIES = {
    "decided": with_backoff(cached(always(Decision.reschedule(DELAY, max_reschedules=2)))),
    "ruled": rules(RULE),
    "fallen_back": LLMRetryPolicy("absent", fallback_rules=[RULE]),
}
WAIT = without_using_retries(retry_on(OSError, delay=DELAY))
# One wait fits into the limit and two do not, however slow the machine is.
LIMITS = {"counted": at_most(WAIT, 2), "timed": until(WAIT, 1.5 * DELAY)}

with DAG("rescheduling", schedule="@once", start_date=datetime(2025, 1, 1)):
    for name, policy in POLICIES.items():

        @task(task_id=name, retries=0, retry_policy=policy)
        def late(task_reschedule_count):
            if task_reschedule_count < 2:
                raise OSError("not there yet")

        late()

    @task(retries=1, retry_delay=timedelta(seconds=1), retry_policy=POLICIES["decided"])
    def past_the_bound(ti):
        if ti.try_number == 1:
            raise OSError("not there yet")

    past_the_bound()

    @task(retries=1, retry_delay=timedelta(seconds=100), retry_policy=default_ladder(), priority_weight=10)
    def refused(recovers_at, ti, task_reschedule_count):
        if (ti.try_number, task_reschedule_count) < tuple(recovers_at):
            raise ConnectionRefusedError(111, "Connection refused")

    refused.override(task_id="blip")([1, 1])
    refused.override(task_id="outage")([2, 0])

    for name, policy in LIMITS.items():

        @task(task_id=name, retries=3, retry_policy=policy)
        def never_there():
            raise OSError("not there yet")

        never_there()
