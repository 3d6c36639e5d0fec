"""Values whose name says that they are secret, in any syntax that pairs the two."""

import re
from collections.abc import Iterator
from string import ascii_letters, digits
from typing import NamedTuple

from .names import NAME, holds_secret, is_doubtful, is_harmless, looks_random, may_name_a_secret, secret_name
from .registered import Span

_QUOTE = r"""(?:\\{0,7}["']|&quot;|%22)"""
_JOINT = rf"""(?x:
    (?P<record>{_QUOTE}?(?:,\ ?{_QUOTE}(?:type|description){_QUOTE}:[^,{{}}\n]{{1,80}}+)?[,\s]{{1,120}}+
        {_QUOTE}?(?:parameter|option)?_?value{_QUOTE}?\ ?[:=]\ ?(?:\n[ \t]{{0,120}}+(?={_QUOTE}))?)
    | {_QUOTE}?(?:\]|%5D)?[ \t]{{0,120}}+(?P<sign>=>|->|:=|\\?=|:|%3D|%3A|(?<=\w)\.{{4,80}}+)[ \t]{{0,120}}+
        (?:[>|][\d+-]{{0,2}}\ {{0,9}}(?P<newline>\r?\n|\\n){{1,9}}(?P<indent>\ {{1,120}})|\n[ \t]{{0,120}}+)?
    | (?P<listed>{_QUOTE},\ ?)(?=b?{_QUOTE})
    | (?P<comma>,)(?=[^\s()]{{1,4096}}+\))
    | (?P<tag>(?:</(?:name|key)>\s{{0,120}}+<(?:value|string))?>)
    | (?P<space>[ \t]{{0,9}}+\n[ \t]{{0,120}}+(?=["']|[^\s|]{{8}})
        | [ \t]{{1,120}}+(?:is\ |was\ |FOR\ \S{{1,80}}\ =\ )?)
)"""
_VALUE = rf"""(?x:
    (?:[bruEN$]|SecretStr\()?(?P<quote>{_QUOTE})
        (?P<quoted>(?:(?P=quote){{2}}(?=\w)|'\\''|'"'"'|(?!(?P=quote))(?:\\{{1,15}}+["']|.))*+)
    | (?P<bracketed>
        (?:\{{(?:\{{[^{{}}\n]*+\}}|\}}\}}(?=\w)|[^}}\n])*+\}}?|\([^)\n]*+\)?|\[[^\]\n]*+\]?)(?:\w[^\s;]*+)?
    )
    | (?P<bare>(?:(?![;&,]\ ?[\w.\ -]{{1,40}}=|(?:\\{{0,15}}+["']|[;,)\]}}])++(?:\s|$|\\{{1,15}}+n|\x1b)
        |\\{{0,15}}+["'][,:)\]}}]|\\{{1,15}}+n|</|\x1b)\S)++)
)"""
_PAIR = f"(?i){NAME}{_JOINT}"
# Pairs that no joint describes, each after a word that the lower-cased text must hold.
_OTHER_PAIRS = (
    (
        "value",
        rf"""(?i)\{{\s{{0,120}}+{_QUOTE}value{_QUOTE}: ?({_QUOTE})(?P<value>(?:(?!\1)[^\n]){{1,4096}}+)\1,"""
        rf"\s{{0,120}}+{_QUOTE}(?:name|key){_QUOTE}: ?{_QUOTE}(?P<name>[\w./-]++)",
    ),
    ("- value: ", r"(?m)^( *+)- value: (?P<value>[^\n]++)\n\1  (?:name|key): (?P<name>[\w./-]++)"),
    ("form-data", r'form-data; name="(?P<name>[\w.-]++)"\n\n(?P<value>[^\n]++)'),
)
_PLAIN_WORD = r"[A-Za-z][a-z]{0,19}(?:[-'_][a-z]{1,12}){0,3}|[A-Z]{1,12}|\d{1,3}|\W*"
# What follows "password:" in a sentence about one.
_PROSE = frozenset(
    """a access an and argument authentication bad can cannot could denied empty error expected expired failed
    false field for has in incorrect input invalid is missing must no none not null of or permission please
    rejected required revoked should the this timeout too true unable unauthorized unknown value was wrong yes
    you your""".split()  # noqa: SIM905
)
# These begin a complaint when more words follow, though one alone could be a poor password.
_COMPLAINT = (
    r"(?i)(?:certificate|command|connection|context|database|deadlock|execution|operation|parameter|request|secret"
    r"|server|service|signature|timed|token|unbound|unexpected|user) [\"'a-z]"
)
_GLANCE = 200  # characters of a value
_LOOSE_SIGNS = (":", "->")  # which sentences use too


