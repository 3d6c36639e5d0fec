"""A linear text model, and the file that stores one.

Format 1: a line of JSON, then for `count` features in rising order their little-endian 32-bit hashes, a
byte of emphasis each, and a signed byte each for every label.
"""

import json
import math
import struct
from bisect import bisect_left
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple, Self

from .features import features

BUILT_IN = Path(__file__).with_name("weights.bin")
UNKNOWN_EMPHASIS = 64
_FORMAT, _VERSION = "retry-ladder classifier", 1


class Weights(NamedTuple):
    labels: tuple[str, ...]
    biases: tuple[float, ...]
    scale: float
    hashes: tuple[int, ...]
    emphases: bytes
    table: bytes

    def probabilities(self, text: str) -> dict[str, float]:
        scores = self.scores(text)
        odds = [math.exp(score - max(scores)) for score in scores]
        return {label: odd / sum(odds) for label, odd in zip(self.labels, odds, strict=True)}

    def scores(self, text: str) -> list[float]:
        hashes, width, present = self.hashes, len(self.labels), features(text)
        known = [i for h in present if (i := bisect_left(hashes, h)) < len(hashes) and hashes[i] == h]
        emphases = [self.emphases[i] for i in known]
        # Unknown features add length but no evidence, so strange text gets a weak answer.
        length = math.sqrt(
            sum(map(mul, emphases, emphases)) + (len(present) - len(known)) * UNKNOWN_EMPHASIS**2
        )
        rows = memoryview(b"".join([self.table[i * width : (i + 1) * width] for i in known])).cast("b")
        totals = (sum(map(mul, emphases, rows[column::width])) for column in range(width))
        return [bias + total * self.scale / length for bias, total in zip(self.biases, totals, strict=True)]

    def to_bytes(self) -> bytes:
        count = len(self.hashes)
        header = {"format": _FORMAT, "version": _VERSION, "count": count}
        header |= {"labels": self.labels, "biases": self.biases, "scale": self.scale}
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
        hashes, emphases, table = (
            struct.unpack_from(f"<{count}I", body),
            body[4 * count : 5 * count],
            body[5 * count :],
        )
        return cls(labels, tuple(header["biases"]), header["scale"], hashes, emphases, table)


@cache
def built_in() -> Weights:
    return Weights.from_bytes(BUILT_IN.read_bytes())
