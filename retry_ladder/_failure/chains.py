"""How the errors of one failure lead to each other."""

from collections.abc import Iterator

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
