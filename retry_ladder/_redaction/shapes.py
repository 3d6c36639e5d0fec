"""Secrets known by their own shape, or by where they stand.

Each pattern is anchored, and its repeats are bounded or possessive, which keeps the time linear.
"""

import re
from collections.abc import Iterator

from .named import named_spans
from .registered import Span

_GAP = r"""(?:\\{0,7}+['"], ?\\{0,7}+['"]| )"""  # between the words of a command, as a line or as a list
_ARGUMENT = r"""(?:'([^'\n]{1,200})'|"([^"\n]{1,200})"|((?:(?!\\{0,7}+['"](?:[,\]\s]|$))\S){1,200}+))"""
_ECHO = rf"(?:echo|printf) (?:-n |'?%s'? )?{_ARGUMENT}"
_READS_A_SECRET = r"(?:--password-stdin|--with-token|--passphrase-fd|chpasswd)"
# What stands before a secret in a command whose flags do not say so.
_SECRET_FLAGS = {
    "curl": rf"""(?:-b|--cookie){_GAP}|(?:-E|--(?:proxy-)?cert){_GAP}['"]?[\w./-]{{2,200}}+:""",
    "ldap": rf"-w{_GAP}",
    "openssl": rf"-[kK]{_GAP}",
    "redis-cli": rf"-a{_GAP}",
    "ssh-keygen": rf"-[NP]{_GAP}(?!''|\"\")",
}
_TOKENS = (
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"(?:gh[pousr]_|github_pat_|glpat-|gl[a-z]{2,4}-|glsa_|hf_|gsk_|npm_|pypi-|r8_|dop_v1_|shp[a-z]{2}_|whsec_"
    r"|dapi|dckr_pat_|ntn_|secret_|lin_api_|dbt[cu]_|xai-|pplx-|key-|pat-|sq0[a-z]{3}-|GOCSPX-|ATATT|AIza|PMAK-"
    r"|sk-|[sr]k_(?:live|test)_|xox[a-z]-|xapp-)(?=[\w-]{0,60}?[\dA-Z])[\w=-]{20,}+",
    r"(?:ya29\.|hv[sb]\.|SG\.|1//0|sl\.)[\w.-]{20,}+",
    r"(?:EAA|IQoJb3|FwoGZX)[\w+/=]{40,}+",
    r"SK[0-9a-f]{32}|[0-9a-f]{32}-us\d{1,2}|[\w.~-]{3}\dQ~[\w.~-]{30,}+",  # Twilio, Mailchimp, Entra
    r"eyJ[\w-]{8,}+\.[\w.-]{8,}+",  # JWT
)
# Cues, separated by bars, one of which the lower-cased text must hold; then patterns whose groups are hidden.
_RULES: tuple[tuple[str, ...], ...] = (
    (
        "@",
        r""":\\?/\\?/[^\s:/]{0,200}+:(?!\d{1,5}[/,)'"])(?:([^\s'"]{1,300})@|(\S{1,300})@|(?!\d)([^\n/@]{1,80}+)@)""",
        # A password that begins as a port would. These schemes have no @ in their paths.
        r"(?i)(?:postgres|mysql|mariadb|mssql|oracle|redshift|snowflake|clickhouse|trino|mongodb|redis|amqp)"
        r"""[\w+]{0,30}+:\\?/\\?/[^\s:/@]{0,200}+:(\d{1,5}[/,)][^\s'"?;=]{0,300})@""",
        r"https?://([^\s:/@]{1,300}+)@",
        r"""(?<![\w/:.-])[\w.-]{1,64}+:([^\s/]\S{0,100}?)@(?=tcp\(|[\w.-]{1,100}+[:/][\w])""",
        rf"""(?i)(?:thin:|oci:|(?:sqlplus|sqlldr|expdp|impdp|connect|dsn|userid)(?:{_GAP}|[=:] ?['"]?)"""
        rf"(?:-\w{_GAP}){{0,3}})\w{{1,60}}+/(\S{{1,100}})@",
    ),
    ("%40", r"(?i)%3A%2F%2F[\w.-]{0,100}+%3A([^\s&]{1,300})%40"),
    ("", rf"(?<![A-Za-z0-9_-])({'|'.join(_TOKENS)})"),
    ("akia|asia", r"A[KS]IA[A-Z0-9]{16}\W{1,12}?(?<![\w/+])([\w/+]{40})(?![\w/+])"),  # a key after its ID
    ("/bot", r"/bot(\d{6,12}:[\w-]{30,}+)"),
    ("hook", r"(?:hooks\.slack\.com/\w{1,20}|/api/webhooks|\.office\.com/webhookb2)/([\w/@-]++)"),
    (
        "-----begin",
        r"(-----BEGIN [A-Z0-9 ]{1,40}-----(?:(?!-----)[\s\w+/=\\:,.-])*+(?:-----END [A-Z0-9 ]{1,40}-----)?)",
    ),
    (
        "authorization",
        r"""(?i)authorization\\{0,3}['"]?(?: ?[:=] ?\[?|, )b?\\{0,3}['"]?"""
        r"""(?:(?:bearer|basic|token|negotiate|ntlm|apikey|ssws|oauth|splunk|bot|key|sharedkey) """
        r"""(?!token\b|\w+=")([^\s'"\\]++)"""
        r"""|[\w-]{2,24}+ ((?=[^\s'"]{0,60}\d)(?!\w+=[^=\s])[^\s'"\\]{10,}+)"""
        r"""|digest ([^\n]{0,600}?response=\S++)|((?=[^\s'"]{0,40}\d)[^\s'"\\]{8,}+)(?! ?Cred))""",
    ),
    ("bearer |basic ", r"\b(?:[Bb]earer|Basic) ((?=[\w.~+/-]{1,40}?(?:[\d=]|[a-z][A-Z]))[\w.~+/=-]{8,}+)"),
    (
        "cookie",
        r"""(?i)cookies?\\{0,3}['"]?(?:[:=] ?|, )b?\\{0,3}['"]?"""
        r"""(\{[^}\n]*+|(?:\w++; )?(?:[\w.-]{1,80}+="?[^\s;'"]*+"?(?:; ?)?)++|\[\{[^\]\n]*+)""",
    ),
    ("<cookie ", r"<Cookie [\w.-]{1,80}=(\S++)"),
    (
        "-p",
        rf"""\b(?:mysql|mariadb|7z)\w{{0,9}}\b[^\n]{{0,300}}?{_GAP}['"]?-p(?:['"], ?['"])?{_ARGUMENT}""",
        rf"\b(?:sshpass|login|mongo\w{{0,7}}|beeline|cqlsh|cypher-shell)\b[^\n]{{0,300}}?{_GAP}-p{_GAP}?{_ARGUMENT}",
        rf"\b(?:sqlcmd|bcp|isql|tsql|zip|unzip)\b[^\n]{{0,300}}?{_GAP}-P{_GAP}?{_ARGUMENT}",
    ),
    ("sqlplus", rf"""sqlplus(?:{_GAP}-\w{{1,8}}){{0,4}}{_GAP}['"]?\w{{1,60}}+/((?:(?!['"],)[^\s@])++)"""),
    (
        ":543|:6432:|:*:",
        r"(?<![\w:.*-])[\w.*-]{1,200}+:(?:543\d|6432|\*):[\w*-]{1,64}+:[\w*.@-]{1,64}+:([^\s'\"]++)",
    ),
    (  # a shell traces each side of a pipe on a line of its own, in either order
        "-stdin|--with-token|--passphrase-fd|chpasswd",
        rf"\b{_ECHO}(?: ?\||\n\++) [^\n|]{{0,200}}?{_READS_A_SECRET}",
        rf"{_READS_A_SECRET}[^\n]{{0,200}}+\n\++ {_ECHO}",
        rf"{_READS_A_SECRET}[^\n<]{{0,200}}+<<< ?{_ARGUMENT}",
    ),
    # All that a Kubernetes Secret holds, whatever its keys are called.
    ("kind: secret\n", r"(?m)^( *+)(?:data|stringData):\n\1 ++([^\n]*+(?:\n\1 [^\n]*+)*+)"),
    (
        "\"secret\"|'secret'",
        r"""['"](?:data|string_?[dD]ata)['"]: ?\{([^{}]*+)\}(?=[^{}]{0,200}?['"]kind['"]: ?['"]Secret)""",
    ),
    ("identified", rf"(?i)identified by [^\n]{{1,200}}? replace {_ARGUMENT}"),
    *(
        (command, rf"\b{command}[^\n]{{0,300}}?{_GAP}(?:{flags}){_ARGUMENT}")
        for command, flags in _SECRET_FLAGS.items()
    ),
    (
        "-u|curl",
        rf"""(?<![\w-])(?:-[a-zA-Z]{{0,3}}[uU]|--(?:proxy-)?user)(?:{_GAP}|=)?['"]?(?!\d+:\d+\b)[\w.@\\-]{{0,80}}+[:%,]{_ARGUMENT}""",
    ),
    ("[parameters: ", r"\[parameters: ((?:(?!\](?:\n|\\n|$| ?\(Background))[^\n])*+)"),
    (
        "param|bind",
        r"(?i)\b(?:parameters|params|bind(?:s| values| variables))[:=] ?"
        r"([(\[{](?:[(\[{][^)\]}\n]*+[)\]}]?|'[^'\n]*+'|[^)\]}\n])*+[)\]}]?|\$1 = [^\n]*+)",
    ),
    (
        "input_value=",
        r"(?i)(?:password|secret|token|key)\n[^\n]{0,200}?input_value=([^\n]{0,200}), input_type",
    ),
    (
        "credentials in profile",
        r"Credentials in profile [^\n]{1,200}? invalid: ([^\n]{1,200}?) is not of type",
    ),
    ("failing row", r"Failing row contains \(([^\n]*+)"),
    (")=(", r"\)=\(((?:(?!\) (?:already|is |conflicts))[^\n])*+)"),
)
_BY_CUE = [(cue, patterns) for cues, *patterns in _RULES for cue in cues.split("|")]
_EMAIL = (
    r"(?<![\w.+%'-])'?(?:([\w.+%'-]{1,64}+(?<!')@(?!openssh\.com)(?:[\w-]{1,63}+\.){1,8}(?!service\b)[^\W\d_]{2,24}+)"
    r"|((?:(?!%40)[\w.+-]){1,64}+%40[\w.-]{4,80}+))"
)
_NOT_MAILBOXES = ("abfs://", "abfss://", "wasb://", "wasbs://")  # container@account
_CARD = (
    r"(?<![A-Za-z\d.-])(?:[3-6]\d|2[2-7])\d\d(?:\d{9,15}|(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})(?![\w-]|\.\d)"
)


def shaped_spans(text: str) -> list[Span]:
    lowered = text.lower()
    found = list(named_spans(text))
    for pattern in {pattern for cue, patterns in _BY_CUE if cue in lowered for pattern in patterns}:
        found += (match.span(match.lastindex or 0) for match in re.finditer(pattern, text))
    if "@" in text or "%40" in text:
        found += _emails(text, {end for _, end in found})
    found += (match.span() for match in re.finditer(_CARD, text) if _passes_luhn(match[0]))
    return [(start, end) for start, end in found if start < end]


def _emails(text: str, hidden_ends: set[int]) -> Iterator[Span]:
    for match in re.finditer(_EMAIL, text):
        start, end = match.span(match.lastindex or 0)
        is_password_and_host = text.find("@", start, end) in hidden_ends
        is_account = text.endswith(_NOT_MAILBOXES, 0, start) or match[0].startswith("git@")
        if not (is_password_and_host or is_account):
            yield start, end


def _passes_luhn(number: str) -> bool:
    digits = [int(char) for char in reversed(number) if char.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
