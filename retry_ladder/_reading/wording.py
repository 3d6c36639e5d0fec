"""What the shape of a line shows: that it complains, says nothing, is fallout, or shows progress."""

import re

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
# A code is told from a name by its place: it stands alone, in brackets, or after a word that brings one in.
_A_CODE = (
    r"(?:^|[:,] |\n|[(\[=]|\b(?:with|code|error|status|reason|returned) )['\"]?"
    r"(?:(?:[a-z]{1,30}\.){0,6}[A-Za-z][a-z]+(?:[A-Z][a-z]+)+|[A-Z]{2,}(?:[_.][A-Z]+)+|E(?!RROR|XIT)[A-Z]{2,}|[A-Z]{1,5}-?\d{3,}"
    r"|[45]\d\d|Errno|code \d\d+\))(?![\w/-]|[.:]\d| +(?:failed|exited|has|was|did)\b)"
    r"|\b(?!Runtime)[A-Z]\w+(?:Error|Exception)\b|(?i:code|state|error)[:= ]{1,2}\d[\dA-Z]{3}"
    r"|(?i:exit(?:ed with)? (?:code|status)):? (?:75|12[4-9]|1[3-9]\d|-\d+)\b"  # reserved, or a signal
)
_A_REASON = r"(?i)\b(?:because|due to|caused by|try again)\b(?!(?: \w+){0,6} (?:error|fail|exception))"
# Syntax errors that are not in the program: it was given an empty value, an error page or half a download.
_BAD_INPUT = (
    r"syntax error: (?:operand expected|unexpected end of file)|expr: syntax error|\(standard_in\) \d+: "
    r"|syntax error near unexpected token `(?:<|newline)'|SyntaxError: .{0,200}\bJSON\b"
)
# What a program raises when a step before it failed quietly.
_FALLOUT = (
    r"(?i)UnboundLocal|NoneType|NullPointer|KeyError|IndexError|JSONDecode|EmptyData|IllegalState"
    r"|FileNotFound|no such file|(?:is|was) empty|unexpected (?:end of|EOF)|parse error|not in \w+ format"
    r"|transaction is aborted|stopped SparkContext|SparkContext (?:was|has been) shut|MetricsSystem"
    r"|(?:is|already|was) closed|No matching distribution|Unable to locate package|unresolved dependenc"
    rf"|Broken pipe|object has no attribute|indices must be|(?-i:{_BAD_INPUT})"
)
# What no earlier outage explains.
_STANDS_ALONE = (
    r"(?i)\b(?:Syntax|Indentation)Error|ClassNotFound|NoClassDefFound|InvalidClass|NoSuchMethod|syntax error"
    r"|different version|version.mismatch|authentication failed|login failed|access denied for"
    r"|invalid (?:password|credentials)|unauthorized|permission denied \("
)
# These follow only from a script's own step that failed, such as an installation.
_NEEDS_A_STEP = r"\b(?:Name|Import)Error|ModuleNotFound|command not found"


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
    if not is_bare or re.search(_TELLING, rest) or re.search(_A_REASON, plain):
        return False
    # A name has no space in it, so a quote that has one is speech.
    speech = " ".join(quote for quote in re.findall(_QUOTES, plain) if " " in quote)
    return not (re.search(_TROUBLE, f"{rest} {speech}".lower()) or re.search(_A_CODE, text))


def is_fallout(error: str) -> bool:
    return bool(re.search(_FALLOUT, error))


def stands_alone(error: str) -> bool:
    return bool(re.search(_STANDS_ALONE, error) and not re.search(_BAD_INPUT, error))


def needs_a_step(error: str) -> bool:
    return bool(re.search(_NEEDS_A_STEP, error))
