"""The one switch, for a ladder that is live until someone says otherwise."""

from .._support import builds
from ._layer import Layer, Liftable
from ._lift import lift
from ._scope import scope
from ._switchable import SWITCH, Switch, is_taken_as_live, mode_of
from ._variables import Unreadable, setting


class Governed(Switch):
    _decides_as = "default_ladder"

    def _mode(self) -> tuple[str, str]:
        if scope().is_switched or is_taken_as_live():
            return "live", ""
        try:
            return mode_of(setting(self.variable) or "live")
        except Unreadable as trouble:  # it may say off
            return "shadow", str(trouble)


@builds(Governed)
def governed(layer: Liftable) -> Layer:
    """Like `switchable`, but live while the Variable `retry_ladder` is unset.

    Beneath a `switchable`, that one alone decides.
    """
    return Governed(lift(layer), SWITCH)
