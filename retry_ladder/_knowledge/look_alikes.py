"""What look-alike failures have in common: all but their IDs, times, hosts and partitions."""

import hashlib
import re

from .._failure import Error, root_positions
from .._failure.job_errors import WrapperError
from .._redaction import excerpt, redact
from .._support import lookup

_MOST_COMPARED = 50
_LAST_LINES = 5
_CODE_ATTRIBUTES = ("errno", "sqlstate", "pgcode", "code", "error_code", "response.Error.Code")
_THINGS = (
    "id|partition|shard|port|pod|node|worker|job|run|task|batch|chunk|part|row|line|offset|order|request|item"
    "|record|page|user|customer|tenant|account|index|pid|process|session|query|ticket|step"
)
_TOKEN = r"[^\W_](?:[\w.:+-]{0,200}\w)?"
# Where a number may be a code it is kept, which costs only a call. What is outside the groups is passed over.
_CODES = rf"""(?x)
    ://\S++ | \d:\d\d[.,]\d++ | (?i:\b(?:{_THINGS}))(?:_id)?[\ =\#]\[?[\w-]*?\d[\w-]*+
    | (?i:error|errno|code|status|state|exit|exited|http|msg|signal|reason|returned|response|\brc)
        (?:\ (?:is|was|with))?[\s'"=:(\[\#]{{1,5}}(-?(?!\d+[.:/-]\d)[A-Z]{{0,4}}\d[0-9A-Z]{{0,7}})(?![\w-])
    | (^\d{{3,6}}\b(?![.:/-]\d) | (?<!\w)[(\[]'?(?:-?\d{{1,6}}|[0-9A-Z]{{5}})'?[)\],])
    | (?<![\w.:/\[-])(
        [45]\d\d(?![.:/-]\w|\ ?(?:ms|s|sec\w*|rows|bytes)\b) | [A-Z]{{1,8}}[-_]?\d{{3,7}}[A-Z]?
        | \d\d[A-Z]\d\d | 0x[0-9A-Fa-f]{{8}} | [45]\.\d\.\d{{1,3}}(?!\.\d)
    )(?![\w-])
"""
_VARYING = rf"""(?x)
    ://[^\s'"]++ | (?<![\w.])/[\w.=%+-]++/[^\s'"]*+ | \b\w{{1,40}}+=[\w.-]++/[^\s'"]*+
    | (?i:\b(?:\w{{0,20}}_)?(?:host|hostname|partition|pod|node|server\ at|server\ on))
        (?:=['"]?|['"]?:?\ ['"]){_TOKEN}
    | (?i:\b(?:\w{{0,20}}_|request)?id)['"]?[=:]\ ?['"]?{_TOKEN} | \b[Pp]od\ [a-z0-9]++-[\w-]++
    | \b(?:[a-z0-9-]{{1,63}}+\.){{1,8}}(?:com|net|org|io|dev|cloud|internal|local|lan|corp|svc
        |de|uk|fr|eu|cn|jp|ai)\b(?::\d+)?
    | \b(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?|[AP]M|[a-f]{{6,}}+
        |Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?![\w-])
    | (?P<word>{_TOKEN})
"""


def fingerprint(errors: tuple[Error, ...], output: str, taught_codes: list[str]) -> str:
    """A digest that look-alikes share."""
    described = [*map(_describe, errors[:_MOST_COMPARED]), [error.exception_type for error in errors]]
    if all(isinstance(errors[root], WrapperError) for root in root_positions(errors)):
        # With no cause in sight, jobs are alike only if they were wrapped, and ended, in the same words.
        said = (
            error.summary if isinstance(error, WrapperError) else error.message
            for error in errors[:_MOST_COMPARED]
        )
        last = output.splitlines()[-_LAST_LINES:]
        described.append(_describe(Error(exception_type="", message="\n".join([*said, *last]))))
    return hashlib.sha256(ascii([*described, *taught_codes]).encode()).hexdigest()[:32]


def _describe(error: Error) -> object:
    held = (lookup(error.exception, path) for path in _CODE_ATTRIBUTES)
    carried = [
        code for code in held if isinstance(code, str) or (isinstance(code, int) and abs(code) < 2**64)
    ]
    texts = [text for text in (error.message, error._output, error._body) if text]
    printed = ["".join(groups) for text in texts for groups in re.findall(_CODES, text) if any(groups)]
    words = [re.sub(_VARYING, _generalized, redact(excerpt(text))) for text in texts]
    return error._place, error.http_status, error.exit_code, carried, printed, words


def _generalized(found: re.Match[str]) -> str:
    word = found["word"]
    is_name = word and (not re.search(r"\d", word) or re.search(r"[A-Z][a-z]{3,}[A-Z][a-z]{3}", word))
    return word if is_name else "#"
