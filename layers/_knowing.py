"""Teaches the layers beneath what a team knows."""

from dataclasses import field, replace
from typing import Any

from .._installed import sorted_out
from .._knowledge.vendor_codes import VendorCodes
from .._reading.failed_job import Adapter
from .._support import Call, Frozen
from .._task_failure import TaskFailure
from ..combinators import Layer
from ..combinators._preparation import Preparation
from ..combinators._prepare import Preparer


class Knowing(Frozen, Preparer):
    adapters: tuple[Any, ...] = field(hash=False)
    vendor_codes: tuple[VendorCodes, ...]

    def _prepare(self, given: Preparation) -> Preparation:
        return given._replace(shown=self._taught(given.shown), uncut=self._taught(given.uncut))

    def _taught(self, failure: TaskFailure) -> TaskFailure:
        adapters, codes = self.adapters + failure._adapters, self.vendor_codes + failure._vendor_codes
        return replace(failure, _adapters=adapters, _vendor_codes=codes)

    def _check(self, *beneath: Preparer | Layer) -> None:
        """It changes no text, so anything may follow it."""

    def _call(self) -> Call:
        return Call(knowing, *self.vendor_codes, *self.adapters)


def knowing(*knowledge: VendorCodes | Adapter) -> Preparer:
    """Have the layers beneath go by these codes and adapters, before the built-in ones.

    An adapter is a function from an error to a `FailedJob`, or to None if it is not its operator's.
    """
    if any(isinstance(item, list | tuple) for item in knowledge):
        raise TypeError("knowing() takes each VendorCodes or adapter as an argument; unpack a list with *")
    adapters, vendor_codes, _ = sorted_out(knowledge)
    return Knowing(adapters, vendor_codes)
