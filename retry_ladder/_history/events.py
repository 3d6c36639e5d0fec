"""How a try ended, from the events of its log."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from ..combinators import TaskFailure
from ..combinators._edges import clock
from ..combinators._reading.bounds import bounded
from ..combinators._reading.error import Error, Link, walk
from ..combinators._reading.evidence import evidence
from .records import State

Event: TypeAlias = Mapping[str, Any]

# Only lines that hold one of these are parsed.
MARKS = (
    b"::group::P",
    b"Task failed with exception",
    b"Task exited",
    b'"signal"',
    b"Pausing task",
    b"Rescheduling task",
    b"Skipping task",
    b"Done. Returned value",
    b"SubprocessHook",
)


class Ending(NamedTuple):
    state: State
    failure: TaskFailure | None = None
    runs_python: bool = False  # it failed inside PythonOperator.execute
    returned: bool = False  # and this is what that logs when it does not


def ending(events: Iterable[Event]) -> Ending:
    """A log has no mark of success. Deferrals and reschedules append to it, so the last stretch counts."""
    state: State = "unfinished"
    output, returned = "", False
    for event in events:
        text, logger = str(event.get("event")), event.get("logger")
        if logger != "task":
            returned = returned or text.startswith("Done. Returned value")
            if str(logger).endswith("SubprocessHook") and not text.startswith("Command exited with"):
                output = "" if text == "Output:" else text
        elif text == "Task failed with exception":
            return _failed(event.get("error_detail") or [], output)
        elif text == "Task exited":
            code = event.get("exit_code")
            return _failed([{"exc_type": "SystemExit", "exc_value": "" if code is None else str(code)}], "")
        elif "signal" in event and event.get("level") == "critical":
            return Ending("failed")
        elif text == "::group::Post Execute":
            state = "success"
        elif text.startswith(("::group::Pre Execute", "Pausing task", "Rescheduling task")):
            state = "unfinished"
        elif text.startswith("Skipping task"):
            state = "skipped"
    return Ending(state, returned=returned)


def _failed(chain: list[Any], output: str) -> Ending:
    if not chain:
        return Ending("failed")
    raised, *causes = _errors(chain)
    if output and raised.exit_code is not None:
        facts = evidence(raised.exception_type, f"{raised.message}\n{bounded(output)}", clock.now())
        raised = replace(raised, **facts, _output=bounded(output))
    frames = chain[0].get("frames") or ()
    runs_python = any(
        f.get("name") == "execute" and f.get("filename", "").endswith("operators/python.py") for f in frames
    )
    text = "\n".join(f"{error.exception_type}: {error.message}" for error in (*causes[:20][::-1], raised))
    return Ending(
        "failed", TaskFailure(**vars(raised), causes=tuple(causes), _traceback=text.strip), runs_python
    )


def _errors(chain: list[Any]) -> Iterator[Error]:
    """A chain is listed outermost first, and a group holds a chain for each member."""

    def links(node: tuple[list[Any], int]) -> Iterator[tuple[Link, tuple[list[Any], int]]]:
        entries, position = node
        yield from (("member", (member, 0)) for member in entries[position].get("exceptions") or () if member)
        if position + 1 < len(entries):
            yield "cause" if entries[position + 1].get("is_cause") else "context", (entries, position + 1)

    now = clock.now()
    for (entries, position), place in walk((chain, 0), links):
        name, message = (
            str(entries[position]["exc_type"]),
            bounded(str(entries[position].get("exc_value", ""))),
        )
        yield Error(exception_type=name, message=message, **evidence(name, message, now), _place=place)
