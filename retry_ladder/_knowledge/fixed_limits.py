"""A request that is larger than the whole limit. It comes as a throttle, but waiting frees nothing for it."""

import re

from .table import DECISIVE, Finding

_AMOUNT = r"(\d{1,15}(?:\.\d{1,6})?)(?![\w%]|[.,:]\d| ?(?:[kmgt]i?b|seconds?|ms)\b)"
_LIMIT = rf"\b(?:limit|allowed)(?: '[^']{{1,100}}')?(?: is| of|:)? {_AMOUNT}"
_ASKED = rf"\b(?:requested|request delta of|produces at least):? {_AMOUNT}"


def fixed_limit_findings(lowered: str) -> list[Finding]:
    if "limit" not in lowered and "allowed" not in lowered:  # spares compiling the patterns
        return []
    limits, asked = re.findall(_LIMIT, lowered), re.findall(_ASKED, lowered)
    is_over = len(limits) == len(asked) == 1 and float(asked[0]) > float(limits[0])
    is_none = bool(re.search(r"(?:, limit:|\blimit of) 0(?![\w%]|\.\d)", lowered))
    return [Finding("permanent", DECISIVE, "a request that is over the whole limit")] * (is_over or is_none)
