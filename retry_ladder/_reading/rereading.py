"""The fields of a failure that follow from its text."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from .._failure import Error, Evidence
from .._failure.job_errors import WrapperError
from .adapters import job_behind
from .diagnosis import diagnose
from .printed_evidence import evidence_in, new_evidence, with_evidence


def read_anew(raised: Error, causes: tuple[Error, ...], output: str, now: datetime) -> dict[str, Any]:
    """A wrapper shows the status, wait and exit code of the errors that it stands for."""
    causes = tuple(with_evidence(cause, now) for cause in causes)

    def evidence(status: int | None) -> Evidence:
        own = evidence_in(raised, now, status)
        if not (job_behind(raised) or output or raised._output):
            return own
        unset = {name: value for name, value in own._asdict().items() if getattr(raised, name) is None}
        outermost, *behind = diagnose((replace(Error(**raised._fields()), **unset), *causes), output, now)
        # Nearby errors count as handled, so none that may be idle gives a status or a wait.
        shown = [error for error in behind if isinstance(outermost, WrapperError) and not error.was_handled]
        told = ([getattr(error, name) for error in (own, *shown)] for name in Evidence._fields)
        return Evidence(*(next((value for value in values if value is not None), None) for values in told))

    return {"causes": causes, **new_evidence(raised, evidence)}
