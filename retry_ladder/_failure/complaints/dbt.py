"""dbt's account of a run: one complaint for each node that failed, or for the run as a whole."""

import re
from collections.abc import Iterator, Sequence

from ..complaint import Complaint
from ..vendors.table import UNCLEAR
from .lines import Line
from .wording import may_pass

_KINDS = r"Database|Compilation|Runtime|Parsing|Dependency|Validation|Internal|Recursion|Syntax"
_NODE = r"in (?:\w+ ){1,2}\S+(?: \(.*\))?"
_HEADING = re.compile(
    rf"\s*(?:(?P<kind>{_KINDS}) Error(?: {_NODE})?|Failure {_NODE}|Encountered an error.*:)\s*$"
)
_TOTALS = re.compile(r"\s*Done\. PASS=\d+ WARN=\d+ ERROR=(\d+)")
_AFTER_A_MESSAGE = re.compile(
    r"\s*(?:compiled [Cc]ode at|Done\. PASS=|See test failures|Warning in |Traceback )"
)
_SURELY_DBT = re.compile(
    rf"Running with dbt|Done\. PASS=|(?:{_KINDS}) Error\b|Failure {_NODE}|Encountered an error:"
)
_NAMES = r"""(?<!\w)(?:'[\w.-]+'|"[\w.-]+")|^\s*\^\s*$|^\s*> (?:in|called by) .*|^\s*LINE \d+: .*"""
_SETTINGS = (
    r"Could not find (?:profile|adapter)|dbt_project\.yml|Credentials in profile|does not have a target named"
    r"|profiles\.yml|Could not find selector|Found a cycle|Invalid --project-dir"
)
_MOST_LINES = 30  # of one message


def dbt_complaints(lines: Sequence[Line]) -> tuple[tuple[Complaint, ...], int]:
    """Those since dbt last ended well, and where its account ends."""
    if not any(_SURELY_DBT.match(line.text.lstrip()) for line in lines):
        return (), 0
    totals = {i: int(found[1]) for i, line in enumerate(lines) if (found := _TOTALS.match(line.text))}
    start = max((position + 1 for position, errors in totals.items() if errors == 0), default=0)
    found = dict(_messages(lines, start))
    complaints = tuple(dict.fromkeys(found.values()))
    last = max(totals, default=-1)
    if last >= start and len(complaints) < totals[last]:
        complaints += (Complaint("dbt counted more errors than the output shows", UNCLEAR),)
    return complaints, max([start, last + 1, *found])


def _messages(lines: Sequence[Line], position: int) -> Iterator[tuple[int, Complaint]]:
    """Each with its end. Headings may stand several deep above one message."""
    while position < len(lines):
        headings: list[re.Match[str]] = []
        while position < len(lines) and (heading := _HEADING.match(lines[position].text)):
            headings.append(heading)
            position += 1
        said = _said(lines[position : position + _MOST_LINES]) if headings else []
        position += len(said) or not headings
        if said:
            yield position, _complaint(headings, "\n".join(said))


def _said(lines: Sequence[Line]) -> list[str]:
    said: list[str] = []
    for line in lines:
        is_over = said and (line.is_record or not line.text)
        if (
            is_over
            or _AFTER_A_MESSAGE.match(line.text)
            or (said and _HEADING.match(line.text) and " in " in line.text)
        ):
            break
        said.append(line.text.strip())
    return said if any(said) else []


def _complaint(headings: Sequence[re.Match[str]], said: str) -> Complaint:
    kinds = [heading["kind"] for heading in headings if heading["kind"]]
    kinds += re.findall(rf"(?m)^({_KINDS}) Error$", said)
    named = next((heading for heading in reversed(headings) if " in " in heading[0]), headings[-1])
    title = re.sub(r" \(.*\)| node(?= )|:$", "", named[0].strip())
    text = re.sub(
        _NAMES, lambda name: '"x"' if name[0][-1] in "'\"" else "", said, flags=re.MULTILINE
    ).strip()
    kind = kinds[-1] if kinds else ""
    name = "DatabaseError" if kind == "Database" else "Exception"
    return Complaint(text, _category(kind, text, said), f"{title}: {said}", name)


def _category(kind: str, text: str, said: str) -> str | None:
    if re.match(r"Got \d+ results?, configured to fail|actual differs from expected", text):
        return "data"
    if text == "None" or re.match(r"(?i)Status: error|.*\bstale\b", text):  # a source that is not fresh yet
        return UNCLEAR
    is_the_projects = kind in ("Compilation", "Parsing", "Validation", "Syntax") or re.search(_SETTINGS, said)
    return "permanent" if is_the_projects and kind != "Database" and not may_pass(text) else None
