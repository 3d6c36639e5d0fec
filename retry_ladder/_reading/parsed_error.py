"""An error as it was printed: in a log, by a job, or by the platform under one."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from .._failure import Link, Place
from .._failure.job_errors import JobError, Nearby, Source


class ParsedError(NamedTuple):
    text: str  # what is judged, so it holds no name or ID that the wrapper added
    category: str | None = None  # where the platform's word settles it. With UNCLEAR, no offline rung decides
    shown: str = ""  # what a reason quotes, if that is more than the text
    name: str = "Exception"
    module: str = ""
    links: Linked = ()
    source: Source = "reported"
    is_tentative: bool = False
    nearby: Nearby | None = None

    @property
    def line(self) -> str:
        """With its class, as it would be printed."""
        return self.text if self.name == "Exception" else f"{self.name}: {self.text}"

    def as_fields(self, place: Place) -> dict[str, Any]:
        """Those of an `Error`."""
        return {"exception_type": self.name, "message": self.text, "module": self.module, "_place": place}

    def as_job_error(self, place: Place) -> JobError:
        return JobError(
            **self.as_fields(place),
            quote=self.shown or self.line,
            category=self.category,
            source=self.source,
            is_tentative=self.is_tentative,
            nearby=self.nearby,
        )


Linked: TypeAlias = tuple[tuple[Link, ParsedError], ...]
