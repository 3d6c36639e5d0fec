"""What a layer is asked about."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Self

from ._edges import airflow, clock
from ._reading import exceptions
from ._reading.attributes import lookup
from ._reading.error import Error
from ._rehearsal import CONTEXT_KEY, Rehearsal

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
    failed_at: datetime = field(default_factory=clock.now)
    context: Mapping[str, Any] | None = field(default=None, repr=False, compare=False)

    # What the layers above have set travels here, so that no state is global.
    _deadline: clock.Deadline | None = field(default=None, repr=False, compare=False)
    _redactors: tuple[Any, ...] = field(default=(), repr=False, compare=False)
    _truncated: bool = field(default=False, repr=False, compare=False)
    _sessions: tuple[Any, ...] = field(default=(), repr=False, compare=False)  # with stores
    _metered: bool = field(default=False, repr=False, compare=False)  # a breaker or a budget counts the calls
    _rehearsal: Rehearsal | None = field(default=None, repr=False, compare=False)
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
        return cls(**vars(TaskFailure._glance(exception, try_number, max_tries, context)._whole()))

    @classmethod
    def _glance(
        cls, exception: BaseException, try_number: int, max_tries: int, context: Mapping[str, Any] | None
    ) -> Self:
        if not isinstance(exception, BaseException):
            raise TypeError(
                f"expected an exception instance, not {type(exception).__name__}; for text, use from_text"
            )
        now = clock.now()
        errors = exceptions.read(exception, now)
        return cls._in_part(
            **vars(errors[0]),
            causes=errors[1:],
            try_number=try_number,
            max_tries=max_tries,
            failed_at=now,
            _traceback=partial(exceptions.formatted, exception, errors),
            **({} if context is None else _from_context(context)),
        )

    @classmethod
    def from_text(cls, text: str, try_number: int = 1, max_tries: int = 3) -> Self:
        """Read a `Type: message` line or a pasted traceback. Other text is a plain Exception's message."""
        if not isinstance(text, str):
            raise TypeError(f"expected text, not {type(text).__name__}; for an exception, use TaskFailure.of")
        from ._reading import logs, tracebacks  # no task needs them

        now = clock.now()
        text = logs.around_the_failure(text)
        raised, *causes = tracebacks.read(text, now)
        return cls(
            **vars(raised),
            causes=tuple(causes),
            try_number=try_number,
            max_tries=max_tries,
            failed_at=now,
            _traceback=text.strip,
        )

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

    def _whole(self) -> Self:
        """With all its evidence read, as it must be for a user's function, which may copy or keep it."""
        for error in self._errors:
            error._fill_in()
        return self

    def _rewrite(self, message: Callable[[str], str], traceback: Callable[[str], str]) -> Self:
        """The same failure with each of its texts passed through a function."""

        def texts(error: Error) -> dict[str, Any]:
            return {"message": message(error.message), "_output": error._output and message(error._output)}

        return replace(
            self,
            **texts(self),
            causes=tuple(replace(cause, **texts(cause)) for cause in self.causes),
            _traceback=lambda: traceback(self.traceback),
        )


def _from_context(context: Mapping[str, Any]) -> dict[str, Any]:
    return {**airflow.task_facts(context), "context": context, "_rehearsal": lookup(context, CONTEXT_KEY)}
