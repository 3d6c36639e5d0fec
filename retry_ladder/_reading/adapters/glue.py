"""A Glue job that is polled. Its error is not fetched, and its output only with `verbose`."""

import re

from ..._redaction import CUT
from ..parsed_error import ParsedError
from ._remote import without_cause
from .job import Job, Raised

_BATCH = rf"(?m)(?:^Glue Job Run \S+ Logs:|\A{re.escape(CUT)}\n.*)\n((?:\t.*\n?)+)"


def unwrap(raised: Raised) -> Job | None:
    message = raised.message
    if raised.name == "GlueJobRunStoppedError":
        return without_cause("The Glue job was stopped.")
    if not message.startswith(("Exiting Job ", "('Exiting Job %s")):  # the sensor raises it unformatted
        return None
    state = re.search(r"Run State: (?:%s', '\w+', ')?([A-Z]+)", message)
    if state is None:
        return None
    return (
        Job(logged=_logged) if state[1] == "FAILED" else without_cause(f"The Glue job ended as {state[1]}.")
    )


def _logged(output: str) -> tuple[ParsedError, ...]:
    """Its lines come in indented batches, among the operator's own."""
    from ..output import complaints_in  # it imports the adapters

    batches = re.findall(_BATCH, output)
    found = complaints_in(re.sub(r"(?m)^\t", "", "".join(batches)))
    before = tuple((link, one) for link, one in found if link == "context")
    causes = tuple(one._replace(links=one.links + before) for link, one in found if link != "context")
    return causes or without_cause("The Glue job failed.").complaints
