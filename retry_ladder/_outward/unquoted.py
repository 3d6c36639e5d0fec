"""A reason that was given for one failure, made fit for its look-alikes."""

from .._failure import MOST_READ
from .._failure.job_errors import JobError
from .._redaction import redact_line
from .._task_failure import TaskFailure

_QUOTE = 30  # characters in a row from the message


def without_quotes(text: str | None, failure: TaskFailure) -> str | None:
    """Text fit for a look-alike: redacted, and without what it repeats of this failure's own words."""
    if not text:
        return text
    text, quoted = redact_line(text), set[int]()
    own = [error.message for error in failure._errors[:10]] + [failure.output, failure._output]
    own += [
        " ".join(error.quote.split())
        for error in failure._diagnosis[:MOST_READ]
        if isinstance(error, JobError)
    ]
    for said in (" ".join(whole.splitlines()) for whole in own):
        size = min(len(said), _QUOTE)
        starts = (i for i in range(len(text) - size + 1) if size >= 6 and text[i : i + size] in said)
        quoted.update(position for start in starts for position in range(start, start + size))
    return "".join(char if i not in quoted else "..." * (i - 1 not in quoted) for i, char in enumerate(text))
