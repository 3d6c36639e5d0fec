"""What one vendor's error codes mean."""

import re
from collections.abc import Collection, Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from .._support import Built, Call

MEANINGS = (
    *("rate_limit", "network", "transient"),
    *("auth", "resource", "data", "permanent", "never_passes"),
    "unclear",
)

_CODE = (str, int)


@dataclass(frozen=True, repr=False)
class VendorCodes(Built):
    r"""A vendor's error codes, listed by category.

    A code is read by the one group of `pattern`, or from the exception's `attribute`, which may be dotted.
    Either may be a list, and an entry such as "40*" is a prefix. With neither, each entry is a whole word or
    phrase, found anywhere in the error. Only a word with a capital in it has to match in case.

    `never_passes` is permanent, and lets `default_ladder()` end the task. `unclear` leaves it undecided.

    >>> VendorCodes("Acme error", pattern=r"ACME-(\d+)", transient=[1001], never_passes=[4000])
    VendorCodes('Acme error', pattern='ACME-(\\d+)', transient=['1001'], never_passes=['4000'])
    """

    name: str  # a reason shows the code after it, or in place of its {}
    _: KW_ONLY
    pattern: str | Collection[str] = ()
    attribute: str | Collection[str] = ()
    rate_limit: Collection[str | int] = ()
    network: Collection[str | int] = ()
    transient: Collection[str | int] = ()
    auth: Collection[str | int] = ()
    resource: Collection[str | int] = ()
    data: Collection[str | int] = ()
    permanent: Collection[str | int] = ()
    never_passes: Collection[str | int] = ()
    unclear: Collection[str | int] = ()

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip()):
            raise ValueError("name must be text that says whose codes these are, such as 'Acme error'")
        given = {meaning: getattr(self, meaning) for meaning in MEANINGS}
        checked = {meaning: _codes(codes, meaning) for meaning, codes in given.items() if codes != ()}
        checked["pattern"] = _texts(self.pattern, "pattern")
        checked["attribute"] = tuple(map(_path, _texts(self.attribute, "attribute")))
        vars(self).update(checked)
        self._check_patterns()
        if not self._meanings:
            raise ValueError("list at least one code, as in transient=['1001']")

    def _check_patterns(self) -> None:
        for pattern in self.pattern:
            _check_pattern(pattern)

    @cached_property
    def _meanings(self) -> dict[str, str]:
        meanings: dict[str, str] = {}
        for meaning in MEANINGS:
            for code in getattr(self, meaning):
                if meanings.setdefault(code, meaning) != meaning:
                    raise ValueError(f"{code!r} is in both {meanings[code]} and {meaning}; keep it in one")
        return meanings

    @cached_property
    def _phrases(self) -> dict[str, str]:
        """The entries that are more than a word, by their lower case."""
        return {code.lower(): code for code in self._meanings if not code.replace("_", "").isalnum()}

    @cached_property
    def _stems(self) -> list[str]:
        """One of these is in the lower case of any text in which a pattern can find a listed code."""
        return [code.lower().removesuffix("*") for code in self._meanings]

    def _call(self) -> Call:
        places = {"pattern": list(self.pattern), "attribute": list(self.attribute)}
        options = {key: listed[0] if len(listed) == 1 else listed for key, listed in places.items()}
        options |= {meaning: list(getattr(self, meaning)) for meaning in MEANINGS}
        return Call(VendorCodes, self.name, **{key: value for key, value in options.items() if value})


def _codes(codes: object, meaning: str) -> tuple[str, ...]:
    if isinstance(codes, str | bytes) or not isinstance(codes, Iterable):
        raise TypeError(f"{meaning} must be a list of codes, as in {meaning}=[{codes!r}]")
    texts = []
    for code in codes:
        if isinstance(code, bool) or not isinstance(code, _CODE):
            raise TypeError(f"each code in {meaning} must be text or a whole number, not {code!r}")
        texts.append(str(code).strip())
    if "" in texts:
        raise ValueError(f"{meaning} has an empty code, which would match any error")
    return tuple(sorted(texts) if isinstance(codes, set | frozenset) else texts)


def _texts(value: object, name: str) -> tuple[str, ...]:
    texts = () if value is None else tuple(value) if isinstance(value, list | tuple) else (value,)
    if not all(isinstance(text, str) for text in texts):
        raise TypeError(f"{name} must be text, or a list of texts, not {value!r}")
    return texts


def _check_pattern(pattern: str) -> None:
    try:
        groups = re.compile(pattern).groups
    except re.error as error:
        raise ValueError(f"pattern {pattern!r} is not a regular expression: {error}") from None
    if groups != 1:
        raise ValueError(
            rf"pattern {pattern!r} has {groups} groups; put one around the code, as in r'ACME-(\d+)', "
            "and write any other as (?:...)"
        )


def _path(attribute: str) -> str:
    if not all(part.isidentifier() or part.isdigit() for part in attribute.split(".")):
        raise ValueError(f"attribute {attribute!r} is not a name, such as 'code' or 'response.status'")
    return attribute
