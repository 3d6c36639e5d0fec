"""An exception as Airflow 3 logs it: a chain, outermost first, in which a group's members are chains."""

import re
from collections.abc import Mapping
from typing import Any

from ..._failure import MOST_ERRORS, Link
from ..._redaction import bounded
from ..parsed_error import SEPARATORS, ParsedError

_DEEPEST_GROUP = 20
_VIEWS_FRAME = re.compile(r"\s*File .*, line \d+ in \S+\s*$")
_VIEWS_ERROR = re.compile(r",?([^\W\d][\w.]*): ?(.*)")


def from_detail(chain: object, depth: int = 0) -> ParsedError | None:
    """None for anything that is not an `error_detail`."""
    entries = chain[:MOST_ERRORS] if isinstance(chain, list) and depth < _DEEPEST_GROUP else []
    inner: tuple[tuple[Link, ParsedError], ...] = ()
    for entry in reversed(entries):
        if not (isinstance(entry, Mapping) and "exc_type" in entry):
            return None
        held = entry.get("exceptions")
        members = (
            filter(None, (from_detail(one, depth + 1) for one in held)) if isinstance(held, list) else ()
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
        if _VIEWS_FRAME.match(line):
            is_between = has_frames = True
        elif is_between and (raised := _VIEWS_ERROR.fullmatch(line.strip())):
            chain.append({"exc_type": raised[1], "exc_value": raised[2]})
            is_between = False
        elif chain and not is_between:
            chain[-1]["exc_value"] += f"\n{line}"
    return (
        from_detail([one | {"exc_value": one["exc_value"].strip()} for one in chain]) if has_frames else None
    )


def as_traceback(chain: object) -> str:
    """As Python would print it, without the frames."""
    sentences: dict[str, str] = {link: sentence for sentence, link in SEPARATORS.items()}
    printed: list[str] = []
    error = from_detail(chain)
    while error and len(printed) < 60:
        members = (f"  | {one.line}" for link, one in error.links if link == "member")
        printed.append(
            "\n".join(["Traceback (most recent call last):", f"{error.name}: {error.text}", *members])
        )
        link, error = next(((link, one) for link, one in error.links if link != "member"), ("raised", None))
        printed += [sentences[link]] if error else []
    return bounded("\n\n".join(reversed(printed)))
