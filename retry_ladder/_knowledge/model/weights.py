"""A linear text model, and the file that stores one.

Format 1: a line of JSON, then for `count` features in rising order their little-endian 32-bit hashes, a
byte of emphasis each, and a signed byte each for every label.
"""

import json
import math
import os
import struct
from bisect import bisect_left
from functools import lru_cache
from operator import mul
from pathlib import Path
from typing import NamedTuple, Self

from .hashing import features

BUILT_IN = Path(__file__).with_name("weights.bin")
PERMANENCE = Path(__file__).with_name("permanence.bin")
UNKNOWN_EMPHASIS = 64
_FORMAT, _VERSION = "retry-ladder classifier", 1


class Weights(NamedTuple):
    labels: tuple[str, ...]
    biases: tuple[float, ...]
    scale: float
    hashes: tuple[int, ...]
    emphases: bytes
    table: bytes
    own_actions: tuple[tuple[str, bool], ...] = ()  # whether each of a team's own categories retries
    reads_names: bool = True  # a team's model may have learned the team's own names

    def positions(self, wanted: set[int]) -> list[int]:
        """By bisection: a task asks once, and an index would take longer to build than to use."""
        hashes = self.hashes
        return [i for key in wanted if (i := bisect_left(hashes, key)) < len(hashes) and hashes[i] == key]

    def probabilities(self, text: str) -> dict[str, float]:
        scores = self.scores(features(text))
        highest = max(scores)
        total = sum(odds := [math.exp(score - highest) for score in scores])
        return {label: odd / total for label, odd in zip(self.labels, odds, strict=True)}

    def scores(self, present: set[int]) -> list[float]:
        width, known = len(self.labels), self.positions(present)
        emphases = [self.emphases[i] for i in known]
        # Unknown features add length but no evidence, so strange text gets a weak answer.
        unknown = (len(present) - len(known)) * UNKNOWN_EMPHASIS**2
        length = math.sqrt(sum(map(mul, emphases, emphases)) + unknown)
        rows = memoryview(b"".join([self.table[i * width : (i + 1) * width] for i in known])).cast("b")
        totals = (sum(map(mul, emphases, rows[column::width])) for column in range(width))
        return [bias + total * self.scale / length for bias, total in zip(self.biases, totals, strict=True)]

    def pull(self, wanted: set[int], label: str) -> int:
        """How far these features raise that label's score."""
        table, width, column = memoryview(self.table).cast("b"), len(self.labels), self.labels.index(label)
        return sum(self.emphases[i] * table[i * width + column] for i in self.positions(wanted))

    def to_bytes(self) -> bytes:
        count = len(self.hashes)
        header = {"format": _FORMAT, "version": _VERSION, "count": count}
        header |= {"labels": self.labels, "biases": self.biases, "scale": self.scale}
        header |= {"own_actions": dict(self.own_actions)} if self.own_actions else {}
        header |= {} if self.reads_names else {"reads_names": False}
        hashes = struct.pack(f"<{count}I", *self.hashes)
        return json.dumps(header).encode() + b"\n" + hashes + self.emphases + self.table

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        line, _, body = data.partition(b"\n")
        if not line.startswith(f'{{"format": "{_FORMAT}"'.encode()):
            raise ValueError("this is not a retry-ladder classifier")
        header = json.loads(line)
        if header["version"] != _VERSION:
            raise ValueError(
                f"the classifier is in format {header['version']}; upgrade retry-ladder to read it"
            )
        count, labels = header["count"], tuple(header["labels"])
        if len(body) != count * (5 + len(labels)):
            raise ValueError("the classifier's file is cut short or damaged")
        hashes, own = struct.unpack_from(f"<{count}I", body), tuple(header.get("own_actions", {}).items())
        emphases, table = body[4 * count : 5 * count], body[5 * count :]
        biases, reads_names = tuple(header["biases"]), header.get("reads_names", True)
        return cls(labels, biases, header["scale"], hashes, emphases, table, own, reads_names)


def load_weights(path: str | None = None) -> Weights:
    """A trained model's, or else the built-in ones."""
    path = path or str(BUILT_IN)
    try:
        found = os.stat(path)
        return _load(path, found.st_mtime_ns, found.st_size)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ValueError(f"the model {path} cannot be used: {getattr(error, 'strerror', error)}") from None


@lru_cache(maxsize=8)
def _load(path: str, *version: int) -> Weights:
    return Weights.from_bytes(Path(path).read_bytes())
