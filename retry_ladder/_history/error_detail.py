"""A logged `error_detail` as a failure. A chain is outermost first, and a group's members are chains."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from .._failure import Link, TaskFailure, walk_errors
from .._redaction import bounded

_Node: TypeAlias = tuple[list[Any], int]  # a chain, and a position in it


def failure_of(chain: list[Any], output: str) -> TaskFailure:
    """`output` is the last line that a subprocess of the task printed."""
    errors: list[dict[str, Any]] = []
    for (entries, position), place in walk_errors((chain, 0), _links):
        name, message = entries[position]["exc_type"], entries[position].get("exc_value", "")
        errors.append({"exception_type": str(name), "message": bounded(str(message)), "_place": place})
    text = "\n".join("{exception_type}: {message}".format_map(error) for error in errors[20::-1])
    failure = TaskFailure._of_errors(errors, _traceback=text.strip)
    if output and failure.exit_code is not None:
        return TaskFailure._of_errors(errors, _traceback=text.strip, _output=bounded(output))
    return failure


def ran_python(chain: list[Any]) -> bool:
    return any(
        frame.get("name") == "execute" and frame.get("filename", "").endswith("operators/python.py")
        for frame in chain[0].get("frames") or ()
    )


def _links(node: _Node) -> Iterator[tuple[Link, _Node]]:
    entries, position = node
    yield from (("member", (member, 0)) for member in entries[position].get("exceptions") or () if member)
    if position + 1 < len(entries):
        yield "cause" if entries[position + 1].get("is_cause") else "context", (entries, position + 1)
