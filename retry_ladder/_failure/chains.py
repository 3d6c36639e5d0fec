"""How the errors of one failure lead to each other."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from .error import Error

MOST_READ = 50  # errors of one failure. With more, the offline rungs may retry but never fail


def root_positions(errors: tuple[Error, ...]) -> list[int]:
    """The positions of errors with no cause and no members. One that was being handled is its own root."""
    wrapping = {error._place.parent for error in errors if error._place.link != "context"}
    return [position for position in range(len(errors)) if position not in wrapping]


def wrappers_of(errors: tuple[Error, ...], position: int) -> Iterator[int]:
    """The positions of the errors that this one caused, innermost first."""
    while errors[position]._place.link == "cause":
        position = errors[position]._place.parent
        yield position


def without(errors: Sequence[Error], dropped: Container[int]) -> tuple[Error, ...]:
    """Without the errors at these positions, and all that hang from them."""
    kept: list[Error] = []
    moved_to = {-1: -1}
    for position, error in enumerate(errors):
        place = error._place
        if position not in dropped and place.parent in moved_to:
            moved_to[position] = len(kept)
            kept.append(replace(error, _place=place._replace(parent=moved_to[place.parent])))
    return tuple(kept)


def with_all_behind(errors: Sequence[Error], position: int) -> list[Error]:
    """The error at this position, and all that hang from it."""
    positions = {position}
    for later in range(position + 1, len(errors)):
        if errors[later]._place.parent in positions:
            positions.add(later)
    return [errors[at] for at in sorted(positions)]
