"""What a logger puts before a line: a container's label, the time, its own name and the level."""

import re
from functools import cache
from typing import NamedTuple

LABEL = r"\[(?!(?i:error|warn|fatal|info|debug))[a-z][a-z0-9-]{0,62}\](?: logs:)?(?: |$)"
TIME = (
    r"(?:\d{2,4}[-/]\d\d[-/]\d\d[T ,]{1,2})?"
    r"(?:\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d| UTC)?|\d\d?:\d\d[AP]M)"
)
_ZONE = r"(?: [A-Z]{3,5}| [+-]\d\d)(?=\])"
_AFTER_TIME = r"(?: std(?:out|err) [FP])?(?:[ \t]|$|(?<=\])(?=[\[{])|(?:: ?|\|)(?=[A-Z]{4}))"
_LEVELS = "TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL|SEVERE"
_TAG = r"(?:\[[^\]\n]{1,80}\]|\{+[\w.:-]{1,80}\}+)"
_NAME = r"[\w.$][\w.$-]{0,120}(?::[\w.<>]{1,60}){0,2}"
_GAP = r" {1,8}(?:[-|] )?"
# It may be empty. It takes one space after it and no more, since the indentation that follows has a meaning.
PREFIX = (
    rf"(?P<label>{LABEL})?"
    rf"(?:\[?(?P<time>{TIME}(?:{_ZONE})?)\]?{_AFTER_TIME}){{0,4}}"
    r"(?:(?P<initial>[IWEF])\d{4} [\d:.]{8,18} (?: {0,8}\d+ \S{1,120}\] )?"  # Go's klog
    # With no time before it, a level is known only by its brackets or by standing first.
    rf"|(?P<logger>(?(time) {{0,4}}|(?=[^\[\n]{{0,250}}\[))(?:[-|] )?"
    rf"(?:{_TAG}(?:{_GAP})?){{0,3}}?(?:(?:{_TAG}|{_NAME}){_GAP}){{0,2}}?(?(time)|(?=\[)))??"
    rf"(?:\[ ?(?P<bracketed>{_LEVELS}|{_LEVELS.lower()}|{_LEVELS.title()}) *\]"
    rf"|(?P<level>{_LEVELS}|(?(time)(?:DBG|INF|WRN|ERR|FTL)|(?!)))\b(?:/[\w-]{{1,40}}\])?(?![=/-]\w))"
    r"(?::[\w.]{1,80}:(?! )| {1,8}\| [\w.:<>]{1,100} -(?: |$)|(?: {0,8}[-|](?!\S)| ?:)?[ \t]?))?"
)
_INITIALS = {"D": "debug", "T": "debug", "I": "info", "N": "info", "W": "warning", "E": "error"}


class Prefix(NamedTuple):
    end: int
    is_labelled: bool
    time: str  # the last, if there are several
    logger: str  # all that stands between the time and the level
    level: str  # debug, info, warning, error, critical or nothing


def prefix_of(line: str) -> Prefix:
    found = _prefix().match(line)
    assert found
    word = found["initial"] or found["bracketed"] or found["level"]
    level = _INITIALS.get(word[0].upper(), "critical") if word else ""
    return Prefix(found.end(), bool(found["label"]), found["time"] or "", found["logger"] or "", level)


def dated_prefix(line: str) -> Prefix | None:
    """One that starts with a date and has a level, as each entry of a task's log does."""
    prefix = prefix_of(line) if re.match(r"\[?\d{4}-", line) else None
    return prefix if prefix and prefix.level else None


@cache
def _prefix() -> re.Pattern[str]:
    return re.compile(PREFIX)
