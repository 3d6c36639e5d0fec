"""What a failure's errors come to."""

from typing import NamedTuple

from .._failure import Error
from . import in_flight, kinds, proof


class Assessment(NamedTuple):
    errors: tuple[Error, ...]

    @property
    def is_certain(self) -> bool:
        return kinds.is_certain(self.errors)

    @property
    def may_be_late(self) -> bool:
        return kinds.may_be_late(self.errors)

    @property
    def proof(self) -> str | None:
        return proof.proof_in(self.errors)

    @property
    def left_nothing_running(self) -> bool:
        return in_flight.left_nothing_running(self.errors)


def assess(errors: tuple[Error, ...], vendor_codes: tuple[object, ...] = ()) -> Assessment:
    return Assessment(errors)
