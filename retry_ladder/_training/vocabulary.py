"""Rebuild the words that may leave the worker, from the corpus and the tables of vendors' codes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from .._knowledge.table import vendor_wording
from .._redaction import VOCABULARY

_CORPUS = Path(__file__).with_name("corpus")
_STARS = (10, 100)  # errors that say a word, for each of its stars
_WORD = r"[A-Z]?[a-z]{3,}|[A-Z][a-z]{2}|[A-Z]{3,}(?![a-z])"
_IN_PROSE = r"(?<!\S)[A-Za-z][a-z]{2,}(?=[,.:;]?(?:\s|$))|\b[A-Z]+(?:_[A-Z]+)+\b"
_LEADING_CODE = r"^[\w.]+: [(\[]?'?(\d{5,6})\b(?![.-]\d)"
_FOREIGN = r"[À-ɏЀ-\u1fff\u3000-\uffff]"


def built() -> str:
    """One word a line. The more errors say it, the more stars it has."""
    said: Counter[str] = Counter()
    libraries = defaultdict(set)
    for library, error in _errors():
        # Values, paths and hosts are where the made-up names are, so one library's word for it is not enough.
        prose = [error.partition(":")[0], *re.findall(_IN_PROSE, error)]
        said.update({*_words(" ".join(prose)), *re.findall(_LEADING_CODE, error)})
        for word in _words(error):
            libraries[word].add(library)
    shared = {word for word, some in libraries.items() if len(some) > 1}
    tables = " ".join(vendor_wording())
    codes = re.findall(r"\b(?=[A-Z]*\d)[\dA-Z]{5,6}\b", tables)
    words = {*said, *shared, *_words(tables), *map(str.lower, codes)} - listed("barred") | listed("added")
    stars = {word: "*" * sum(said[word] >= least for least in _STARS) for word in words if word.isalpha()}
    return "".join(f"{word}{stars.get(word, '')}\n" for word in sorted(words))


def listed(name: str) -> set[str]:
    lines = (_CORPUS / f"words_{name}.txt").read_text("utf-8").splitlines()
    return {word for line in lines if not line.startswith("#") for word in line.split()}


def _errors() -> Iterator[tuple[str, str]]:
    for path in sorted(_CORPUS.glob("*.tsv")):
        for line in path.read_text("utf-8").rstrip("\n").split("\n"):
            library, _, error = line.split("\t")
            if not re.search(_FOREIGN, error):
                yield library, error.replace("\\n", "\n")


def _words(text: str) -> set[str]:
    """Letters that touch a digit are likely part of an ID."""
    runs = re.findall(r"(?<![A-Za-z\d])[A-Za-z]+(?![A-Za-z\d])", text)
    return {word.lower() for run in runs for word in re.findall(_WORD, run)}


if __name__ == "__main__":
    print(f"Wrote {Path(VOCABULARY).name}: {Path(VOCABULARY).write_text(built(), 'utf-8'):,} bytes")
