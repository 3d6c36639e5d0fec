"""Going from shadow to live and back, with no deploy."""

from .._support import builds
from .._task_failure import TaskFailure
from ._decision import Answer
from ._facts import Facts
from ._layer import Layer, Liftable, Wrapper
from ._lift import lift
from ._remembering import memory, start_keeping
from ._scope import scope, within
from ._shadow import in_shadow
from ._trace import Abstention, Cause, Kind
from ._variables import LONGEST_VARIABLE_WAIT, Unreadable, ask_airflow, checked_name

SWITCH = "retry_ladder"


class Switch(Wrapper):
    _kind = Kind.TASK_STATE  # the Variable may have changed by the next failure

    variable: str

    def _decide(self, failure: TaskFailure) -> Answer | Abstention:
        mode, how = self._mode()
        if mode == "off":
            return Abstention(Cause.SWITCHED_OFF, f"the Variable {self.variable} says off")
        start_keeping(self.layer, memory())
        with within(scope()._replace(is_switched=True)):
            if mode == "live":
                return self.layer(failure)
            return in_shadow(self.layer, failure, f", as the Variable {self.variable} {how}")

    def _mode(self) -> tuple[str, str]:
        if is_taken_as_live():
            return "live", ""
        try:
            value = ask_airflow(self.variable)
        except Unreadable as trouble:
            return "shadow", str(trouble)
        return ("shadow", "is not set") if value is None else mode_of(value)

    def _facts(self) -> Facts:
        inner = self.layer._facts()
        wait = inner.longest_wait + LONGEST_VARIABLE_WAIT.total_seconds()
        return inner._replace(longest_wait=wait, counts_time=False, keeps_runs=False)  # not when it is off


def is_taken_as_live() -> bool:
    stand_in = scope().stand_in
    return stand_in is not None and stand_in.is_live


def mode_of(value: str) -> tuple[str, str]:
    mode = value.strip().lower()
    return (mode, "says so") if mode in ("live", "shadow", "off") else ("shadow", "is not live or off")


@builds(Switch)
def switchable(layer: Liftable, variable: str = SWITCH) -> Layer:
    """Run the layer `live`, in `shadow` or `off`, as that Airflow Variable says at each failure.

    Unset, unreadable or anything else is shadow.
    """
    return Switch(lift(layer), checked_name(variable))
