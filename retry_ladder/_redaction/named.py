"""Values whose name says that they are secret, in any syntax that pairs the two."""

import re
from collections.abc import Iterator
from string import ascii_letters, digits

from .registered import Span

_CUES = "pass|pw|secret|token|key|cred|auth|sig(?!nal)|sas|sess|identified|code=|bearer|webhook"

_NAME = r"""(?x:(?:
    (?P<password>pass(?:words?|wd|phrase|code)|pwd|(?<![a-z])pass|(?<=db)pass|(?<=_)pw|
        (?<=key)pass|(?<=store)pass|(?<=ssh)pass)
    | secrets? | token | credentials? | creds | signature | (?<![a-z])(?:auth|sig|sas|sessionid|session_id)
    | (?:api|access|secret|private|account|subscription|encryption|signing|license|fernet|master|client
        |app|application|functions?|auth|ssh|shared|service|admin|consumer|write|sas)[_.\ -]?keys?
    | (?-i:(?<=[A-Z]_)(?<!PRIMARY_)(?<!FOREIGN_)(?<!PARTITION_)(?<!SORT_)KEY)
    | (?<=[?&])(?:key|code(?==\S{12}))
    | (?<=[a-z]_)key(?=['"]?[:=]\ ?['"]?[A-Za-z_-]{0,30}+\d[\w-]{10})
    | account\.key\.[\w.]{1,80}+ | keyfile_dict | auth[_-]?header | (?<![a-z])bearer | webhook[_-]?url
    | auth\.user\.info
    | identified\ (?:with\ \w{1,40}\ )?by
)(?:[_.-]?(?:id|key|value|hash|b64|base64|string|data|content|json|confirmation|binary|pem|\d))?
(?-i:(?:_[A-Z0-9]{1,12}){1,2}(?==))?)"""
_QUOTE = r"""(?:\\{0,7}["']|&quot;|%22)"""
_JOINT = rf"""(?x:
    (?:{_QUOTE})?[,\s]{{1,40}}+(?:{_QUOTE})?value(?:{_QUOTE})?[:=]\ ?
    | (?:{_QUOTE})?(?:\]|%5D)?[ \t]{{0,40}}+(?P<sign>=>|:=|=|:|%3D|%3A)[ \t]{{0,40}}+
        (?:[>|][\d+-]{{0,2}}\ {{0,9}}(?P<newline>\r?\n|\\n){{1,9}}(?P<indent>\ {{1,40}})|\n\ {{0,40}}(?="))?
    | (?P<listed>{_QUOTE},\ ?)(?=b?{_QUOTE})
    | (?P<tag>(?:</name>\s{{0,20}}<value)?>)
    | (?P<space>\ {{1,9}}+(?:is\ |was\ |FOR\ \S{{1,80}}\ =\ )?)
)"""
_VALUE = rf"""(?x:
    (?:[bruE]|SecretStr\()?(?P<quote>{_QUOTE})
        (?P<quoted>(?:(?P=quote){{2}}(?=\w)|(?!(?P=quote))(?:\\{{1,15}}+["']|.))*+)
    | (?P<bracketed>
        (?:\{{(?:\{{[^{{}}\n]*+\}}|\}}\}}(?=\w)|[^}}\n])*+\}}?|\([^)\n]*+\)?|\[[^\]\n]*+\]?)(?:\w[^\s;]*+)?
    )
    | (?P<bare>(?:(?![;&,]\ ?[\w.\ -]{{1,40}}=|(?:\\*+["']|[;,)\]}}])++(?:\s|$)
        |\\*+["'][,:)\]}}]|\\n|</)\S)++)
)"""
# The look-ahead, at the first two letters of every name, spares most places the long list.
_PAIR = rf"(?i)(?=[abcefiklmpstw][acdehilnoprsuw]){_NAME}{_JOINT}"
_PLAIN_WORD = r"[A-Za-z][a-z]{0,19}(?:[-'_][a-z]{1,12}){0,3}|[A-Z]{1,12}|\d{1,3}|\W*"
# What follows "password:" in a sentence about one.
_PROSE = frozenset(
    """a access an and argument authentication bad can cannot could denied empty error expected expired failed
    false field for has in incorrect input invalid is missing must no none not null of or permission please
    rejected required revoked should the this timeout too true unable unauthorized unknown value was wrong yes
    you your""".split()  # noqa: SIM905
)


