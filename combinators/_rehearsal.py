"""What stands in for the outside world in a test. `retry_ladder.testing` implements it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from ._edges.clock import Deadline
    from ._failure import TaskFailure
    from ._sharing.store import Store
    from ._trace import Trace

# It travels on the failure, and in the context too, which is all that a foreign policy passes on.
CONTEXT_KEY = "retry_ladder_rehearsal"


class Rehearsal(Protocol):
    @property
    def store(self) -> Store:
        """Used in place of every other."""

    def ask(self, model: Any, failure: TaskFailure, prompt: str, deadline: Deadline) -> Any:
        """Reply in a remote model's place."""

    def report(self, trace: Trace, crash: BaseException) -> None:
        """Learn of a crash, which a user's function may leave out of the trace."""
