"""Whether an error proves that the same code cannot pass. It must be known to have ended the job."""

from collections.abc import Sequence

from .._failure import Error, root_positions
from .._failure.job_errors import JobError, WrapperError
from .assessed_error import AssessedError
from .model import PERMANENCE, load_weights
from .proofs import DBT_PROOFS, Proof, is_excused, never_passes, says_call_is_refused
from .table import TAUGHT, nameless

_NO_SUCH_COMMAND = 127
_SHORTEST_QUOTE = 10
_REFUSED_CALL, _REFUSAL_THRESHOLD = Proof("a library refuses the call", (1, 2)), 0.9


def proofs_in(assessed: Sequence[AssessedError]) -> dict[int, str | None]:
    """By the position of each root cause. An error and one that restates it are a single account."""
    errors = tuple(each.error for each in assessed)
    accounts: dict[int, str | None] = {}
    for root in root_positions(errors):
        teller = _restated_by(errors, root)
        accounts[teller] = accounts.get(teller) or _proof(assessed[root], errors, root)
    return accounts


def _restated_by(errors: Sequence[Error], position: int) -> int:
    """As in `except Exception as error: raise RuntimeError(f"The load failed: {error}")`."""
    error = errors[position]
    if error._place.link != "context" or len(error.message) < _SHORTEST_QUOTE:
        return position
    parent = error._place.parent
    return _restated_by(errors, parent) if error.message in errors[parent].message else position


def _proof(assessed: AssessedError, errors: tuple[Error, ...], position: int) -> str | None:
    error, printed = assessed.error, _as_printed(errors, position)
    if printed and printed.source == "guessed":
        return None
    if assessed.finding and assessed.weight == TAUGHT:
        return f"{assessed.finding.evidence} never passes" if assessed.finding.never_passes else None
    if isinstance(error, WrapperError):  # the shell's own word, where the job printed no error
        return "a command does not exist" if error.exit_code == _NO_SUCH_COMMAND else None
    if printed and printed.source == "reported" and printed.category == "permanent":
        return "the platform cannot start the job"
    agreeing = (proof for proof in _worded(assessed) if _agrees(proof.exit_codes, errors, position))
    return next((proof.says for proof in agreeing), None)


def _worded(assessed: AssessedError) -> list[Proof]:
    error = assessed.error
    if isinstance(error, JobError) and error.category in ("permanent", "data"):  # dbt's own account
        text = nameless(f": {error.quote}")
        return [] if is_excused(text, error.quote) else [proof for proof in DBT_PROOFS if proof.is_in(text)]
    return never_passes(assessed) or [_REFUSED_CALL] * _is_refused_call(assessed)


def _is_refused_call(assessed: AssessedError) -> bool:
    """Libraries word this in too many ways to list whole. So both models must agree with the lists."""
    text = assessed.text
    if not says_call_is_refused(text) or is_excused(text, assessed.text_with_names):
        return False
    is_certain = load_weights(str(PERMANENCE)).probabilities(text)["certain"] >= _REFUSAL_THRESHOLD
    is_a_bug = load_weights().probabilities(text)["permanent"] >= _REFUSAL_THRESHOLD
    return is_certain and is_a_bug and "transient" not in assessed.hints


def _as_printed(errors: tuple[Error, ...], position: int) -> JobError | None:
    """The outermost error of its chain that was not raised here. How that is known holds for all of them."""
    chain = (errors[at] for at in (position, *_above(errors, position)))
    return next(reversed([error for error in chain if isinstance(error, JobError)]), None)


def _agrees(exit_codes: tuple[int, ...], errors: tuple[Error, ...], position: int) -> bool:
    """With the exit code of the job that printed it, if one did."""
    printed = _as_printed(errors, position)
    codes = (errors[at].exit_code for at in _above(errors, position) if isinstance(errors[at], WrapperError))
    code = next((code for code in codes if code is not None), None)
    if code is None or not (printed and printed.source == "last word"):
        return 1 in exit_codes or 2 in exit_codes  # the shell's own errors are known only by their code
    return code in exit_codes


def _above(errors: tuple[Error, ...], position: int) -> list[int]:
    parent = errors[position]._place.parent
    return [] if parent < 0 else [parent, *_above(errors, parent)]
