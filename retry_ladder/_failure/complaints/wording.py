"""What the words of a line say about it: that it complains, says nothing, or shows that work went on."""

import re

from ..error import Error
from ..vendors.table import RETRYABLE, vendor_findings

_QUOTES = r"""'[^'\n]{0,200}'(?!\w)|"[^"\n]{0,200}"|`[^`\n]{0,200}`|\S*[/_\\]\S*\w"""
_FAILING = r"errors?|err!|fatal|panic|exception|fail(?:ed|ure|ing)?|abort(?:ed|ing)?|giving up|gave up"
_TROUBLE = (
    r"denied|refused|rejected|not found|no such|(?:does ?n[o']t|not) exists?|already exists|cannot|can't"
    r"|could ?n[o']t|unable to|invalid|illegal|unknown|unrecogni[sz]ed|unexpected|unsupported|missing|timed out"
    r"|unbound variable|not (?:permitted|allowed|set|defined|a directory)|unreachable|unavailable|forbidden"
    r"|unauthorized|out of memory|killed|segmentation fault|no space left|is a directory|reset by peer"
    r"|connection (?:closed|lost)|lost connection|broken pipe|too many|exceeded|deadlock detected|is required"
    r"|bad (?:gateway|request|substitution|interpreter)|no module named|no route to host|not known"
)
_CODES = r"\b(?:ORA|SP2|TNS)-\d{4}|^curl: \(\d|^E: |^Msg \d+, Level 1[1-9]|^\S+: line \d+: "
_COMPLAINS = rf"(?i:(?<![\w.-])(?:{_FAILING}|{_TROUBLE})(?![\w=-]|\.\w))|{_CODES}"
_HARMLESS = (
    r"(?i)\b(?:0|no|without|zero|ignore|on) (?:\w+ )?(?:errors?|fail|missing|invalid|rejected)"
    r"|\b(?:errors?|fail\w*|missing|invalid|rejected)(?: \w+)?[:=]? +(?:0|none|false|\[\])(?!\S*\w)"
    r"|^\s*(?:\++ |\$ |-{1,2}\w|#|[\w.]+=\S*$)|^\s*(?:select|insert|update|delete|create|merge|with|where) "
    r"(?:.* (?:from|into|set|table|as|=) |from |into |table )|^(?:running|executing|starting|checking)\b[^:]*$"
    r"|^(?:running|executing)(?: \w+){0,2}: |\bif (?:it )?(?:not|does ?n[o']t) exists?\b"
)
_WARNS = r"(?i)^\s*(?:\S+ ){0,2}?\W?(?:\w*warning|warn|deprecated|notice|note|hint)\b"
_CARRIES_ON = (
    r"(?i)\b(?:retrying|will (?:be )?(?:retr|try)\w*|trying again|retry (?:in|#?\d)|falling back|continuing"
    r"|skipp(?:ing|ed)|ignor(?:ing|ed)|defaulting|using (?:the )?default|creating it)\b"
)
_PROGRESS = (
    r"(?i)\b(?:succe\w+|recovered|(?:re)?connected|processed|fetched|(?:up|down)?loaded|inserted|wrote|written"
    r"|saved|created|completed?|ok)\b"
)
_TIDYING = (
    r"(?i)clean|remov|delet|clos|stop|shut|exit|releas|roll(?:ed|ing)? ?back|notif|alert|\blogs?\b|\btotal"
    r"|\bnot\b|\b0 "
)
# What failed, where that is itself the cause.
_TELLING = (
    r"(?i)auth|log ?in|password|credential|token|verif|valid|connect|handshake|check|assert|pars|compil|syntax"
    r"|lock|resol|lookup|timeout|quota|limit|memory|permission|decod|conver|serial|constraint|\b[45]\d\d\b"
)
_ENDING = (
    rf"(?i){_FAILING}|exit(?:ed|ing)?\b|return(?:ed| code)|non-zero|terminat|went wrong|unsuccessful"
    r"|(?:could ?n[o']t|unable to|did not) (?:run|execute|complete|finish|succeed|fetch|get|load|process)"
)


def _unquoted(text: str) -> str:
    return re.sub(_QUOTES, "x", text)


def complains(text: str) -> bool:
    plain = _unquoted(text)
    return bool(re.search(_COMPLAINS, plain) and not re.search(_HARMLESS, plain))


def warns(text: str) -> bool:
    return bool(re.match(_WARNS, text))


def carries_on(text: str) -> bool:
    return bool(re.search(_CARRIES_ON, _unquoted(text)))


def shows_progress(text: str) -> bool:
    return bool(re.search(_PROGRESS, plain := _unquoted(text)) and not re.search(_TIDYING, plain))


def says_nothing(text: str) -> bool:
    """It only tells that something failed, as "Job failed with exit code 1" does."""
    plain = re.sub(
        r"(?i)(?:(?:please )?(?:see|check|refer to) (?:the |\w+ )?(?:log|output|above|detail)).*", "", text
    )
    parts = [part for part in re.split(r":\s|\n", _unquoted(plain)) if len(part.split()) > 1]
    rest = re.sub(_ENDING, "", " ".join(parts))
    is_bare = all(re.search(_ENDING, part) and len(part.split()) <= 14 for part in parts)
    return is_bare and not re.search(rf"{_TELLING}|{_TROUBLE}", rest) and not _findings(text)


def may_pass(text: str) -> bool:
    """It names trouble that is known to pass."""
    timed_out = re.search(r"(?i)\btimed out\b|\bconnection (?:error|failed)", text)
    return bool(timed_out) or not RETRYABLE.isdisjoint(_findings(text))


def _findings(text: str) -> set[str]:
    return {
        finding.category for finding in vendor_findings(Error(exception_type="", message=text), f": {text}")
    }
