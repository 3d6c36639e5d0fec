"""Runs as it is, and again with only the import of the policies changed."""

from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from airflow.providers.common.ai.policies.retry import (
    DEFAULT_CATEGORIES,
    ClassifierRetryPolicy,
    LLMRetryPolicy,
)
from airflow.sdk import DAG, RetryAction, RetryRule, TaskGroup, task

categories = {
    **DEFAULT_CATEGORIES,
    "network": replace(DEFAULT_CATEGORIES["network"], delay=timedelta(seconds=2)),
}
policies = {
    "llm": LLMRetryPolicy(llm_conn_id="llm"),
    "classifier": ClassifierRetryPolicy("decider", categories=categories, min_confidence=0.6),
    "escalated": ClassifierRetryPolicy("decider", min_confidence=0.95, fallback_policy=LLMRetryPolicy("llm")),
    "rules": LLMRetryPolicy("mistyped", fallback_rules=[RetryRule(OSError, RetryAction.FAIL)]),
}

with DAG(Path(__file__).stem, schedule="@once", start_date=datetime(2025, 1, 1)):
    for name, policy in policies.items():
        with TaskGroup(name, default_args={"retries": 2, "retry_policy": policy}):

            @task
            def load(ti):
                if ti.try_number == 1:
                    raise ConnectionResetError("reset by the other side")

            load()
