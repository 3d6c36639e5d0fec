"""Removing what stands around each line: colours, a logger's prefix, the sides of a box."""

import re
from collections.abc import Iterator

from ..._support.log_lines import PREFIX
from ..colours import ESCAPES
from .view import Edit, View

BARS = "|│┃║"

_COLOURS = rf"{ESCAPES}|\\{{1,8}}+(?:x1[bB]|u001[bB]|033|e|E)\[[\d;]{{0,40}}+[mK]"
_NEWLINES = r"\r\n|(?<!\\)(?:\\{1,8}+r)?\\{1,8}+n"
_ESCAPED_BAR = r"\\{1,8}+u250[23]"
_JSON_RECORD = (
    r"""(?m)^(\{(?:"[^"\n]{1,40}+": ?(?:"[^"\n]*+"|[\w.]++), ?){0,12}?"(?:event|message|msg|log)": ?")"""
    r"""(?:[^"\\\n]|\\[^n\n]|\\n(?!"))*+((?:\\n)?"[,}][^\n]*+)"""
)
# What else stands in a margin: tags, line numbers, a class after the level, and other tools' marks.
_TAG = r"""(?x:
    (?:\[\w[^\]\n'"]{0,100}+\])++:? | \{[\w.]{1,60}+:\d{1,6}\}
    | (?<=[A-Z]{4}\ )\ ?[\w.$]{1,100}+:(?=\ )
    | \ {0,8}\d{1,5}\ {1,4}\| | [\w.-]{1,60}[-_]\d{1,3}\ {1,20}\|
    | \(\w{1,60}\ pid=\d{1,8}\) | remote: | E\ \  | [<>]
)(?:[ \t]|$)|(?<=[A-Z]{4}:)[\w.]{1,80}+:"""
_MARGIN = rf"(?m)^(?:{PREFIX}(?:{_TAG})?){{1,10}}"
_LEFT_SIDE = rf" *+[{BARS}][ {BARS}]*+"


def without_colours(view: View) -> View:
    return view.replaced(_COLOURS)


def without_prefixes(view: View) -> View:
    """Of each line, those too that a repr or JSON has escaped."""
    if '{"' in view.text:
        records = re.finditer(_JSON_RECORD, view.text)
        view = view.edited((*record.span(side), "") for record in records for side in (1, 2))
    view = view.replaced(_NEWLINES, "\n").replaced(_ESCAPED_BAR, "│")
    return view.edited((*margin.span(), "") for margin in re.finditer(_MARGIN, view.text) if margin[0])


def without_boxes(view: View) -> View:
    return view.edited(_sides(view.text))


def _sides(text: str) -> Iterator[Edit]:
    """A box folds a long string, so a line that leaves a quote open goes on in the next."""
    is_open, last_end, fold = False, 0, ""
    for line in re.finditer(rf"(?m)^({_LEFT_SIDE})([^\n]*+)", text):
        content = line[2].rstrip(f" {BARS}")
        start, end = line.start(2), line.start(2) + len(content)
        if is_open and line.start() == last_end + 1:
            yield last_end, start, fold
        else:
            is_open = False
            yield line.start(), start, " " * len(line[1])
        is_open ^= (content.count("'") - content.count("\\'")) % 2 == 1
        is_open &= end < line.end() and not content.endswith(("…", "***"))  # else no box, or a cut string
        if end < line.end():
            yield end, line.end(), ""
        last_end, fold = line.end(), " " * text.startswith("  ", end)  # a full line broke inside a word
