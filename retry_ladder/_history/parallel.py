"""Replaying a large logs folder on several cores."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from ..combinators import Layer
from . import log_folder
from .records import Filter
from .report import Report

BATCH = 500  # task instances
_MOST_WORKERS = 4

_policies: dict[str, Layer] = {}  # a worker's. It gets them by forking, as a ladder may not pickle


def replay_folder(
    root: Path,
    wanted: Filter,
    policies: Mapping[str, Layer],
    track: Callable[[Iterator[Report], int], Iterable[Report]],
) -> Report:
    """Asks no remote model. `track` is given the batches' reports and their number, to show progress."""
    whole = Report().replay((), policies)
    tasks = list(log_folder.tasks(root, wanted, whole.problems))
    batches = [tasks[start : start + BATCH] for start in range(0, len(tasks), BATCH)]
    if len(batches) == 1:
        return whole.replay(log_folder.stories(tasks, wanted, whole.problems), policies)
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (policies,)) as pool:
        for part in track(pool.map(_replay_batch, batches, [wanted] * len(batches)), len(batches)):
            whole.absorb(part)
    return whole


def _adopt(policies: Mapping[str, Layer]) -> None:
    _policies.update(policies)


def _replay_batch(tasks: list[log_folder.TaskLogs], wanted: Filter) -> Report:
    report = Report()
    return report.replay(log_folder.stories(tasks, wanted, report.problems), _policies)
