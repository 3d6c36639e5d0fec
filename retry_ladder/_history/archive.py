"""The runs that were played, kept so that a rule can be tried on them without reading the source again."""

import pickle
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import SEEK_END, BytesIO
from typing import IO, NamedTuple, Self

from .playing import PlayedRun
from .records import Instance, TaskHistory
from .runs_in_order import unpacked


class KeptRun(NamedTuple):
    instance: Instance
    starts_task: bool
    number: int
    packed: bytes
    figures: dict[str, int]  # what the policy made of it
    recovered_text: bytes  # all that a rule could match in the tries that a success followed, compressed
    other_text: bytes

    def opened(self) -> TaskHistory:
        return unpacked(self.packed)

    def texts(self) -> tuple[str, str]:
        recovered, other = (
            text and zlib.decompress(text).decode(errors="surrogatepass")
            for text in (self.recovered_text, self.other_text)
        )
        return recovered or "", other or ""


@dataclass
class Archive:
    """A worker's is in memory. The whole replay's is in a file, as it would outgrow that."""

    file: IO[bytes] = field(default_factory=BytesIO)
    trouble: str = ""  # why it is not whole

    def add(self, run: PlayedRun, starts_task: bool, figures: Counter[str]) -> None:
        texts = (_text(run.history, recovered) for recovered in (True, False))
        kept = KeptRun(run.history.instance, starts_task, run.number, run.packed, dict(+figures), *texts)
        self._write(pickle.dumps(kept))

    def absorb(self, other: Self) -> None:
        other.file.seek(0)
        self._write(other.file.read())

    def _write(self, data: bytes) -> None:
        try:
            while data and not self.trouble:  # an unbuffered file may take only a part
                data = data[self.file.write(data) :]
        except OSError as error:  # as on a full disk. The rest of the report stands
            self.trouble = error.strerror or type(error).__name__

    def runs(self) -> Iterator[tuple[int, KeptRun]]:
        """Each with the place at which its task begins."""
        task = 0
        for place, run in self._from(0):
            task = place if run.starts_task else task
            yield task, run

    def task_at(self, place: int) -> list[KeptRun]:
        runs: list[KeptRun] = []
        for _, run in self._from(place):
            if runs and run.starts_task:
                break
            runs.append(run)
        return runs

    def _from(self, place: int) -> Iterator[tuple[int, KeptRun]]:
        end = self.file.seek(0, SEEK_END)
        self.file.seek(place)
        while (place := self.file.tell()) < end:
            yield place, pickle.load(self.file)


def _text(history: TaskHistory, recovered: bool) -> bytes:
    failures = [
        past.failure
        for past in history.failures
        if past.failure and bool(past.later_try_succeeded) == recovered
    ]
    texts = [f"{error.exception_type}: {error.message}" for failure in failures for error in failure._errors]
    texts += [failure._any_output for failure in failures]
    joined = "\n".join(dict.fromkeys(texts)).encode(errors="surrogatepass")
    return joined and zlib.compress(joined, 1)
