"""Test the ladder that a DAG uses, with no Airflow server, connection or network."""

from importlib.util import find_spec

if find_spec("hypothesis") is None:
    raise ImportError("retry_ladder.testing needs hypothesis; install the extra retry-ladder[testing]")

from ._assertions import assert_abstains, assert_fails, assert_retries
from ._behaviours import answers, errs, hangs, model_behaviours
from ._failures import PLANTED_SECRET, failures
from ._ladders import decisions, ladders
from ._laws import check_laws
from ._models import with_models
from ._policy import check_policy
from ._simulation import simulate

__all__ = [
    "PLANTED_SECRET",
    "answers",
    "assert_abstains",
    "assert_fails",
    "assert_retries",
    "check_laws",
    "check_policy",
    "decisions",
    "errs",
    "failures",
    "hangs",
    "ladders",
    "model_behaviours",
    "simulate",
    "with_models",
]
