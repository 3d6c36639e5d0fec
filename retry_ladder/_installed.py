"""Adapters and vendors' codes that installed packages offer, under the entry point group `retry_ladder`."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, NamedTuple

from ._support import require_function

GROUP = "retry_ladder"


class Knowledge(NamedTuple):
    adapters: tuple[Any, ...] = ()
    vendor_codes: tuple[Any, ...] = ()
    problems: tuple[str, ...] = ()


def sorted_out(given: Iterable[object]) -> Knowledge:
    """Raises TypeError for what is neither."""
    from ._knowledge.vendor_codes import VendorCodes

    items = list(given)
    adapters = tuple(item for item in items if not isinstance(item, VendorCodes))
    for adapter in adapters:
        require_function(adapter, "whatever is not a VendorCodes", of="the error")
    return Knowledge(adapters, tuple(item for item in items if isinstance(item, VendorCodes)))


@cache
def installed() -> Knowledge:
    """One that cannot be used is skipped, and named among the problems."""
    found = Knowledge()
    for entry in sorted(set(_entry_points()), key=lambda entry: entry.name):
        try:
            offered = entry.load()
            more = sorted_out(offered if isinstance(offered, list | tuple) else [offered])
        except (Exception, SystemExit) as error:
            more = Knowledge(problems=(f"The entry point {entry.value} is skipped: {error!r}",))
        found = Knowledge(*(old + new for old, new in zip(found, more, strict=True)))
    return found


def _entry_points() -> Iterable[EntryPoint]:
    """In a task Airflow has listed them already, which takes longer than most decisions."""
    loading = sys.modules.get("airflow.sdk._shared.module_loading")
    if listed := getattr(loading, "entry_points_with_dist", None):
        return (entry for entry, _ in listed(GROUP))
    return entry_points(group=GROUP)
