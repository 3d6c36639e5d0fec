"""What look-alike failures have in common: all but their IDs, times, hosts and partitions."""

import hashlib
import re

from .._failure import TaskFailure
from .._reading.attributes import lookup
from .._reading.error import Error
from .._reading.evidence import excerpt
from .._text import hide

_MOST_COMPARED = 50
_CODE_ATTRIBUTES = ("errno", "sqlstate", "pgcode", "code", "error_code", "response.Error.Code")
_NAMES_A_THING = (
    r"id|host|hostname|partition|shard|port|pod|node|worker|job|run|task|batch|chunk|part|row|line|offset|order"
    r"|request|item|record|page|user|customer|tenant|account|index|pid|process|session|query|ticket"
)
_TOKEN = r"[^\W_](?:[\w.:+-]{0,200}\w)?"
# The first alternative to match wins. Where a number may be a code it is kept, which costs only a call.
_PARTS = rf"""(?x)
    (?P<code>
        (?i:(?:error|errno|code|status|state|exit|http|msg|signal|reason|exception|returned|response)\w{{0,8}})
            [\s'"=:(\[#]{{1,5}}-?(?!\d+[.:/-]\d)\w{{0,8}}\d\w{{0,8}}(?![\w-])
        | ^\d{{3,6}}\b(?![.:/-]\d) | [(\[]'?(?:-?\d{{1,6}}|[0-9A-Z]{{5}})'?[)\],]
    )
    | ://[^\s'"]++ | (?<![\w.])/[\w.=%+-]++/[^\s'"]*+
    | (?i:(?<![a-z])(?:host|hostname|partition|pod|node|id|requestid))['"]?(?:[=:]\ ?['"]?|\ ['"]){_TOKEN}
    | (?i:\b(?:{_NAMES_A_THING}))[\ =:#'"]{{1,3}}(?=[\w.:-]{{0,60}}?\d){_TOKEN}
    | (?P<coded>\b(?:[45]\d\d(?![\w.:/-]\w|\ ?(?:ms|s|sec\w*|rows|bytes)\b)
        |[A-Z]{{1,8}}[-_]?\d{{3,7}}[A-Z]?|\d\d[A-Z]\d\d)\b(?!-))
    | \b(?:[a-z-]{{1,63}}+\.){{1,8}}(?:com|net|org|io|dev|cloud|internal|local|lan|corp|svc)\b(?::\d+)?
    | \b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|[a-f]{{6,}}+)\b
    | (?P<word>{_TOKEN})
"""


def likeness(failure: TaskFailure) -> str:
    """A digest, of redacted text, that look-alikes share."""
    errors = failure._errors
    described = [*map(_describe, errors[:_MOST_COMPARED]), [error.exception_type for error in errors]]
    return hashlib.sha256(ascii(described).encode()).hexdigest()[:32]


def _describe(error: Error) -> object:
    held = (lookup(error.exception, path) for path in _CODE_ATTRIBUTES)
    codes = [error.http_status, error.exit_code, *(code for code in held if isinstance(code, int | str))]
    texts = [
        _generalized(hide(excerpt(text))) for text in (error.message, error._output, error._body) if text
    ]
    return error._place, codes, texts


def _generalized(text: str) -> str:
    def part(found: re.Match[str]) -> str:
        varies = found.lastgroup is None or (found.lastgroup == "word" and re.search(r"\d", found[0]))
        return "#" if varies else found[0]

    return re.sub(_PARTS, part, text)
