"""Counting through Airflow's stats. Plain StatsD drops tags, so the names hold the same facts."""

import re
from contextlib import suppress
from datetime import timedelta
from importlib import import_module


def count_decision(action: str, rung: str | None, category: str | None, in_shadow: bool) -> None:
    prefix, rung, category = "retry_ladder" + ".shadow" * in_shadow, rung or "none", category or "none"
    if not re.fullmatch(r"[a-z_]{1,30}", category):
        category = "other"  # an LLM's is free text, and each new value would be a new series
    _send("incr", f"{prefix}.decisions.{action}", tags={"action": action, "rung": rung, "category": category})
    if action != "default":
        _send("incr", f"{prefix}.rungs.{rung}.{action}", tags={})
        _send("incr", f"{prefix}.categories.{category}", tags={})


def count_model_error(rung: str, outcome: str) -> None:
    _send("incr", "retry_ladder.model_errors", tags={"rung": rung, "outcome": outcome.replace(" ", "_")})


def record_latency(latency: timedelta) -> None:
    _send("timing", "retry_ladder.latency", latency)


def _send(method: str, *args: object, **options: object) -> None:
    with suppress(Exception):  # a metric is not worth a decision
        getattr(import_module("airflow.sdk.observability.stats"), method)(*args, **options)
