"""dbt's account of a run: one error for each node that failed, or for the run as a whole."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..._failure import UNCLEAR
from ..._redaction import without_colours
from ..lines import Line
from ..parsed_error import ParsedError

_KIND = r"(Database|Compilation|Runtime|Parsing|Dependency|Validation|Internal|Recursion|Syntax) Error"
_IN_NODE = r" in (?:\w+ ){1,2}\S+(?: \(.*\))?"
_STOPPED = r"Encountered an error(?: while [\w ]+)?:"
_HEADING = re.compile(rf"\s*(?:(?:{_STOPPED} )?{_KIND}(?:{_IN_NODE})?|Failure{_IN_NODE}|{_STOPPED})\s*$")
_THREAD = re.compile(r"^\[(?:MainThread|Thread-.{3}|ThreadPool)\]:(?: |$)")  # in --log-format debug
_TOTALS = re.compile(r"\s*Done\. PASS=\d+ WARN=\d+ ERROR=(\d+)")
_FAILED_NODE = re.compile(r"\d+ of \d+ (?:ERROR|FAIL)\b")
_SURELY_DBT = re.compile(
    rf"\s*(?:Running with dbt|Done\. PASS=|\d+ of \d+ (?:START|ERROR|FAIL) .* \[|dbt Cloud |{_STOPPED}"
    rf"|(?:{_KIND}|Failure){_IN_NODE}\s*$|(?:Database|Compilation) Error\s*$)"
)
# These hold the project's names, or sound like errors, and never tell a cause.
_PROGRESS = re.compile(
    r"\d+ of \d+ [A-Z]{2,}|Unable to do partial parsing|Found \d+ \w+,|Completed with \d|CANCEL query "
    r"|Command `.*` (?:failed|succeeded) at|An error was encountered while trying to flush"
    r"|dbt Cloud (?:job run \d+|failed step|last run step)"
)
_AFTER_A_MESSAGE = re.compile(r"\s*(?:compiled (?:[Cc]ode|SQL) at|Done\.|See test failures|Warning in )")
_LONGEST_MESSAGE = 400  # lines
_KEPT_AT_EACH_END = 15

# Python's and Java's frames, dbt's stack of macros, and the caret under a query.
_FRAMES = (
    r"""(?m)^( *)File ".*\n?(?:\1 +\S.*\n?){0,3}|^[ \t]*(?:at \S+\(.*|> (?:in|called by) .*|\^+ *)$\n?"""
)
_EXCERPTS = r"(?m)^LINE \d+: .*|^line \d+\n.*|^\d+ +\| .*|^== SQL\b[\s\S]*| \([\w./-]+\.(?:sql|yml|py|csv)\)"
# Not Postgres's own catalogue, a status or a SQLSTATE, nor a key or a value of a server's reply.
_NAME = r"""(?<!\w)(?<!['"]:)(?<!['"]: )(['"`])(?!pg_|(?:\d\w{2,4}|HY\w{3})\1)[\w.-]+\1(?!: ?['"\[{\d])"""

_SETTINGS = (
    r"Could not find (?:profile|adapter|selector)|Credentials in profile|does not have a target named"
    r"|dbt_project\.yml (?:found|file is invalid)|trying to read your profiles\.yml|Found a cycle"
    r"|Invalid --project-dir|not supported with the '.*' package|could not find a macro with the name"
)
# dbt builds under these names and then swaps. Another run of the model, live or killed, is in the way.
_SCRATCH = r"__dbt_(?:tmp|backup)\w{0,40}['\"`\]]?"
_TWO_RUNS = (
    rf"(?im)^(?!.*\b(?:column|constraint) ).*(?:{_SCRATCH} (?:already exists|does not exist|was not found)"
    rf"|(?:already exists:|already an object named|invalid object name) .*{_SCRATCH})"
)
_TAKEN = r"(?im)^(?!.*\b(?:column|constraint|key) ).*(?:already exists|already an object named).*"
# Postgres does not lock its catalogue, so two connections that change it at once trip over each other there.
_CATALOGUE_RACE = r'duplicate key value violates unique constraint "pg_\w+_index"'
_CATALOGUE = (
    r"\bpg_(?:class|type|namespace|attribute|attrdef|constraint|depend|description|index|proc|rewrite"
    r"|statistic|extension|database|authid|default_acl|toast_\d+)\b"
)
# A project's own guard raises a compilation error too, and may only be waiting for its input.
_WAITING = (
    r"(?i)\b(?:yet|try again|retry|not (?:ready|available|fresh)|stale|late|wait\w*|still \w+ing|in progress"
    r"|locked|no (?:new )?(?:rows|data|files|records)|is empty)\b"
)


class _Message(NamedTuple):
    headings: list[str]  # they may stand several deep
    said: str
    end: int

    @property
    def node(self) -> str:
        """Such as "model orders", or nothing for an error of the whole run."""
        nodes = (re.search(r"(?:Error|Failure) in (.+?)(?: \(|$)", heading) for heading in self.headings)
        return next((node[1] for node in nodes if node), "")


