"""Replaying a source, on several cores where it comes in several parts."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from ..combinators import Layer
from .records import Part, stories_of
from .report import Report

_MOST_WORKERS = 4

_policies: dict[str, Layer] = {}  # a worker's. It gets them by forking, as a ladder may not pickle


def replay_into(
    report: Report,
    parts: Sequence[Part],
    policies: Mapping[str, Layer],
    track: Callable[[Iterable[Any], int | None], Iterable[Any]],
) -> Report:
    """`track` shows progress. It is given the steps, and their number if that is known."""
    if len(parts) == 1 or report.replayer.may_ask:  # each worker would ask about the same look-alikes
        return report.replay(track(stories_of(parts, report.problems), None), policies)
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (policies,)) as pool:
        for partial in track(pool.map(_replay_part, parts), len(parts)):
            report.absorb(partial)
    return report


def _adopt(policies: Mapping[str, Layer]) -> None:
    _policies.update(policies)


def _replay_part(part: Part) -> Report:
    report = Report()
    return report.replay(part(report.problems), _policies)