class _Place(NamedTuple):
    name: re.Match[str]  # from its telling word up to the value
    prefix: str  # the part of the name before that word
    opening: str  # what stands before the name

    @property
    def is_flag(self) -> bool:
        return self.prefix.startswith("-")

    @property
    def begins_line(self) -> bool:
        return self.opening.rstrip(" \t")[-1:] in ("", "\n")

    @property
    def is_setting(self) -> bool:
        is_loose = self.name["sign"] in _LOOSE_SIGNS
        return bool(not is_loose or self.name["password"] or self.prefix or re.search("[_\"']", self.name[0]))


def named_spans(text: str) -> Iterator[Span]:
    if not may_name_a_secret(text):
        return
    pair, position = re.compile(_PAIR), 0
    while name := pair.search(text, position):
        if span := _value_of(name):
            yield span
            position = span[1]
        else:  # the suffix may hold a more telling word
            position = name.start("suffix") if name["suffix"] else name.end()
    yield from _other_pairs(text)


def _other_pairs(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for cue, pattern in _OTHER_PAIRS:
        for found in re.finditer(pattern, text) if cue in lowered else ():
            if (name := secret_name(found["name"])) and holds_secret(name, found["value"]):
                yield found.span("value")


def _value_of(name: re.Match[str]) -> Span | None:
    text = name.string
    if name["indent"]:
        return None if is_doubtful(name) else (name.end(), _end_of_block(name))
    before = text[max(name.start() - 120, 0) : name.start()]
    prefix = before[len(before.rstrip("_.-" + ascii_letters + digits)) :]
    place, value = _Place(name, prefix, before.removesuffix(prefix)), re.compile(_VALUE)
    if not (_is_pair(place) or name["listed"] or place.begins_line):
        return None
    # A value that is turned down is read again for each name in it, so the first look is a short one.
    found = value.match(text, name.end(), name.end() + _GLANCE)
    if not (found and _is_secret(place, found)):
        return None
    found = value.match(text, name.end()) or found
    start, end = found.span(found.lastgroup or 0)
    rest = _rest_of_field(place, end) if found["bare"] else _rest_of_quote(found)
    return start, rest or end


def _is_pair(place: _Place) -> bool:
    name, prefix, opening = place
    if name["listed"]:  # a command's arguments or a header's tuple, but not a list of columns
        return place.is_flag or opening.rstrip("b\\'\" ").endswith("(")
    if name["comma"]:  # Scala prints a pair so
        return opening.endswith("(") and "." in prefix
    if name["tag"]:
        return opening.endswith(("<", ":")) or name["tag"] != ">"
    if name["space"]:
        word = name[0].removesuffix(name["space"]).removesuffix(name["suffix"] or "")
        is_sql = word.isupper() or word.lower().startswith("identified")
        endings = ("key", "token", "secret") if prefix.endswith("_") else ("key", "token")
        return place.is_flag or is_sql or bool(name["password"]) or word.lower().endswith(endings)
    return True


def _is_secret(place: _Place, found: re.Match[str]) -> bool:
    name = place.name
    value, after = found[found.lastgroup or 0], name.string[found.end() : found.end() + 40]
    if is_harmless(name, value) or _is_another_pass(place, value, after):
        return False
    if _is_line_of_settings(place, value, after):
        return True
    if not _is_pair(place):
        return bool(name["listed"]) and looks_random(value)
    if is_doubtful(name) or _is_a_parsers_token(place):
        return looks_random(value)
    if "\n" in name[0] and not (name["record"] or name["tag"]):
        return _is_value_below(place, found, after)
    if _may_be_a_subject(place, found, after):
        return looks_random(value)
    if found["bracketed"]:  # in a sentence, brackets hold a remark
        return place.is_setting and not name["space"]
    return not (found["bare"] and _is_prose(place, value))


def _is_another_pass(place: _Place, value: str, after: str) -> bool:
    """As in dbt's `PASS=3 WARN=0` and `PASS unique_orders_id`, or advice to `pass nested=True`."""
    name = place.name
    if place.prefix or name["suffix"] or name["word"].lower() != "pass":
        return False
    is_count = value.isdigit() and (len(value) < 4 or re.match(r"(?i),? (?:warn|fail|error|skip)", after))
    is_verdict = name[0].startswith(("PASS ", "PASS:")) and not looks_random(value)
    is_verb = name["space"] and ("=" in value or not re.search(r"\d", value))
    return bool(is_count or is_verdict or is_verb)


def _is_a_parsers_token(place: _Place) -> bool:
    is_complaint = re.search(r"(?i)(?:error|unexpected|unrecognized|near) $", place.opening)
    return bool(is_complaint and not place.prefix and place.name["word"].lower() == "token")


def _is_line_of_settings(place: _Place, value: str, after: str) -> bool:
    """A name and a value with a line to themselves need no sign between them, as in spark-defaults.conf."""
    name = place.name
    if not (name["space"] and name["space"].strip(" \t") == "" and place.begins_line and after[:1] in "\r\n"):
        return False
    return looks_random(value) or ("." in place.prefix and not name["suffix"] and value.lower() not in _PROSE)


def _is_value_below(place: _Place, found: re.Match[str], after: str) -> bool:
    """The next line may as well be another setting, or an error after a prompt."""
    if found["quote"]:
        is_awaited = place.name["sign"] or place.is_flag or place.name["word"].isupper()
        return bool(is_awaited) and not after.lstrip("\\\"'").startswith(":")
    return looks_random(found[0]) and not re.search(r"^[-\[({]|[:=][^=]|:$", found[0])


def _may_be_a_subject(place: _Place, found: re.Match[str], after: str) -> bool:
    """`token_transfers: deadlock detected` names a table, a file or a logger, and then what went wrong."""
    name = place.name
    if not name["suffix"] or place.is_flag:
        return False
    if name["sign"] not in _LOOSE_SIGNS:
        return bool(name["space"])
    is_quoted = found["quote"] or re.search("[\"']", name[0])
    return not (is_quoted or (after[:1] in "\r\n,}'\"" and "." not in name["suffix"]))


def _is_prose(place: _Place, value: str) -> bool:
    name, word = place.name, value.rstrip(".:!?")
    is_plain = bool(re.fullmatch(_PLAIN_WORD, word))
    if name["space"]:
        if place.is_flag or name[0].lower().startswith("identified"):
            return word.startswith("-") or word.lower() in _PROSE
        is_long = len(word) >= 16 and re.search(r"\d", word)
        return is_plain or not (name["password"] or is_long or (place.prefix and looks_random(word)))
    if name["sign"] not in _LOOSE_SIGNS:
        return is_harmless(name, word)
    is_status = re.fullmatch(r"\d{3,4}", word) and not name["password"]
    is_code = is_status or re.fullmatch(r"[A-Z][A-Za-z]+(?:Error|Exception)", word)
    is_sentence = is_plain and (not place.is_setting or re.compile(_COMPLAINT).match(name.string, name.end()))
    return word.lower() in _PROSE or bool(is_code or is_sentence)


def _end_of_block(name: re.Match[str]) -> int:
    """A YAML block, which a repr may have escaped, ends at a line that is indented less and not blank."""
    newline = rf"(?:\r?\n|{re.escape(name['newline'])})"
    outdent = re.compile(rf"{newline}(?!{name['indent']}| *+{newline})").search(name.string, name.end())
    return outdent.start() if outdent else len(name.string)


def _rest_of_field(place: _Place, end: int) -> int | None:
    """A value may hold spaces where something else ends it: in ODBC, XML, a list or a file of settings."""
    name, _, opening = place
    line = opening.rstrip(" ").removesuffix("export")
    if name["tag"]:
        field = r"[^<\n]{0,200}+(?=<)"
    elif place.is_flag and name["space"]:  # more arguments follow
        return None
    elif opening.endswith(";"):
        field = r"[^;\n]{0,200}+(?=;)| \S++$"
    elif name["sign"] == "=" and opening.endswith(("'", '"')):
        field = (
            rf"(?:(?!\\{{1,15}}+[n{opening[-1]}])[^=\n{opening[-1]}]){{0,80}}+(?=\\{{0,15}}+{opening[-1]})"
        )
    elif line.endswith("\n") or "\n" in (name["record"] or ""):
        field = r"[^=\n]{0,200}+(?=\n|$)"
    elif line[-1:] in ("", "'", '"'):  # the first of several lines; a message of one goes on after the value
        field = r"""[^=\n'"]{0,200}+(?=\n)"""
    else:
        return None
    found = re.compile(field).match(name.string, end)
    return found and found.end()


def _rest_of_quote(value: re.Match[str]) -> int | None:
    """A shell, YAML and a narrow terminal all print a value of several lines between one pair of quotes."""
    quote = (value["quote"] or " ")[-1]
    is_open = quote in "'\"" and value.string.startswith("\n", value.end())
    if not (is_open and re.match(r"[\w{+/]", value["quoted"])):
        return None
    rest = rf"\n(?:(?!\\{{0,15}}+{quote})[\s\S]){{0,8000}}+(?=\\{{0,15}}+{quote}(?:[\n,)\]}}]|$))"
    found = re.compile(rest).match(value.string, value.end())
    return found and found.end()
