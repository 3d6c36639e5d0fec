"""Adapters, one family a file: each knows the exceptions that only say that a job elsewhere failed.

An adapter is `unwrap(raised) -> Job | None`. It sees every error, so it rules most out before any regex.
No two take the same error.
"""

from functools import lru_cache
from importlib import import_module
from pkgutil import iter_modules

from ..._failure import Error
from .job import Job, Raised

_MODULES = [import_module(f".{module.name}", __name__) for module in iter_modules(__path__)]
_ADAPTERS = [module.unwrap for module in _MODULES if hasattr(module, "unwrap")]


@lru_cache(8)  # one error is asked about as it is read, and again in each copy
def job_of(raised: Raised) -> Job | None:
    return next((job for unwrap in _ADAPTERS if (job := unwrap(raised)) is not None), None)


def job_behind(error: Error) -> Job | None:
    """What it stands for, if it is an operator's wrapper."""
    return job_of(Raised(error.exception_type, error.message, error._body))
