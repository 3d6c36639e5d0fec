"""Adapters, one family a file: each knows the exceptions that only say that a job elsewhere failed.

An adapter is `unwrap(raised) -> Job | None`. It sees every error, so it rules most out before any regex.
"""

from importlib import import_module

from .job import Job, Raised

_FAMILIES = """shell dbt spark trigger"""
_ADAPTERS = [import_module(f".{name}", __name__).unwrap for name in _FAMILIES.split()]


def job_of(raised: Raised) -> Job | None:
    return next((job for unwrap in _ADAPTERS if (job := unwrap(raised)) is not None), None)
