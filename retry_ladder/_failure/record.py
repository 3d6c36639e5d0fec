"""What a layer is asked about."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from .._airflow import task_facts
from .._support import Call, utc_now
from .diagnosis import Wrapper, diagnose
from .error import Error, Place, walk_errors
from .evidence import Evidence
from .exceptions import formatted, read_exception
from .own_output import own_output

if TYPE_CHECKING:
    from .logs import Reading

DEFAULT_DELAY_CAP = timedelta(hours=24)


def text_of(message: str, output: str) -> str:
    return f"{message}\n{output}" if output else message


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
    output: str = field(default="", repr=False)  # the end of what this try printed or logged
    operator: str | None = None  # the name of its class

    _operator_bases: tuple[str, ...] = field(default=(), repr=False, compare=False)
    _why_no_output: str = field(default="", repr=False, compare=False)
    # Why a FAIL would lose work, where the next try is how the operator recovers. It quotes no error.
    _recovers_by_retry: str = field(default="", repr=False)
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
        """Snapshot a live exception. With the context of a running task, its output is read too."""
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
            **own_output(context),
        )
        return failure._with_recovery()

    @classmethod
    def from_text(cls, text: str, try_number: int = 1, max_tries: int = 3) -> Self:
        """Read a `Type: message` line, a traceback or a task's log. Other text is an Exception's message.

        A log with no failure gives an Exception with no message, which no built-in rung decides offline.
        """
        if not isinstance(text, str):
            raise TypeError(f"expected text, not {type(text).__name__}; for an exception, use TaskFailure.of")
        from .logs import read_log  # a task that succeeds does not need it

        return cls._of_reading(read_log(text), try_number=try_number, max_tries=max_tries)

    @classmethod
    def _of_events(cls, events: Iterable[Mapping[str, Any]]) -> Self | None:
        """From the events of an Airflow 3 log, if they hold a failure."""
        from .logs import read_events

        return cls._of_reading(reading) if (reading := read_events(events)).raised else None

    @classmethod
    def _of_reading(cls, reading: Reading, **facts: Any) -> Self:
        if reading.raised is None:
            return cls(exception_type="Exception", message="", **facts)
        errors = (one.as_fields(place) for one, place in walk_errors(reading.raised, lambda one: one.links))
        facts |= {"output": reading.output, "operator": reading.operator}
        failure = cls._of_errors(errors, _traceback=partial(str, reading.traceback), **facts)
        return failure._with_recovery(reading.traceback, reading.error_detail)

    @classmethod
    def _of_errors(cls, errors: Iterable[dict[str, Any]], **facts: Any) -> Self:
        raised, *causes = errors
        return cls(**raised, causes=tuple(Error(**cause) for cause in causes), **facts)

    def _with_recovery(self, traceback: str = "", error_detail: object = None) -> Self:
        """The last step of building one. The arguments are a log's."""
        with suppress(Exception):  # as when no file handle is left to import with: rules must still work
            from .next_try import how_it_recovers

            operators = self._operator_bases or (self.operator or "",)
            clause = how_it_recovers(self._errors, self.output, operators, traceback, error_detail)
            vars(self)["_recovers_by_retry"] = clause
        return self

    @property
    def traceback(self) -> str:
        return self._traceback()

    @property
    def _errors(self) -> tuple[Error, ...]:
        return (self, *self.causes)

    @cached_property
    def _diagnosis(self) -> tuple[Error, ...]:
        """The errors that the offline rungs judge."""
        return diagnose(self._errors, self.output)

    @property
    def _text(self) -> str:
        return text_of(self.message, self.output)

    def _evidence(self, now: datetime, status: int | None) -> Evidence:
        """A wrapper shows that of the errors which it stands for."""
        own = super()._evidence(now, status)
        if not (self._job or self.output or self._output):
            return own
        vars(self).update(
            {name: value for name, value in own._asdict().items() if getattr(self, name) is None}
        )
        outermost, *behind = self._diagnosis
        causes = [one for one in behind if isinstance(outermost, Wrapper) and not one._place.only_handled]
        told = ([getattr(one, name) for one in (own, *causes)] for name in Evidence._fields)
        return Evidence(*(next((value for value in values if value is not None), None) for values in told))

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
            printed = text_of(plain["message"], plain.get("output", "")), Evidence(*plain["_printed"])
            return plain | {"_place": Place(*plain["_place"]), "_printed": printed}

        if isinstance(state["causes"], list):  # else an earlier release wrote the fields as they are
            state = typed(state) | {"causes": tuple(Error(**typed(cause)) for cause in state["causes"])}
        vars(self).update(state)
