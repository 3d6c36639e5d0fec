"""A Glue job that is polled. Its error is not fetched, and its output only with `verbose`."""

import re

from ..._failure import Error
from ..._redaction import CUT
from ..failed_job import FailedJob
from ..reported import without_cause

_BATCH = rf"(?m)(?:^Glue Job Run \S+ Logs:|\A{re.escape(CUT)}\n.*)\n((?:\t.*\n?)+)"


def unwrap(raised: Error) -> FailedJob | None:
    message = raised.message
    if raised.exception_type == "GlueJobRunStoppedError":
        return without_cause("The Glue job was stopped.")
    if not message.startswith(("Exiting Job ", "('Exiting Job %s")):  # the sensor raises it unformatted
        return None
    state = re.search(r"Run State: (?:%s', '\w+', ')?([A-Z]+)", message)
    if state is None:
        return None
    if state[1] != "FAILED":
        return without_cause(f"The Glue job ended as {state[1]}.")
    return FailedJob(_own_lines=_own_lines)


def _own_lines(output: str) -> str:
    """They come in indented batches."""
    return re.sub(r"(?m)^\t", "", "".join(re.findall(_BATCH, output)))