def named_spans(text: str) -> Iterator[Span]:
    if not re.search(_CUES, text.lower()):  # the patterns are slow to compile
        return
    pair, value, position = re.compile(_PAIR), re.compile(_VALUE), 0
    while name := pair.search(text, position):
        position = name.end()
        if name["indent"]:
            position = _end_of_block(name)
            yield name.end(), position
            continue
        before = text[max(name.start() - 60, 0) : name.start()]
        prefix = before[len(before.rstrip("_.-" + ascii_letters + digits)) :]
        opening = before.removesuffix(prefix)
        if _is_pair(name, prefix, opening) and (found := value.match(text, position)):
            start, end = found.span(found.lastgroup or 0)
            # Brackets in a sentence hold a remark, not a value.
            is_remark = found["bracketed"] and (name["space"] or not _is_setting(name, prefix))
            if is_remark or (found["bare"] and _is_prose(name, prefix, found["bare"])):
                continue
            if found["bare"] and (rest := _rest_of_field(name, opening, end)):
                end = rest
            if start < end:
                yield start, end
            position = max(end, position)


def _end_of_block(name: re.Match[str]) -> int:
    """A YAML block, which a repr may have escaped, ends at a line that is indented less and not blank."""
    newline = rf"(?:\r?\n|{re.escape(name['newline'])})"
    outdent = re.compile(rf"{newline}(?!{name['indent']}| *+{newline})").search(name.string, name.end())
    return outdent.start() if outdent else len(name.string)


def _is_pair(name: re.Match[str], prefix: str, opening: str) -> bool:
    is_flag = prefix.startswith("-")
    if name["listed"]:  # a command's arguments or a header's tuple, but not a list of columns
        return is_flag or opening.rstrip("b\\'\"").endswith("(")
    if name["tag"]:
        return opening.endswith(("<", ":")) or name["tag"] != ">"
    if name["space"]:
        word = name[0].removesuffix(name["space"])
        is_sql = word.isupper() or word.lower().startswith("identified")
        return is_flag or is_sql or bool(name["password"]) or word.lower().endswith(("key", "token"))
    return True


def _is_prose(name: re.Match[str], prefix: str, value: str) -> bool:
    word = value.rstrip(".:!?")
    is_plain = bool(re.fullmatch(_PLAIN_WORD, word))
    if name["space"]:
        is_command = prefix.startswith("-") or name[0].lower().startswith("identified")
        if is_command:
            return word.startswith("-") or word.lower() in _PROSE
        return is_plain or not (name["password"] or (len(word) >= 16 and re.search(r"\d", word)))
    if name["sign"] != ":":
        return word in ("None", "null", "True", "False", "true", "false")
    is_status = re.fullmatch(r"\d{3,4}", word) and not name["password"]
    is_code = is_status or re.fullmatch(r"[A-Z][A-Za-z]+(?:Error|Exception)", word)
    return word.lower() in _PROSE or bool(is_code) or (is_plain and not _is_setting(name, prefix))


def _is_setting(name: re.Match[str], prefix: str) -> bool:
    return bool(name["sign"] != ":" or name["password"] or prefix or re.search(r"""[_"']""", name[0]))


def _rest_of_field(name: re.Match[str], opening: str, end: int) -> int | None:
    """A value may hold spaces where something else ends it: in ODBC, XML, a list or a file of settings."""
    if name["tag"]:
        field = r"[^<\n]{0,200}+(?=<)"
    elif opening.endswith(";"):
        field = r"[^;\n]{0,200}+(?=;)| \S++$"
    elif name["sign"] == "=" and opening.endswith(("'", '"')):
        field = rf"[^=\n{opening[-1]}]{{0,80}}+(?={opening[-1]})"
    elif opening.rstrip(" ").removesuffix("export").endswith("\n"):
        field = r"[^=\n]{0,200}+(?=\n|$)"
    else:
        return None
    found = re.compile(field).match(name.string, end)
    return found and found.end()
