"""How sure a lasting-looking failure is to come back."""

import re
from collections.abc import Sequence

from .._failure import MOST_READ, Error, JobError, root_positions, wrappers_of
from .wording import RETRYABLE_WORDS, cause_text


def is_certain(errors: tuple[Error, ...]) -> bool:
    chains = _chains(errors)
    return bool(chains) and len(errors) <= MOST_READ and all(map(_is_certain, chains))


def may_be_late(errors: tuple[Error, ...]) -> bool:
    """Whether an input is missing that something upstream may still deliver."""
    from .kind_patterns import LATE, NOT_INPUT

    texts = ("\n".join(map(cause_text, chain)) for chain in _chains(errors) if not _is_settled(chain))
    return any(re.search(LATE, text) and not re.search(NOT_INPUT, text) for text in texts)


def is_plainly_misuse(text: str) -> bool:
    """Its message says that a call is wrong, and nothing in it hints at data, rights or passing trouble."""
    from .kind_patterns import DOUBTFUL, MISSING, MISUSE, REFUSALS

    doubts = (DOUBTFUL, MISSING, REFUSALS, RETRYABLE_WORDS)
    message = text.partition(": ")[2]  # its class is the other sign
    return bool(re.search(MISUSE, message)) and not any(re.search(doubt, text) for doubt in doubts)


def _is_certain(chain: Sequence[Error]) -> bool:
    from .kind_patterns import CERTAIN, DOUBTFUL, MISSING, NAMED_BUGS, PLAINLY_WRONG  # loaded late

    def says(pattern: str) -> bool:
        return any(re.search(pattern, text) for text in texts)

    if _is_settled(chain):
        return True
    texts = [cause_text(error) for error in chain]
    if re.search(NAMED_BUGS, texts[0]):
        return True
    if says(DOUBTFUL):
        return False
    return says(CERTAIN) or (says(PLAINLY_WRONG) and not says(MISSING) and not says(RETRYABLE_WORDS))


def _is_settled(chain: Sequence[Error]) -> bool:
    """dbt reported a failed test or a broken project, or the shell could not run a command."""
    is_reported = isinstance(chain[0], JobError) and chain[0].category in ("permanent", "data")
    return is_reported or any(error.exit_code in (126, 127) for error in chain)


def _chains(errors: tuple[Error, ...]) -> list[list[Error]]:
    """Each root cause, followed by the errors that it caused."""
    errors = errors[:MOST_READ]
    roots = (root for root in root_positions(errors) if not errors[root]._place.only_handled)
    # An HTTP hook logs the body of its client's error. Read from a log, that error is a bare repeat.
    told = {error.http_status for error in errors if isinstance(error, JobError)} - {None}
    roots = (one for one in roots if isinstance(errors[one], JobError) or errors[one].http_status not in told)
    return [[errors[one] for one in (root, *wrappers_of(errors, root))] for root in roots]
