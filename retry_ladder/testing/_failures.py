"""Generated failures."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

from hypothesis import strategies as st

from .._airflow import register_secret
from .._stand_ins import START, task_context
from .._support import positive_int
from .._task_failure import TaskFailure
from ._histories import with_histories

T = TypeVar("T")
Errors = st.SearchStrategy[BaseException]
Maker = Callable[[], BaseException]
Context = Mapping[str, Any] | None

PLANTED_SECRET = "Xq7vK2-pZ9wR4-mB6tJ8"
"""What `failures()` hides in some messages. It is registered with Airflow, as a connection's password is."""

ODD_TEXTS = ("", " ", "first\nsecond", "ошибка 错误 🔥", "{0} %s <b>\\", "\x00", "\ud800", "x" * 10_000)


def failures(
    category: str | Iterable[str] | None = None,
    *,
    exception_type: type[BaseException] | Iterable[type[BaseException]] | None = None,
    try_number: int | Iterable[int] | None = None,
    max_tries: int | None = None,
    context: Mapping[str, Any] | None = None,
    earlier_runs: bool = False,
) -> st.SearchStrategy[TaskFailure]:
    """Failed tries, each with a live exception and a task's context, to which `context` is added.

    `category` is one of the default seven or "unclear". `exception_type` is that of the outermost error.
    With `earlier_runs`, their tasks have histories.
    """
    tries = _several(try_number, int, "try_number")
    for number in tries:
        positive_int(number, "try_number")
    if max_tries is not None and not (isinstance(max_tries, int) and max(tries, default=1) <= max_tries + 1):
        raise ValueError("max_tries must be the task's retries, and try_number at most one more")
    errors = exceptions(_several(category, str, "category"), _several(exception_type, type, "exception_type"))
    # Try numbers go on after a clear, so they get higher than any task's retries.
    any_try = st.integers(1, 4) | st.integers(1, 30) if max_tries is None else st.integers(1, max_tries + 1)

    @st.composite
    def failed_tries(draw: st.DrawFn) -> TaskFailure:
        error = draw(errors)
        number = draw(st.sampled_from(tries) if tries else any_try)
        last = number - 1 + draw(st.sampled_from([3, 0, 1])) if max_tries is None else max_tries
        failure = snapshot(error, number, last, draw(st.sampled_from([-1, 0, 7])), context)
        return replace(failure, failed_at=START + timedelta(minutes=draw(st.integers(0, 366 * 24 * 60))))

    return with_histories(failed_tries()) if earlier_runs else failed_tries()


def snapshot(
    error: BaseException, try_number: int, max_tries: int, map_index: int, context: Context
) -> TaskFailure:
    register_secret(PLANTED_SECRET)  # each time, as a test suite may reset Airflow's masker
    full = {**task_context(try_number, max_tries, map_index), **(context or {})}
    return replace(TaskFailure.of(error, try_number, max_tries, full), failed_at=START)


def exceptions(categories: list[str], types: list[type[BaseException]]) -> Errors:
    from ._samples import SAMPLES  # imports Airflow

    if unknown := [name for name in categories if name not in SAMPLES]:
        raise ValueError(f"there is no category {unknown[0]!r}; choose from {', '.join(SAMPLES)}")
    makers = [make for name in categories or SAMPLES for make in SAMPLES[name]]
    if types:
        makers = [make for cls in types for make in _of_type(cls, makers)]
    plain = st.sampled_from(makers).map(lambda make: make())
    single = st.one_of(plain, st.builds(planted, plain, st.just(PLANTED_SECRET)))
    if not categories:
        odd = st.sampled_from(ODD_TEXTS) | st.text(max_size=30)
        single |= st.builds(instance, st.sampled_from(types or [RuntimeError, ValueError, OSError]), odd)
    if types and not categories:
        single |= st.builds(chained, single, exceptions([], []), st.booleans())
    if types:
        return single
    # A wrapper or a group that says nothing keeps the category.
    outer = st.builds(RuntimeError, st.just("the load failed")) if categories else single
    inner = single | st.builds(chained, outer, single, st.just(True) if categories else st.booleans())
    groups = st.builds(BaseExceptionGroup, st.just("several"), st.lists(inner, min_size=1, max_size=3))
    return st.one_of(inner, groups)


def _of_type(cls: type[BaseException], makers: list[Maker]) -> list[Maker]:
    if not issubclass(cls, BaseException):
        raise TypeError(f"exception_type must be an exception class, not {cls.__name__}")
    real = [make for make in makers if isinstance(make(), cls)]
    real.sort(key=lambda make: type(make()) is not cls)
    return real or [partial(instance, cls, str(make())) for make in makers]


def instance(cls: type[BaseException], message: str) -> BaseException:
    """An exception of any class, whatever its constructor asks for."""
    if issubclass(cls, BaseExceptionGroup):
        return cls(message, [RuntimeError(message)])
    try:
        return cls(message)
    except Exception:
        return TaskFailure(exception_type=cls.__name__, message=message, _live_class=cls)._as_exception()


def planted(error: BaseException, secret: str) -> BaseException:
    """The error with the secret in its message, if its class prints one of the usual places."""
    clause = f" (with {secret})"
    if isinstance(error, OSError) and error.strerror:
        error.strerror += clause
    else:
        error.args = (str(error.args[0] if error.args else "") + clause, *error.args[1:])
    return error


def chained(error: BaseException, behind: BaseException, as_cause: bool) -> BaseException:
    setattr(error, "__cause__" if as_cause else "__context__", behind)
    return error


def _several(value: Any, kind: type[T], name: str) -> list[T]:
    if value is None:
        return []
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, kind) else [value]
    if all(isinstance(value, kind) for value in values):
        return values
    raise TypeError(f"{name} must be one {kind.__name__} or several, not {value!r}")