def dbt_errors(printed: Sequence[Line]) -> tuple[tuple[ParsedError, ...], int]:
    """Those since dbt last ended well, and where its account ends."""
    lines = list(map(_plain, printed))
    if not any(_SURELY_DBT.match(line.text) for line in lines):
        return (), 0
    totals = {i: int(found[1]) for i, line in enumerate(lines) if (found := _TOTALS.match(line.text))}
    start = max((position + 1 for position, errors in totals.items() if errors == 0), default=0)
    messages = list(_messages(lines, start))
    failures = _distinct(map(_parsed, messages))
    last = max(totals, default=-1)
    unsummed = sum(bool(_FAILED_NODE.match(line.text)) for line in lines[last + 1 :])
    if len({message.node for message in messages}) < (unsummed or totals.get(last, 0)):
        failures += (ParsedError("dbt counted more errors than the output shows", UNCLEAR),)
    progress = (position + 1 for position, line in enumerate(lines) if _PROGRESS.match(line.text))
    return failures, max([start, last + 1, *progress, *(message.end for message in messages)])


def _distinct(errors: Iterable[ParsedError]) -> tuple[ParsedError, ...]:
    """One of each kind. Hundreds of tests may fail, and only so many errors of a failure are read."""
    firsts: dict[str, ParsedError] = {}
    for error in errors:
        firsts.setdefault(error.text if error.is_tentative else error.category or error.text, error)
    return tuple(firsts.values())


def _plain(line: Line) -> Line:
    """In JSON the colour codes were escaped, and so are still there."""
    is_plain = not line.text.startswith("[") and "\x1b" not in line.text
    return line if is_plain else line._replace(text=_THREAD.sub("", without_colours(line.text)))


def _messages(lines: Sequence[Line], position: int) -> Iterator[_Message]:
    while position < len(lines):
        first = position
        while position < len(lines) and _HEADING.match(lines[position].text):
            position += 1
        if position == first:
            position += 1
            continue
        headings = [line.text.strip() for line in lines[first:position]]
        said = _said(lines[position : position + _LONGEST_MESSAGE])
        position += len(said)
        if any(said):
            yield _Message(headings, _trimmed(said), position)


def _said(lines: Sequence[Line]) -> list[str]:
    said: list[str] = []
    first: Line | None = None
    for line in lines:
        if _AFTER_A_MESSAGE.match(line.text) or (_HEADING.match(line.text) and " in " in line.text):
            break
        if first and not (said[-1].endswith("error:") or _continues(first, line)):
            break
        first = first or (line if line.text.strip() else None)
        said.append(line.text.rstrip())
    return said


def _continues(first: Line, line: Line) -> bool:
    """dbt indents the whole of an exception's message, blank lines and all. Others end at a blank line."""
    if line.text[:1].isspace():
        return True
    is_an_exceptions = first.text[0].isspace() and not first.starts_entry
    return not line.starts_entry and (not line.text if is_an_exceptions else bool(line.text))


def _trimmed(said: Sequence[str]) -> str:
    kept = [line.strip() for line in re.sub(_FRAMES, "", "\n".join(said)).split("\n") if line.strip()]
    return "\n".join(kept[:_KEPT_AT_EACH_END] + kept[_KEPT_AT_EACH_END:][-_KEPT_AT_EACH_END:])


def _parsed(message: _Message) -> ParsedError:
    headings, said = message.headings, message.said
    kinds = re.findall(_KIND, " ".join(headings)) + re.findall(rf"(?m)^{_KIND}$", said)
    kind = kinds[-1] if kinds else ""
    if message.node:
        title = f"{f'{kind} Error' if kind else 'Failure'} in {message.node.removeprefix('node ')}"
    else:
        title = headings[-1].removesuffix(":")
    text = re.sub(_NAME, '"x"', re.sub(_EXCERPTS, "", said)).strip()
    name = "DatabaseError" if kind == "Database" else "Exception"
    error = ParsedError(text, shown=f"{title}: {said}", name=name)
    if settled := _clash(message) or _outcome(text):
        return error._replace(category=settled)
    likely = _likely_category(kind, text, said)
    return error._replace(category=likely, is_tentative=likely is not None)


def _clash(message: _Message) -> str | None:
    """With another connection, which may be another run of the same model."""
    said = re.sub(_EXCERPTS, "", message.said)
    if re.search(_CATALOGUE_RACE, said) or (re.search("(?i)__dbt_", said) and re.search(_TWO_RUNS, said)):
        return "transient"
    taken = re.search(_TAKEN, said)  # dbt had looked for the relation, and it was not there
    if taken and message.node.rpartition(" ")[2].lower() in re.findall(r"\w+", taken[0].lower()):
        return "transient"
    return None


def _outcome(text: str) -> str | None:
    """Of a test, or of a check that a source is fresh."""
    if re.match(r"Got \d+ results?, configured to fail|actual differs from expected", text):
        return "data"
    return UNCLEAR if text in ("", "None") or re.match(r"(?i)Status: (?:runtime )?error$", text) else None


def _likely_category(kind: str, text: str, said: str) -> str | None:
    # Under an alias, a model's relation has another name, so this may be a clash too.
    if any(re.search(sign, re.sub(_EXCERPTS, "", said)) for sign in (_TAKEN, _CATALOGUE)):
        return UNCLEAR
    is_the_projects = kind in ("Compilation", "Parsing", "Validation", "Syntax") or re.search(_SETTINGS, said)
    if not is_the_projects or kind == "Database":
        return None
    return UNCLEAR if re.search(_WAITING, text) else "permanent"
