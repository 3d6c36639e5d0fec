"""A terminal's escape codes, which split words that a reader sees whole."""

import re

ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|\([A-Z0-9])"


def without_colours(text: str) -> str:
    return re.sub(ESCAPES, "", text) if "\x1b" in text else text
