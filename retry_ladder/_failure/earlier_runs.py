"""How a task's earlier runs ended, as it bears on one failure."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class EarlierRuns:
    """With every field at its default, nothing is known. The counts leave out the run that is failing now."""

    failed: int = 0  # in a row, since the last success
    failed_since: datetime | None = None  # when the first of them ended
    same_error: int = 0  # of those, how many of the latest ended on this failure's error
    same_error_since: datetime | None = None
    retries_failed_on_it: bool = False  # one of these used up its retries
    recovered_from_it: bool = False  # in some run, a later try succeeded after this error
    recovered_from_missing_input: bool = False
    never_succeeded: bool = False

    _recovered_from_its_class: bool = field(default=False, repr=False)
    # The place in each count of the last run that was given its retries.
    _last_retried: int = field(default=0, repr=False)
    _last_retried_on_it: int = field(default=0, repr=False)
    _why_this_run_is_retried: str = field(default="", repr=False)
