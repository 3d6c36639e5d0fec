"""`[retry_ladder] every_task`: one ladder for all the tasks that have no policy."""

import inspect
from functools import cache
from typing import Any

from ._loading import NoSuchPolicy, named_policy
from ._redaction import redact_line
from ._support import log
from .combinators import Layer, spot_check, switchable
from .combinators._governed import Governed
from .combinators._switchable import Switch


def give_ladder(task: Any, target: str, share: str) -> None:
    if _takes_a_ladder(task) and (ladder := ladder_for_every_task(target, share)):
        task.retry_policy = ladder


@cache  # so a bad value is named once in a parse
def ladder_for_every_task(target: str, share: str) -> Layer | None:
    try:
        ladder = named_policy(target)
    except NoSuchPolicy as problem:
        log.error(
            "[retry_ladder] every_task is ignored, so no task gets a ladder: %s", redact_line(str(problem))
        )
        return None
    if isinstance(ladder, Switch) and not isinstance(ladder, Governed):  # it keeps its own Variable
        return switchable(_spot_checked(ladder.layer, share), ladder.variable)
    return switchable(_spot_checked(ladder, share))


def _spot_checked(ladder: Layer, share: str) -> Layer:
    try:
        return spot_check(ladder, float(share)) if share else spot_check(ladder)
    except ValueError:
        log.error(
            "[retry_ladder] spot_check is ignored, as %r is not a number from 0 to 1", redact_line(share)
        )
        return spot_check(ladder)


def _takes_a_ladder(task: Any) -> bool:
    operator: type = getattr(task, "operator_class", type(task))  # a mapped task only names it
    is_stub = getattr(operator, "is_stub", False) or task.operator_name == "@task.stub"
    return task.retry_policy is None and not is_stub and not _has_its_own_use_for_the_name(operator)


@cache
def _has_its_own_use_for_the_name(operator: type) -> bool:
    """It may mean something else there, such as a subscription's setting, and be sent to a service."""
    subclasses = (cls for cls in operator.__mro__ if not cls.__module__.startswith("airflow.sdk."))
    initialisers = (vars(cls)["__init__"] for cls in subclasses if "__init__" in vars(cls))
    return any("retry_policy" in inspect.signature(each).parameters for each in initialisers)
