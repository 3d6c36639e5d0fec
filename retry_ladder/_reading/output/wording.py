"""What the words of a line say about it: that it complains, says nothing, or shows that work went on."""

import re

from ..._failure import Error
from ..._knowledge.table import RETRYABLE, vendor_findings
from ..._support import utc_now
from ..printed_evidence import with_evidence

_QUOTES = r"""'[^'\n]{0,200}'(?!\w)|"[^"\n]{0,200}"|`[^`\n]{0,200}`|\S*[/_\\]\S*\w"""
_FAILING = r"errors?|err!|fatal|panic|exception|fail(?:ed|ure|ing)?|abort(?:ed|ing)?|giving up|gave up"
_TROUBLE = (
    r"denied|refused|rejected|not found|no such|(?:does ?n[o']t|not) exists?|already exists|cannot|can't"
    r"|could ?n[o']t|unable to|invalid|illegal|unknown|unrecogni[sz]ed|unexpected|unsupported|missing"
    r"|timed out|unbound variable|not (?:permitted|allowed|set|defined|a directory)|unreachable|unavailable"
    r"|forbidden|unauthorized|out of memory|killed|segmentation fault|no space left|is a directory"
    r"|reset by peer|connection (?:closed|lost|broken)|lost connection|broken pipe|too many|exceeded"
    r"|deadlock detected|is required|bad (?:gateway|request|substitution|interpreter)|no module named"
    r"|no route to host|not known|closed by (?:the )?remote|no data received|gateway time-?out"
    r"|timeout (?:expired|reached)|not a valid|requires at least|bad option|undefined (?:sub|func|var)\w+"
)
_CODES = (
    r"\b(?:ORA|SP2|TNS)-\d{4}|^curl: \(\d|^E: |^Msg \d+, Level 1[1-9]|^\S+: line \d+: "
    r"|^[\w.]+\.RemoteException\("  # Hadoop's, around the server's own
    r"|(?i:\b(?:(?<!exit )status(?: code)?|response code|HTTP)[:=]? ?|<Response \[)(?:429|50[0234])\W{0,2}$"
)
# These put their name before nothing but errors, in any words.
_PROGRAMS = (
    r"^(?:cp|mv|rm|rmdir|mkdir|ln|ls|cat|cut|sed|awk|grep|find|sort|head|tail|date|chmod|chown|touch|xargs"
    r"|iconv|base64|split|tar|b?g?zip2?|gunzip|bunzip2|zcat|xz|unxz|zstd|umount|unzip|rsync|scp|ssh|wget|curl"
    r"|jq|git)(?: \(child\))?: (?!removing|creating|created|removed|Removing)|^make(?:\[\d+\])?: \*\*\* "
)
_COMPLAINS = rf"(?i:(?<![\w.-])(?:{_FAILING}|{_TROUBLE})(?![\w=-]|\.\w))|{_CODES}|{_PROGRAMS}"
_HARMLESS = (
    r"(?i)\b(?:0|no|without|zero|ignore|on) (?:\w+ )?(?:errors?|fail|missing|invalid|rejected)"
    r"|\b(?:errors?|fail\w*|missing|invalid|rejected)(?: \w+)?[:=]? +(?:0|none|false|\[\])(?!\S*\w)"
    r"|^\s*(?:\++ |\$ |-{1,2}\w|#|[\w.]+=\S*$)|^\s*(?:select|insert|update|delete|create|merge|with"
    r"|where) (?:.* (?:from|into|set|table|as|=) |from |into |table )|^(?:running|executing|starting"
    r"|checking)\b[^:]*$|^(?:running|executing)(?: \w+){0,2}: |\bif (?:it )?(?:not|does ?n[o']t) exists?\b"
)
# What shells, logins, runtimes and Python's warnings print on the way to a job that works.
_START_UP = (
    r"(?i)^(?:SLF4J|log4j|stty|tput|mesg|tset)\b|bashrc|\.(?:bash_)?profile|\bps: command not found"
    r"|unauthori[sz]ed (?:access|use)\b.{0,60}\b(?:prohibited|forbidden|prosecut)"
    r"|cannot (?:change|set) (?:locale|term)|pip's dependency resolver|Unable to find image .{1,300} locally"
    r"|^Last failed login|failed login attempts? since|^\S+:\d+: \w*Warning: "
    r"|Unable to load native-hadoop library|could not bind on port \d+\. Attempting port"
)
_WARNS = r"(?i)^\s*(?:\S+ ){0,2}?\W?(?:\w*warning|warn|deprecated|notice|note|hint)\b"
_CARRIES_ON = (
    r"(?i)\b(?:retrying|will (?:be )?(?:retr|try)\w*|trying again|retry (?:in|#?\d)|falling back|continuing"
    r"|skipp(?:ing|ed)|ignor(?:ing|ed)|defaulting|using (?:the )?default|creating it)\b"
)
_PROGRESS = (
    r"(?i)\b(?:succe\w+|recovered|(?:re)?connected|processed|fetched|(?:up|down)?loaded|inserted|wrote"
    r"|written|saved|created|completed?|ok)\b"
)
_TIDYING = (
    r"(?i)clean|remov|delet|clos|stop|shut|exit|releas|roll(?:ed|ing)? ?back|notif|alert|\blogs?\b|\btotal"
    r"|\bnot\b|\b0 |sending|report|terminat|disconnect|kill|cancel|flush|thing "
)
# What failed, where that is itself the cause.
_TELLING = (
    r"(?i)auth|log ?in|password|credential|token|verif|valid|connect|handshake|check|assert|pars|compil"
    r"|syntax|lock|resol|lookup|timeout|quota|limit|memory|permission|decod|conver|serial|constraint"
    r"|\b[45]\d\d\b|internal|load (?:main )?class"
)
_ENDING = (
    rf"(?i){_FAILING}|exit(?:ed|ing)?\b|return(?:ed| code)|non-zero|terminat|went wrong|unsuccessful"
    r"|(?:could ?n[o']t|unable to|did not) (?:run|execute|complete|finish|succeed|fetch|get|load|process)"
)
_NO_CONNECTION = (
    r"(?i)\btimed out\b|\bconnection (?:error|failed|broken|lost)|temporary failure resolving"
    r"|(?:could ?n[o']t|cannot|can't|failed to|unable to) (?:connect|reach|resolve host)"
)


