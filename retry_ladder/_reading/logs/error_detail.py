"""An exception as Airflow 3 logs it: a chain, outermost first, in which a group's members are chains."""

import re
from collections.abc import Mapping
from typing import Any

from ..._failure import MOST_ERRORS
from ..._redaction import bounded
from ..parsed_error import Linked, ParsedError
from ..tracebacks import HEADER, PYTHON_FRAME, RAISED, SEPARATORS

_DEEPEST_GROUP = 20


def from_detail(chain: object, depth: int = 0) -> ParsedError | None:
    """None for anything that is not an `error_detail`."""
    entries = chain[:MOST_ERRORS] if isinstance(chain, list) and depth < _DEEPEST_GROUP else []
    inner: Linked = ()
    for entry in reversed(entries):
        if not (isinstance(entry, Mapping) and "exc_type" in entry):
            return None
        held = entry.get("exceptions")
        members = (
            filter(None, (from_detail(member, depth + 1) for member in held))
            if isinstance(held, list)
            else ()
        )
        links = (*(("member", member) for member in members), *inner)
        own = ParsedError(bounded(str(entry.get("exc_value", ""))), name=str(entry["exc_type"]), links=links)
        inner = (("cause" if entry.get("is_cause") else "context", own),)
    return inner[0][1] if inner else None


def from_view(text: str) -> ParsedError | None:
    """The log view prints frames below each message, and does not tell a cause from a handled error."""
    chain: list[dict[str, Any]] = []
    is_between, has_frames = True, False
    for line in text.split("\n"):
        frame = re.fullmatch(PYTHON_FRAME, line.rstrip())
        if frame and frame["function"] and not frame["comma"]:
            is_between = has_frames = True
        elif is_between and (raised := re.match(RAISED, line.strip().removeprefix(","))) and ":" in line:
            chain.append(
                {"exc_type": raised["module"] + raised["name"], "exc_value": raised["message"] or ""}
            )
            is_between = False
        elif chain and not is_between:
            chain[-1]["exc_value"] += f"\n{line}"
    stripped = [entry | {"exc_value": entry["exc_value"].strip()} for entry in chain]
    return from_detail(stripped) if has_frames else None


def as_traceback(chain: object) -> str:
    """As Python would print it, without the frames."""
    sentences: dict[str, str] = {link: sentence for sentence, link in SEPARATORS.items()}
    printed: list[str] = []
    error = from_detail(chain)
    while error and len(printed) < 60:
        members = (f"  | {member.line}" for link, member in error.links if link == "member")
        printed.append("\n".join([HEADER, f"{error.name}: {error.text}", *members]))
        link, error = next((pair for pair in error.links if pair[0] != "member"), ("raised", None))
        printed += [sentences[link]] if error else []
    return bounded("\n\n".join(reversed(printed)))
