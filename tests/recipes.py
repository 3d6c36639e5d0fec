"""Code from the docs, so that tests run what readers copy."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def recipe(page, words):
    """The one block of code on the page that holds these words."""
    blocks = re.findall(r"(?ms)^```(?:python|py|json)\n(.*?)^```", (DOCS / page).read_text())
    (code,) = (block for block in blocks if words in block)
    return code