def _unquoted(text: str) -> str:
    return re.sub(_QUOTES, "x", text)


def complains(text: str) -> bool:
    plain = _unquoted(text)
    return bool(re.search(_COMPLAINS, plain) and not re.search(_HARMLESS, plain))


def is_start_up_noise(text: str) -> bool:
    return bool(re.search(_START_UP, text))


def warns(text: str) -> bool:
    return bool(re.match(_WARNS, text))


def carries_on(text: str) -> bool:
    return bool(re.search(_CARRIES_ON, _unquoted(text)))


def shows_progress(text: str) -> bool:
    return bool(re.search(_PROGRESS, plain := _unquoted(text)) and not re.search(_TIDYING, plain))


def starts_work(text: str) -> bool:
    return bool(re.match(r"[A-Z][a-z]{2,}ing ", text) and not re.search(_TIDYING, text))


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
    return bool(re.search(_NO_CONNECTION, text)) or not RETRYABLE.isdisjoint(_findings(text))


def ran_out(text: str) -> bool:
    """Of memory or disk, which may or may not happen again."""
    return bool(re.search(r"(?i:out ?of ?memory|no space left|cannot allocate)|MemoryError|\bKilled\b", text))


def _findings(text: str) -> set[str]:
    error = with_evidence(Error(exception_type="", message=text), utc_now())
    return {finding.category for finding in vendor_findings(error, f": {text}")}
