"""What a layer is asked about."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Self

from .._airflow import task_facts
from .._support import Call, utc_now
from .error import Error, Place
from .evidence import Evidence
from .exceptions import formatted, read_exception

DEFAULT_DELAY_CAP = timedelta(hours=24)


@dataclass(frozen=True, kw_only=True)
class TaskFailure(Error):
    """A snapshot of one failed try. Build one with `of` or `from_text`.

    >>> failure = TaskFailure.from_text("KeyError: 'user_id'")
    >>> failure.exception_type, failure.message
    ('KeyError', "'user_id'")
    """

    causes: tuple[Error, ...] = ()
    try_number: int = 1
    max_tries: int = 3
    dag_id: str | None = None
    task_id: str | None = None
    run_id: str | None = None
    map_index: int = -1
    max_retry_delay: timedelta | None = None
    failed_at: datetime = field(default_factory=utc_now)
    context: Mapping[str, Any] | None = field(default=None, repr=False, compare=False)

    # Deferred: formatting reads source files, and few layers look.
    _traceback: Callable[[], str] = field(default=str, repr=False, compare=False)

    @classmethod
    def of(
        cls,
        exception: BaseException,
        try_number: int = 1,
        max_tries: int = 3,
        context: Mapping[str, Any] | None = None,
    ) -> Self:
        """Snapshot a live exception."""
        if not isinstance(exception, BaseException):
            raise TypeError(
                f"expected an exception instance, not {type(exception).__name__}; for text, use from_text"
            )
        now = utc_now()
        failure: Self = cls._of_errors(
            read_exception(exception, now),
            try_number=try_number,
            max_tries=max_tries,
            failed_at=now,
            context=context,
            _traceback=lambda: formatted(exception, failure._errors),
            **task_facts(context),
        )
        return failure

    @classmethod
    def from_text(cls, text: str, try_number: int = 1, max_tries: int = 3) -> Self:
        """Read a `Type: message` line or a pasted traceback. Other text is a plain Exception's message."""
        if not isinstance(text, str):
            raise TypeError(f"expected text, not {type(text).__name__}; for an exception, use TaskFailure.of")
        from .logs import around_the_failure  # no task needs these
        from .tracebacks import read_text

        errors = read_text(text := around_the_failure(text))
        return cls._of_errors(errors, try_number=try_number, max_tries=max_tries, _traceback=text.strip)

    @classmethod
    def _of_errors(cls, errors: Iterable[dict[str, Any]], **facts: Any) -> Self:
        raised, *causes = errors
        return cls(**raised, causes=tuple(Error(**cause) for cause in causes), **facts)

    @property
    def traceback(self) -> str:
        return self._traceback()

    @property
    def _errors(self) -> tuple[Error, ...]:
        return (self, *self.causes)

    @property
    def _delay_cap(self) -> timedelta:
        """The longest wait that an outside party, a model or a server, may ask for."""
        return DEFAULT_DELAY_CAP if self.max_retry_delay is None else self.max_retry_delay

    def __reduce__(self) -> tuple[Any, ...]:
        """As the public class and plain values, so that no private path is stored."""

        def plain(error: Error) -> dict[str, Any]:
            held = {one.name: getattr(error, one.name) for one in fields(error)}
            return held | {"_place": tuple(error._place), "_printed": tuple(error._printed[1])}

        raised, *causes = map(plain, self._errors)
        state = raised | {"causes": causes, "_traceback": partial(str, self.traceback)}
        blank = Call(TaskFailure, exception_type="", message="").pickled()
        return (*blank, state) if type(self) is TaskFailure else (object.__new__, (type(self),), state)

    def __setstate__(self, state: dict[str, Any]) -> None:
        def typed(plain: dict[str, Any]) -> dict[str, Any]:
            printed = plain["message"], Evidence(*plain["_printed"])
            return plain | {"_place": Place(*plain["_place"]), "_printed": printed}

        if isinstance(state["causes"], list):  # else an earlier release wrote the fields as they are
            state = typed(state) | {"causes": tuple(Error(**typed(cause)) for cause in state["causes"])}
        vars(self).update(state)
