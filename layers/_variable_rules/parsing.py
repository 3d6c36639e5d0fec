"""The Variable's text as rules, in format 1: a JSON list. A problem names a rule by its place, from 1."""

import json
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    ValidationError,
    model_validator,
)

from .patterns import checked_pattern

MOST_RULES, MOST_CHARACTERS = 100, 65_536
_YEAR = 365 * 24 * 3600

T = TypeVar("T")


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _class_name(name: str) -> str:
    if not all(part.isidentifier() for part in name.split(".")):
        raise ValueError("must be the name of a class")
    return name


def _moment(value: object) -> datetime:
    try:
        moment = datetime.fromisoformat(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError("must be a date or a time, such as 2027-01-31 or 2027-01-31T18:00Z") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC)


_OneOrMore = Annotated[tuple[T, ...], BeforeValidator(_listed), Field(min_length=1, max_length=100)]
_ClassName = Annotated[str, AfterValidator(_class_name)]
_Name = Annotated[str, Field(min_length=1, max_length=250)]
_Pattern = Annotated[str, AfterValidator(checked_pattern)]
_Seconds = Annotated[float, Field(strict=True, ge=0, le=_YEAR)]


class Rule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    action: Annotated[Literal["retry", "fail", "leave"], BeforeValidator(lambda value: str(value).lower())]
    types: _OneOrMore[_ClassName] | None = None
    matching: _Pattern | None = None
    exit_code: _OneOrMore[StrictInt] | None = None
    output: _Pattern | None = None
    operator: _OneOrMore[_ClassName] | None = None
    handled: StrictBool = True
    delay: _OneOrMore[_Seconds] | None = None
    dag_id: _OneOrMore[_Name] | None = None
    task_id: _OneOrMore[_Name] | None = None
    tag: _OneOrMore[_Name] | None = None
    expires: Annotated[datetime, BeforeValidator(_moment)] | None = None
    note: str | None = None

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.delay and self.action != "retry":
            raise ValueError("only a retry takes a delay")
        conditions = self.types, self.matching, self.exit_code, self.output, self.operator
        if self.action == "fail" and not any((*conditions, self.dag_id, self.task_id, self.tag)):
            raise ValueError("it would fail every task; give it a condition, or a dag_id, task_id or tag")
        return self


class Rules(NamedTuple):
    numbered: Mapping[int, Rule]
    problems: tuple[str, ...]

    def at(self, moment: datetime) -> "Rules":
        """Without those that have expired by then."""
        ends = {number: rule.expires for number, rule in self.numbered.items() if rule.expires}
        expired = {number: end for number, end in ends.items() if end <= moment}
        named = (f"rule {number} expired at {end:%Y-%m-%d %H:%M %Z}" for number, end in expired.items())
        in_force = {number: rule for number, rule in self.numbered.items() if number not in expired}
        return Rules(in_force, (*self.problems, *named))


@lru_cache(maxsize=8)  # a replay asks for every failure
def parse_rules(text: str) -> Rules:
    if len(text) > MOST_CHARACTERS:
        return Rules({}, (f"no rule applies, as there are more than {MOST_CHARACTERS:,} characters",))
    try:
        given = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        return Rules({}, (f"no rule applies, as it is not JSON: {error}",))
    if not isinstance(given, list | dict):
        return Rules({}, ("no rule applies, as it is not a JSON list",))
    entries = given if isinstance(given, list) else [given]
    numbered, problems = {}, []
    for number, entry in enumerate(entries[:MOST_RULES], 1):
        try:
            numbered[number] = Rule.model_validate(entry)
        except ValidationError as error:
            problems.append(f"rule {number} is not valid: {'; '.join(list(_mistakes(error))[:3])}")
    if len(entries) > MOST_RULES:
        problems.append(f"rule {MOST_RULES + 1} and those after it are past the limit of {MOST_RULES}")
    return Rules(numbered, tuple(problems))


def _mistakes(error: ValidationError) -> Iterator[str]:
    """One for each key. No value is repeated, as a pattern may quote a secret."""
    by_key: dict[str, Any] = {}
    for found in error.errors():
        by_key.setdefault(str(found["loc"][0]) if found["loc"] else "", found)
    for key, found in by_key.items():
        if found["type"] == "extra_forbidden":
            meant = get_close_matches(key.lower(), Rule.model_fields, 1) or list(Rule.model_fields)
            yield f"{key[:40]!r} is unknown, use {', '.join(meant)}"
        elif found["type"] == "model_type":
            yield "it is not a JSON object"
        elif found["type"] == "missing":
            yield f"{key} is missing"
        else:
            yield f"{key} {found['msg'].removeprefix('Value error, ').removeprefix('Input ')}".strip()
