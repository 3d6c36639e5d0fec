"""Where each error of a failure was raised, from live exceptions or from a log."""

import re
from collections.abc import Sequence
from itertools import islice
from traceback import walk_tb
from types import FrameType
from typing import NamedTuple, TypeAlias

from ..._failure import Error
from ..._support import attribute, lookup

_MOST_ERRORS, _MOST_FRAMES = 50, 200


class Frame(NamedTuple):
    file: str
    function: str
    live: FrameType | None = None

    def is_in(self, path: str, *functions: str) -> bool:
        return self.function in functions and path in self.file


Stack: TypeAlias = list[Frame]  # outermost first


def live_stacks(errors: Sequence[Error]) -> list[Stack]:
    walks = (walk_tb(attribute(error.exception, "__traceback__")) for error in errors[:_MOST_ERRORS])
    stacks = ([_live(frame) for frame, _ in islice(walk, _MOST_FRAMES)] for walk in walks)
    return list(filter(None, stacks))


def logged_stacks(traceback: str, error_detail: object) -> list[Stack]:
    if isinstance(error_detail, list):
        return list(filter(None, (_logged(lookup(error, "frames")) for error in error_detail[:_MOST_ERRORS])))
    if not traceback:
        return []
    # Frames and their source are indented, or in the log view start with "File". Any other line ends a stack.
    parts = re.split(r"\n(?![\s|]|File )", traceback)
    return list(islice(filter(None, map(_printed, parts)), _MOST_ERRORS))


def _printed(text: str) -> Stack:
    from ..tracebacks import PYTHON_FRAME  # a live error needs no parser

    frames = (re.match(PYTHON_FRAME, line) for line in text.split("\n") if "File " in line)
    return [Frame(frame["file"], frame["function"]) for frame in frames if frame and frame["function"]]


def _live(frame: FrameType) -> Frame:
    return Frame(frame.f_code.co_filename, frame.f_code.co_name, frame)


def _logged(frames: object) -> Stack:
    listed = frames[:_MOST_FRAMES] if isinstance(frames, list) else []
    return [Frame(str(lookup(frame, "filename")), str(lookup(frame, "name"))) for frame in listed]
