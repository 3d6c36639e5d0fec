"""What a layer is asked about: a record, with the ways to read one and what follows from it.

`_reading` and `_knowledge` load on first use, as most tasks never fail. Neither knows this class.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from ._airflow import is_running_task, task_facts, task_state, tries_in_a_callback
from ._failure import MOST_READ, Error, root_positions, walk_errors
from ._reading.exceptions import formatted, read_exception
from ._reading.own_log import own_output
from ._redaction import Known
from ._support import Deadline, run_until, utc_now

if TYPE_CHECKING:
    from ._airflow.runs import ThisRun
    from ._failure.earlier_runs import EarlierRuns
    from ._knowledge.assessment import Assessment
    from ._knowledge.sighting import Sighting
    from ._reading.logs import Reading
    from ._stores.task_runs import Ledger, TaskRuns

DEFAULT_DELAY_CAP = timedelta(hours=24)
_ADAPTERS_TIME = timedelta(seconds=5)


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
    _runs: TaskRuns | None = field(default=None, repr=False, compare=False)
    # For a layer that the author's function asks from a thread; see call_with_scope.
    _lent_scope: list[Any] = field(default_factory=list, repr=False, compare=False)
    # From the `knowing` above.
    _adapters: tuple[Any, ...] = field(default=(), repr=False, compare=False)
    _vendor_codes: tuple[Any, ...] = field(default=(), repr=False, compare=False)

    def __post_init__(self) -> None:
        """`replace` comes here too, which is how new text gets read."""
        if all(error._printed[0] == error._text for error in self._errors):
            return
        with suppress(OSError):  # no file handle is left to import with, and rules must still work
            from ._reading.rereading import read_anew

            for name, value in read_anew(self, self.causes, self.output, self.failed_at).items():
                object.__setattr__(self, name, value)

    @classmethod
    def of(
        cls,
        exception: BaseException,
        try_number: int = 1,
        max_tries: int = 3,
        context: Mapping[str, Any] | None = None,
    ) -> Self:
        """Snapshot a live exception. With the context of a running task, its output is read too.

        In a callback, which is told neither, `try_number` and `max_tries` default to the context's.
        """
        if not isinstance(exception, BaseException):
            raise TypeError(
                f"expected an exception instance, not {type(exception).__name__}; for text, use from_text"
            )
        if (try_number, max_tries) == (1, 3):
            try_number, max_tries = tries_in_a_callback(context) or (try_number, max_tries)
        now = utc_now()
        errors = tuple(Error(**found) for found in read_exception(exception, now))
        facts: dict[str, Any] = task_facts(context) | own_output(context)
        failure = cls._of_errors(
            errors,
            try_number=try_number,
            max_tries=max_tries,
            failed_at=now,
            context=context,
            _traceback=lambda: formatted(exception, errors),
            **facts,
        )
        if context is not None and is_running_task(context) and task_state(context) is not None:
            with suppress(Exception):  # as when no file handle is left to import with
                from ._airflow.runs import VariableLedger, this_run

                return failure._in_run(
                    this_run(context, try_number, max_tries), VariableLedger(context["ti"])
                )
        return failure

    @classmethod
    def from_text(cls, text: str, try_number: int = 1, max_tries: int = 3) -> Self:
        """Read a `Type: message` line, a traceback or a task's log. Other text is an Exception's message.

        A log with no failure gives an Exception with no message, which no built-in rung decides offline.
        """
        if not isinstance(text, str):
            raise TypeError(f"expected text, not {type(text).__name__}; for an exception, use TaskFailure.of")
        from ._reading.logs import read_log  # a task that succeeds does not need it

        return cls._of_reading(read_log(text), try_number=try_number, max_tries=max_tries)

    @classmethod
    def _of_events(cls, events: Iterable[Mapping[str, Any]]) -> Self | None:
        """From the events of an Airflow 3 log, if they hold a failure."""
        from ._reading.logs import read_events

        return cls._of_reading(reading) if (reading := read_events(events)).raised else None

    @classmethod
    def _of_reading(cls, reading: Reading, **facts: Any) -> Self:
        if reading.raised is None:
            return cls(exception_type="Exception", message="", **facts)
        placed = walk_errors(reading.raised, lambda parsed: parsed.links)
        errors = tuple(Error(**parsed.as_fields(place)) for parsed, place in placed)
        facts |= {"output": reading.output, "operator": reading.operator}
        stacks = reading.traceback, reading.error_detail
        return cls._of_errors(errors, stacks, _traceback=partial(str, reading.traceback), **facts)

    @classmethod
    def _of_errors(
        cls, errors: tuple[Error, ...], logged_stacks: tuple[str, object] = ("", None), **facts: Any
    ) -> Self:
        with suppress(Exception):  # as when no file handle is left to import with
            from ._reading.next_try import how_it_recovers

            operators = facts.get("_operator_bases") or (facts.get("operator") or "",)
            facts["_recovers_by_retry"] = how_it_recovers(
                errors, facts.get("output", ""), operators, *logged_stacks
            )
        return cls(**errors[0]._fields(), causes=errors[1:], **facts)

    def _in_run(self, run: ThisRun | None, ledger: Ledger) -> Self:
        """With the way to the task's earlier runs. They are compared with this error, not with a copy's."""
        from ._stores.task_runs import TaskRuns

        return replace(self, _runs=run and TaskRuns(ledger, run, lambda: self._sighting, self.failed_at))

    @property
    def traceback(self) -> str:
        return self._traceback()

    @property
    def root_causes(self) -> tuple[Error, ...]:
        """The errors that the offline rungs judge, those in the job's output too. Handled ones come last.

        >>> bash = TaskFailure.from_text("AirflowException: Bash command failed. It returned exit code 1.")
        >>> [cause.exception_type for cause in replace(bash, output="KeyError: 'id'").root_causes]
        ['KeyError']
        """
        from ._failure.job_errors import WrapperError

        roots = (self._diagnosis[position] for position in root_positions(self._diagnosis))
        causes = (root.original if isinstance(root, WrapperError) else root for root in roots)
        return tuple(sorted(causes, key=lambda cause: cause.was_handled))

    @property
    def earlier_runs(self) -> EarlierRuns:
        """How the task's earlier runs ended. Airflow is asked the first time that any layer looks."""
        from ._failure.earlier_runs import EarlierRuns

        return self._runs.earlier() if self._runs else EarlierRuns()

    @property
    def _errors(self) -> tuple[Error, ...]:
        return (self, *self.causes)

    @cached_property
    def _diagnosis(self) -> tuple[Error, ...]:
        """Its errors, with each operator's replaced by what that stands for."""
        from ._knowledge.nearby_trouble import without_idle_trouble
        from ._reading.diagnosis import diagnose

        read = partial(diagnose, (Error(**self._fields()), *self.causes), self.output, self.failed_at)
        # A team's adapter may call its platform, and hang.
        adapters = self._all_adapters
        taught, _ = (
            run_until(Deadline(_ADAPTERS_TIME), partial(read, adapters)) if adapters else (None, False)
        )
        return without_idle_trouble(taught or read())

    @property
    def _all_adapters(self) -> tuple[Any, ...]:
        from ._installed import installed

        return self._adapters + installed().adapters

    @property
    def _all_vendor_codes(self) -> tuple[Any, ...]:
        from ._installed import installed

        return self._vendor_codes + installed().vendor_codes

    @cached_property
    def _assessment(self) -> Assessment:
        from ._knowledge.assessment import assess

        return assess(self._diagnosis, self._all_vendor_codes)

    @cached_property
    def _fingerprint(self) -> str:
        """A digest that look-alike failures share."""
        from ._knowledge.look_alikes import fingerprint

        taught = self._assessment.taught_codes if self._all_vendor_codes else []
        return fingerprint(self._diagnosis, self._any_output, taught)

    @cached_property
    def _sighting(self) -> Sighting:
        from ._knowledge.sighting import sighting

        return sighting(self._assessment, self._fingerprint, self._any_output)

    @property
    def _text(self) -> str:
        return text_of(self.message, self.output)

    @property
    def _any_output(self) -> str:
        return self.output or self._output

    @property
    def _own_names(self) -> Known:
        """What the task's code is called, which its data did not put there."""
        given = self.dag_id, self.task_id, self.operator
        names = (name for name in given if isinstance(name, str))  # a replay has a stand-in for what it lacks
        errors = [error for error in self._errors[:MOST_READ] if error.exception_type.isidentifier()]
        classes = {error.exception_type for error in errors}
        in_full = {f"{error.module}.{error.exception_type}" for error in errors if error._live_class}
        known = Known(frozenset(names), frozenset(classes | in_full))
        with suppress(OSError):  # no file handle is left
            known = known.with_names(codes.name for codes in self._all_vendor_codes)
        return known

    @property
    def _delay_cap(self) -> timedelta:
        """The longest wait that an outside party, a model or a server, may ask for."""
        return DEFAULT_DELAY_CAP if self.max_retry_delay is None else self.max_retry_delay

    def __getstate__(self) -> dict[str, Any]:
        held = {slot.name: getattr(self, slot.name) for slot in fields(self)}
        return held | {"_traceback": partial(str, self.traceback), "_lent_scope": [], "_runs": None}
