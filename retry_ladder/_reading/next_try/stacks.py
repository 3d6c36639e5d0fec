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
# As Python prints a frame, and as Airflow's log view does.
_FRAME = re.compile(r'(?m)^[ |\t]{0,80}File "?([^"\n]{1,500}?)"?, line \d+,? in (\S+)')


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
    # Frames and their source are indented, or in the log view start with "File". Any other line ends a stack.
    parts = re.split(r"\n(?![\s|]|File )", traceback)
    stacks = ([Frame(found[1], found[2]) for found in _FRAME.finditer(part)] for part in parts)
    return list(islice(filter(None, stacks), _MOST_ERRORS))


def _live(frame: FrameType) -> Frame:
    return Frame(frame.f_code.co_filename, frame.f_code.co_name, frame)


def _logged(frames: object) -> Stack:
    listed = frames[:_MOST_FRAMES] if isinstance(frames, list) else []
    return [Frame(str(lookup(frame, "filename")), str(lookup(frame, "name"))) for frame in listed]
