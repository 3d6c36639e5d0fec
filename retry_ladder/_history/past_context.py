"""A past failure as a policy would have been given it, as far as the history tells."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from .._stand_ins import TaskState
from .._task_failure import TaskFailure
from .attempts import TaskFacts
from .records import Instance, PastFailure
from .unknown import PartlyKnown, Unknown

_NEVER_KNOWN = (
    "params",
    "data_interval_start",
    "data_interval_end",
    "ts",
    "ds_nodash",
    "var",
    "conn",
    "macros",
)
_OF_THE_TASK = ("owner", "pool", "queue", "retries", "retry_exponential_backoff")
_LONGEST = timedelta(days=36_500).total_seconds()


def as_it_was(
    past: PastFailure, instance: Instance, max_tries: int, state: TaskState, missed: set[str]
) -> TaskFailure:
    """`missed` gets the name of each unknown fact that a policy then uses."""
    assert past.failure is not None
    facts = {**past.facts, "operator": past.operator}
    known: dict[str, Any] = {
        **{name: getattr(instance, name) for name in ("dag_id", "task_id", "run_id", "map_index")},
        "try_number": past.try_number,
        "max_tries": facts.get("max_tries", max_tries),
        "operator": past.operator or Unknown("operator", missed),
        "max_retry_delay": _delays(facts).get("max_retry_delay") or None,
        "failed_at": past.failed_at or past.failure.failed_at,
        "context": {**_context(instance, past.try_number, facts, missed), "task_state_store": state},
    }
    return replace(past.failure, **known)


def _context(instance: Instance, try_number: int, facts: TaskFacts, missed: set[str]) -> dict[str, Any]:
    def known(**values: object) -> dict[str, Any]:
        return {name: value for name, value in values.items() if value is not None}

    dag_id, run_id, task_id, *_ = instance
    tags, date = facts.get("tags"), facts.get("logical_date")
    dag = PartlyKnown(
        "dag", missed, **known(dag_id=dag_id, tags=None if tags is None else set(map(str, tags)))
    )
    settings = known(**{name: facts.get(name) for name in _OF_THE_TASK}, task_type=facts["operator"])
    task = PartlyKnown(
        "task", missed, **known(dag_id=dag_id, task_id=task_id), **settings, **_delays(facts), dag=dag
    )
    numbers = known(try_number=try_number, max_tries=facts.get("max_tries"))
    ti = PartlyKnown("ti", missed, **known(**instance._asdict()), **numbers, task=task)
    run = PartlyKnown("dag_run", missed, **known(dag_id=dag_id, run_id=run_id, logical_date=date))
    return {
        **{name: Unknown(name, missed) for name in (*_NEVER_KNOWN, "run_id", "logical_date", "ds")},
        **known(run_id=run_id, logical_date=date, ds=date and f"{date:%Y-%m-%d}"),
        **known(ti=ti, task_instance=ti, task=task, dag=dag, dag_run=run),
    }


def _delays(facts: TaskFacts) -> dict[str, timedelta | None]:
    told = {name: facts[name] for name in ("retry_delay", "max_retry_delay") if name in facts}
    return {
        name: None if s is None else timedelta(seconds=max(0, min(s, _LONGEST))) for name, s in told.items()
    }
