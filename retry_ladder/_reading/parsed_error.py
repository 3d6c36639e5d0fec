"""An error as it was printed: in a log, by a job, or by the platform under one."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._failure import Link, Place, Source

SEPARATORS: dict[str, Link] = {
    "The above exception was the direct cause of the following exception:": "cause",
    "During handling of the above exception, another exception occurred:": "context",
}


class ParsedError(NamedTuple):
    text: str  # what is judged, so it holds no name or ID that the wrapper added
    category: str | None = None  # where the platform's word settles it. With UNCLEAR, no offline rung decides
    shown: str = ""  # what a reason quotes, if that is more than the text
    name: str = "Exception"
    module: str = ""
    links: tuple[tuple[Link, ParsedError], ...] = ()
    source: Source = "reported"

    @property
    def line(self) -> str:
        return self.text if self.name == "Exception" else f"{self.name}: {self.text}"

    def as_fields(self, place: Place) -> dict[str, Any]:
        """Those of an `Error`."""
        return {"exception_type": self.name, "message": self.text, "module": self.module, "_place": place}
