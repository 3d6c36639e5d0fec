"""The library's logger."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("retry_ladder")


@contextmanager
def quietly() -> Iterator[None]:
    """For tools that ask about thousands of failures, and report in their own way."""
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled
