"""Going from shadow to live and back, with no deploy."""

from datetime import timedelta
from functools import partial

from .._airflow import variable as read_variable
from .._support import Deadline, builds, run_until
from .._task_failure import TaskFailure
from ._decision import Answer
from ._facts import Facts
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._remembering import memory, start_keeping
from ._scope import scope
from ._shadow import in_shadow
from ._trace import Abstention, Cause, Kind

_LONGEST_WAIT = timedelta(seconds=5)


class Switch(Wrapper):
    _kind = Kind.TASK_STATE  # the Variable may have changed by the next failure

    variable: str

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        mode, how = self._mode()
        if mode == "off":
            return Abstention(Cause.SWITCHED_OFF, f"the Variable {self.variable} says off")
        start_keeping(self.layer, memory())
        if mode == "live":
            return self.layer(failure)
        return in_shadow(self.layer, failure, f", as the Variable {self.variable} {how}")

    def _mode(self) -> tuple[str, str]:
        """The Variable's value is never repeated: a mistyped name could be that of a secret."""
        outer = scope()
        if outer.stand_in and outer.stand_in.is_live:
            return "live", ""
        try:
            deadline = Deadline(_LONGEST_WAIT, within=outer.latest)
            value, on_time = run_until(deadline, partial(read_variable, self.variable))
        except Exception as error:
            return "shadow", f"could not be read ({type(error).__name__})"
        if not on_time or value is None:
            return "shadow", "is not set" if on_time else "could not be read in time"
        mode = value.strip().lower()
        return (mode, "says so") if mode in ("live", "shadow", "off") else ("shadow", "is not live or off")

    def _facts(self) -> Facts:
        inner = self.layer._facts()
        wait = inner.longest_wait + _LONGEST_WAIT.total_seconds()
        return inner._replace(longest_wait=wait, counts_time=False, keeps_runs=False)  # not when it is off


@builds(Switch)
def switchable(layer: Liftable, variable: str = "retry_ladder") -> Layer:
    """Run the layer `live`, in `shadow` or `off`, as that Airflow Variable says at each failure.

    Unset, unreadable or anything else is shadow.
    """
    if not (isinstance(variable, str) and variable.strip()):
        raise TypeError("variable must be the name of an Airflow Variable")
    return Switch(lift(layer), variable)
