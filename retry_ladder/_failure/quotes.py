"""An error's own words, for a reason."""

from .._redaction import redact
from .error import Error
from .job_errors import JobError

_QUOTE = 280  # characters, of a reason's 500


def with_quote(reason: str, error: Error) -> str:
    """A reason that shows the line which decided it, where the exception itself does not."""
    return f"{reason}, in: {quoted(error.quote)}" if isinstance(error, JobError) else reason


def quoted(text: str) -> str:
    """Redacted before it is joined or cut. What failed is told first and why last, so both ends stay."""
    line = " ".join(redact(text).split())
    return line if len(line) <= _QUOTE else f"{line[: _QUOTE // 2]} ... {line[-_QUOTE // 2 :]}"
