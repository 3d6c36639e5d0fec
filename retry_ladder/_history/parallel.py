"""A source in parts, and replaying those on several cores."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from ..combinators import Layer
from .records import Filter, Layout, Part, Problems, SourceError, histories_of
from .report import Report

# Shows progress. It is given the steps, and their number if that is known.
Track = Callable[[Iterable[Any], int | None], Iterable[Any]]

_MOST_WORKERS = 4

_policies: dict[str, Layer] = {}  # a worker's. It gets them by forking, as a ladder may not pickle


def parts_of(source: str, token: str | None, only: Filter, layout: Layout, problems: Problems) -> list[Part]:
    from . import log_folder, rest_api, table_file  # requests is slow to load

    is_url = source.startswith(("http://", "https://"))
    if any(layout) and (is_url or Path(source).is_dir()):
        raise SourceError("--column and --encoding are for a CSV or JSON Lines file")
    if is_url:
        return [partial(rest_api.read, source, token, only)]
    if Path(source).is_dir():
        return log_folder.parts(Path(source), only, problems)
    if Path(source).exists():
        return [partial(table_file.read, Path(source), only, layout)]
    raise SourceError(f"{source} is no file, folder or http(s) URL")


def replay_into(report: Report, parts: Sequence[Part], policies: Mapping[str, Layer], track: Track) -> Report:
    if len(parts) == 1 or report.replayer.may_ask:  # each worker would ask about the same look-alikes
        return report.replay(track(histories_of(parts, report.problems), None), policies)
    workers, fork = min(os.cpu_count() or 1, _MOST_WORKERS), multiprocessing.get_context("fork")
    gc.freeze()  # else each worker's collector goes through, and so copies, all that it was forked with
    with ProcessPoolExecutor(workers, fork, initializer=partial(_policies.update, policies)) as pool:
        for share in track(pool.map(partial(_replay_part, report.tries_rules), parts), len(parts)):
            report.absorb(share)
    gc.unfreeze()
    return report


def _replay_part(tries_rules: bool, part: Part) -> Report:
    report = Report(tries_rules=tries_rules)
    return report.replay(part(report.problems), _policies)
