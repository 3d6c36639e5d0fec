"""Numbers and codes that their place explains, and that would otherwise be too long or too odd to keep."""

import re
from collections.abc import Iterator

from ..registered import Span

_START, _END = r"(?<![\w.+-])", r"(?![\w@]|[.:/-]\w)"
_CLOCK = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:[.,]\d{1,9})?)?(?:Z|\ ?[+-][01]\d:?[03]0)?"
_UNITS = """(?:nano|micro|milli)?seconds?|millis|secs?|ms|ns|minutes?|mins?|hours?|days?|[kmgt]i?b|bytes?
    |bits?|char(?:acter)?s|rows?|records?|tokens|items|lines|columns|files|requests|attempts|retries|tries
    |connections|elements|messages|partitions|objects|entries|errors|pixels|values|fields"""
_AMOUNT = r"(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(?:\.\d{1,6})?"
_NAMED = r"""['"]?(?:\ is|\ was|\ of)?[\ :=(\[\#'"]{1,4}"""  # from a name to its value
_ERROR = r"(?i:err(?:or|no)?(?:[\ _]?(?:code|number))?|(?:exit|return|status|reason|sql)[\ _]?code|msg)"
_STATE = r"(?:\d[\dA-Z]|HY|HV|IM|P0|XX|F0|S0|S1)[\dA-Z]{3}"

# All that each matches is vouched for, or its group if it has one.
_PLACES = (
    # A date alone may be a date of birth.
    rf"{_START}20[2-9]\d[-/]\d\d[-/]\d\d[T\ ](?!00:00:00(?![.,]0*[1-9])){_CLOCK}{_END}",
    rf"(?<![\w.+-])(?<!\w:){_CLOCK}{_END}",
    rf"(?<!\d[\ ,]){_START}{_AMOUNT}\ ?(?i:{_UNITS})(?:/s)?{_END}",
    rf"{_START}(?:(?:\d{{1,5}}(?:\.\d{{1,9}})?(?:[smhd%]|us|[KMGT]i)){{1,4}}|\d{{6,8}}s){_END}",
    rf"{_START}(?:\d{{1,4}}(?:\.\d\d?)?[kKMGgx]){_END}",
    rf"{_START}[1-9]\d?0{{3,7}}(?![\w@]|[\ .,:/-]\d)",  # a round number is a limit
    rf"(?i:\b(?:status|code|http|returned|exit|signal|attempt|error|errno|rc)){_NAMED}"
    rf"(-?\d{{1,4}})(?!\ \d){_END}",
    rf"\b{_ERROR}{_NAMED}(-?\d{{5,6}}|[A-Z]{{1,8}}[-_]?\d{{2,6}}[A-Z]?)(?!\ \d){_END}",
    rf"(?i:\b(?:code|port|pid|process|line|column|char|position|row|index|limit|offset|size|length))"
    rf"{_NAMED}(-?\d{{5}})(?!\ \d){_END}",
    rf"(?i:retry-after){_NAMED}(\d{{1,6}}){_END}",
    rf"(?i:state|pgcode){_NAMED}({_STATE}){_END}",
    rf"(?:\d\ \(|\[|\(')({_STATE})(?:[)\]]|',)",
    r"(?m:^|(?<=Error:\ )|(?<=Exception:\ ))"
    r"(?:\(\d{5},|\d{6}(?=\ \(\w{5}\))|[A-Z]{2,8}-?\d{3,4}[A-Z]?(?=:\ ))",
    r"(?<![\w])[(\[]\d{5}[)\]]|(?<![\w.])-2147\d{6}\b",  # the second is a Windows error
    rf"{_START}0x[8Cc]0[\dA-Fa-f]{{6}}{_END}",  # a Windows error in hex
    rf"(?<=byte\ )0x[\dA-Fa-f]{{1,2}}{_END}",
    rf"{_START}(?:[245]\d\d[\ -])?[245]\.[0-7]\.\d{{1,3}}{_END}",  # SMTP
    rf"(?:(?<=[=<>])|(?<=version\ )|\bv|(?<=HTTP/))\d{{1,2}}\.\d{{1,2}}(?:\.\d{{1,3}})?{_END}",
    rf"{_START}(?:127\.0\.0\.1|0\.0\.0\.0)(?::\d{{1,5}})?{_END}",
    r"(?:localhost|\.[a-z]{2,8}):(\d{1,5})(?::\d{1,3})?(?![\w@])",  # a port, or a line of a file
)


def explained(text: str) -> Iterator[Span]:
    if re.search(r"\d", text):
        for place in _PLACES:
            found = re.finditer(place, text, re.VERBOSE | re.ASCII)
            yield from (match.span(match.lastindex or 0) for match in found)
