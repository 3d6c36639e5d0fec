"""What a service says of a job that it ran, and whether that is a cause."""

import re
from itertools import islice

from .._failure import MOST_ERRORS, UNCLEAR
from .._redaction import bounded, excerpt
from .failed_job import FailedJob
from .parsed_error import ParsedError
from .wording import says_nothing

_IDS = (
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?:jr_)?[0-9a-f]{32,64}\b|\barn:aws[\w:/.+=@-]+"
    r"|\b[js]-[0-9A-Z]{10,20}\b|\bi-[0-9a-f]{8,17}\b|\b\d{4}-\d{6}-[a-z0-9]{6,10}\b|\bapplication_\d+_\d+"
)
# What Spark and Py4J put before an error. It reads like a bug, whatever the error is.
_RELAYS = (
    r"An error occurred while calling [\w.:$]+\s*:?|Exception in thread \"[^\"\n]{0,80}\""
    r"|(?:org\.apache\.spark\.)?SparkException: (?=Job aborted)|Job aborted due to stage failure:"
    r"|Task \d+ in stage [\d.]+ failed \d+ times, most recent failure: Lost task [^:]{0,200}:"
)
_CLASS = r"(?:[\w$]+\.){0,12}((?:[A-Z]\w{0,80})?(?:Error|Exception)): "
# Whether the next try would be stopped too, only its owner knows. Databricks blames the user if PyPI is down.
_STOPPED = (
    r"(?i)\bcancell?ed\b|out.?of.?memory|memory limit|signal: killed|exhausted resources"
    r"|installation failed for library due to user error"
)


def said(message: str, boilerplate: str = "", category: str | None = None) -> ParsedError:
    """Without its IDs, and without `boilerplate`, a pattern for the service's own words."""
    shown = bounded(message).strip()
    text = re.sub(f"{_IDS}|{_RELAYS}", "", re.sub(boilerplate, "", shown)).strip(" .:\n")
    name = "Exception"
    if raised := re.match(_CLASS, text):
        name, text = raised[1], text[raised.end() :]
    is_vague = name in ("Exception", "Error", "RuntimeError") and says_nothing(excerpt(text))
    if is_vague or re.search(_STOPPED, f"{name}: {excerpt(text)}"):
        category = category or UNCLEAR
    return ParsedError(text, category, shown, name)


def without_cause(summary: str) -> FailedJob:
    """The task's output is not read either: it holds only the operator's chatter, with its names and SQL."""
    return FailedJob(_parsed=(ParsedError(summary, UNCLEAR),), _behind="unrelated", _summary=summary)


def reported_errors(job: FailedJob, output: str) -> tuple[ParsedError, ...]:
    """What the platform said, in the operator's error or else in the task's output."""
    # Where the job's own lines came too, they tell more than "the job failed".
    texts = (text for text in job.error if not (job.output and says_nothing(excerpt(text))))
    told = (*job._parsed, *map(said, islice(texts, MOST_ERRORS)))
    return told or (job._logged(output) if job._logged else ())
