"""A logged `error_detail` as a failure. A chain is outermost first, and a group's members are chains."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from ..combinators import TaskFailure
from ..combinators._edges import clock
from ..combinators._reading.bounds import bounded
from ..combinators._reading.error import Error, Link, walk
from ..combinators._reading.evidence import evidence

_Node: TypeAlias = tuple[list[Any], int]  # a chain, and a position in it


def failure_of(chain: list[Any], output: str) -> TaskFailure:
    """`output` is the last line that a subprocess of the task printed."""
    raised, *causes = _errors(chain)
    if output and raised.exit_code is not None:
        facts = evidence(raised.exception_type, f"{raised.message}\n{bounded(output)}", clock.now())
        raised = replace(raised, **facts, _output=bounded(output))
    text = "\n".join(f"{error.exception_type}: {error.message}" for error in (*causes[:20][::-1], raised))
    return TaskFailure(**vars(raised), causes=tuple(causes), _traceback=text.strip)


def ran_python(chain: list[Any]) -> bool:
    return any(
        frame.get("name") == "execute" and frame.get("filename", "").endswith("operators/python.py")
        for frame in chain[0].get("frames") or ()
    )


def _errors(chain: list[Any]) -> Iterator[Error]:
    now = clock.now()
    for (entries, position), place in walk((chain, 0), _links):
        entry = entries[position]
        name, message = str(entry["exc_type"]), bounded(str(entry.get("exc_value", "")))
        yield Error(exception_type=name, message=message, **evidence(name, message, now), _place=place)


def _links(node: _Node) -> Iterator[tuple[Link, _Node]]:
    entries, position = node
    yield from (("member", (member, 0)) for member in entries[position].get("exceptions") or () if member)
    if position + 1 < len(entries):
        yield "cause" if entries[position + 1].get("is_cause") else "context", (entries, position + 1)
