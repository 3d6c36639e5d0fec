"""Trouble that a job printed before the error that ended it."""

from .._failure import Error


def without_idle_trouble(errors: tuple[Error, ...]) -> tuple[Error, ...]:
    return errors
