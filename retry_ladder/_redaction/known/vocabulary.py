"""The words that errors are made of. `make train` writes the file."""

from pathlib import Path

from ..reduction import VOCABULARY

_LINES = Path(VOCABULARY).read_text("utf-8").split()
WORDS = frozenset(line.rstrip("*") for line in _LINES)
# They join the words of a sentence, and no passphrase has them.
GRAMMAR = frozenset(
    """a an and are as at be because been but by can cannot could did do does for from had has have if in
    into is it its must no not of on or should than that the this to using was were when while will with
    without""".split()  # noqa: SIM905
)
COMMON = GRAMMAR.union((line.rstrip("*") for line in _LINES if line.endswith("*")), ("db", "id", "ip", "up"))
# Errors need these words, but before another capital they begin a person's name.
ALSO_NAMES = frozenset(["bill", "chance", "dev", "don", "grant", "mac", "mark", "max", "min", "ruby", "will"])
# So common that beside a name they are no part of it.
STOCK = GRAMMAR.union(line[:-2] for line in _LINES if line.endswith("**")) - ALSO_NAMES - {"field"}

_ENDINGS = (
    *(("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e")),
    *(("ly", ""), ("able", ""), ("able", "e"), ("ation", "e"), ("ion", ""), ("ion", "e"), ("ment", "")),
    *(("ation", ""), ("ability", "able"), ("ity", ""), ("ness", ""), ("ally", ""), ("ly", "le")),
)
_BEGINNINGS = ("un", "re", "non", "mis", "pre", "sub", "de")
_SHORTEST_STEM = 4


def is_word(word: str) -> bool:
    """In lower case. A regular form of a word counts as the word."""
    if word in WORDS:
        return True
    bases = [word, *(word.removeprefix(start) for start in _BEGINNINGS if word.startswith(start))]
    stems = [base[: -len(end)] + add for base in bases for end, add in _ENDINGS if base.endswith(end)]
    stems += [stem[:-1] for stem in stems if stem[-2:-1] == stem[-1:]]  # as in "stopped"
    return any(len(stem) >= _SHORTEST_STEM and stem.isalpha() and stem in WORDS for stem in bases + stems)
