"""Whether a failure proves that the same code cannot pass."""

import re
from collections.abc import Sequence

from .._failure import MOST_READ, Error, JobError, WrapperError, root_positions
from .kinds import is_plainly_misuse
from .wording import cause_text, must_not_fail

_NO_SUCH_COMMAND = 127
_SHORTEST_QUOTE = 10


def proof_in(errors: tuple[Error, ...]) -> str | None:
    """What is wrong, in a few words, if every error behind the failure is a proof.

    That includes one which was being handled: the next try may not come to the handler.
    """
    if len(errors) > MOST_READ or any(map(must_not_fail, errors)):
        return None
    accounts: dict[int, str | None] = {}  # an error and one that restates it are a single account
    for root in root_positions(errors):
        teller = _restated_by(errors, root)
        accounts[teller] = accounts.get(teller) or _proof(errors, root)
    return next(iter(accounts.values())) if all(accounts.values()) else None


def _restated_by(errors: Sequence[Error], position: int) -> int:
    """As in `except Exception as error: raise RuntimeError(f"The load failed: {error}")`."""
    error = errors[position]
    if error._place.link != "context" or len(error.message) < _SHORTEST_QUOTE:
        return position
    parent = error._place.parent
    return _restated_by(errors, parent) if error.message in errors[parent].message else position


def _proof(errors: tuple[Error, ...], position: int) -> str | None:
    from .proof_patterns import ABOUT_THE_CALL, DBT_PROOFS, EXCEPT, PROOFS  # only a FAIL needs them

    error = errors[position]
    if isinstance(error, WrapperError):  # the shell's own word, where the job printed no error
        return "a command does not exist" if error.exit_code == _NO_SUCH_COMMAND else None
    printed = _as_printed(errors, position)
    if printed and printed.source == "guessed":
        return None
    if printed and printed.source == "reported" and printed.category == "permanent":
        return "the platform cannot start the job"
    is_dbts = isinstance(error, JobError) and error.category in ("permanent", "data")
    text = error.quote if isinstance(error, JobError) and is_dbts else cause_text(error).rstrip()
    if re.search(EXCEPT, text):
        return None
    found = (one for one in (DBT_PROOFS if is_dbts else PROOFS) if re.search(one.pattern, text))
    if says := next((one.says for one in found if _agrees(one.exit_codes, errors, position)), None):
        return says
    is_refused = not is_dbts and re.search(ABOUT_THE_CALL, text) and is_plainly_misuse(text)
    return "a library refuses the call" if is_refused and _agrees((1, 2), errors, position) else None


def _as_printed(errors: tuple[Error, ...], position: int) -> JobError | None:
    """The outermost error of its chain that was not raised here. How that is known holds for all of them."""
    chain = (errors[one] for one in (position, *_above(errors, position)))
    return next(reversed([error for error in chain if isinstance(error, JobError)]), None)


def _agrees(exit_codes: tuple[int, ...], errors: tuple[Error, ...], position: int) -> bool:
    """With the exit code of the job that printed it, if one did."""
    printed = _as_printed(errors, position)
    codes = (
        errors[one].exit_code for one in _above(errors, position) if isinstance(errors[one], WrapperError)
    )
    code = next((code for code in codes if code is not None), None)
    if code is None or not (printed and printed.source == "last word"):
        return 1 in exit_codes or 2 in exit_codes  # the shell's own errors are known only by their code
    return code in exit_codes


def _above(errors: tuple[Error, ...], position: int) -> list[int]:
    parent = errors[position]._place.parent
    return [] if parent < 0 else [parent, *_above(errors, parent)]
