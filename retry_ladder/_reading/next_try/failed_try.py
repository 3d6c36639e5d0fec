"""What is known of a try, alike for a live one and for a log."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..._failure import Error
from ..._support import attribute
from .stacks import Frame, Stack

RECONNECTS = "the next try reconnects to the job, which may still finish"
_OPERATORS_METHODS = ("execute", "execute_resumable", "execute_sync", "resume_execution")


class FailedTry(NamedTuple):
    errors: Sequence[Error]
    stacks: Sequence[Stack]
    output: str
    operators: Sequence[str]  # the names of its class and bases, as far as they are known

    def passed_through(self, path: str, *functions: str) -> bool:
        return any(frame.is_in(path, *functions) for stack in self.stacks for frame in stack)

    def raised_in(self, path: str, *functions: str) -> bool:
        return any(stack[-1].is_in(path, *functions) for stack in self.stacks)

    def says(self, pattern: str) -> bool:
        return any(re.search(pattern, error.message[:2000]) for error in self.errors)

    def setting(self, name: str) -> object:
        """The operator's attribute, as it was running. None from a log."""
        methods = (frame for stack in self.stacks for frame in stack if frame.function in _OPERATORS_METHODS)
        values = (attribute(local(frame, "self"), name) for frame in methods)
        return next((value for value in values if value is not None), None)


def local(frame: Frame, name: str) -> object:
    return frame.live and frame.live.f_locals.get(name)
