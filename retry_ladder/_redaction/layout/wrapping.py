"""Putting back on one line what a printer has spread over several."""

import re
from collections.abc import Iterator

from .view import Edit, View

_QUOTE = r"""\\{0,7}+["']"""
_SHELL_QUOTE = r"""'(?:\\{1,8}+'|"'")'"""  # a quote within quotes
_NEXT_LITERAL = rf"(?<!\\){_QUOTE}\n +b?{_QUOTE}"  # pprint cuts a long string into several
_CONTINUATION = r"(?<= )\\{1,4}\n[ \t]*+"  # a shell's
_CONTINUED_STRING = r"\\\n *+\\?"  # YAML's, between double quotes
# A terminal breaks a string after a space, or where a word fills the line.
_BROKEN_STRING = r"(?<![^\s(\[=])'[^'\n]{1,400}+(?<= )(\n)(?=\S)"
_BROKEN_WORD = r"(?m)^(?: *+'[\w+/.-]{8,}+|[\w+/.-]{40,}+)(\n)(?=[\w+/.-]++=*+(?:'|$))"
_LONG_SCALAR = (
    r"(?m)^(?=[^\n]{28})( *+)(?:- |[\w.-]++: )[^\n]++(?<![|>:])"
    r"((?:\n\1(?:  ){1,2}(?!- |[^\n]*:\s)\S[^\n]*+)++)"
)
_LIST_ITEM = r"(?m)^ *+(- )(?![^\n]*:(?:\s|$))([^\n]++)"
_LONE_FLAG = r"(?m)^([ \t]++)--?[\w.-]++(\n\1)(?=[^\s-])"  # as kubectl describes a container's arguments
_FLAG_IN_A_LIST = (
    r"(?<![^\s\[])--?[\w.-]{1,80}+(,\s++)(?=[^\s,\]]{1,200}+[,\]])"  # unquoted, as in YAML or Scala
)
_NEXT_ITEM = rf"(?<=[,(\[{{]) ?\n[ \t]*+(?=b?{_QUOTE}|[(\[{{]|\w++=)"
_LAST_ITEM = r"\n[ \t]*+(?=[)\]}])"


def unwrapped(view: View) -> View:
    view = view.replaced(_SHELL_QUOTE, "'").replaced(_FLAG_IN_A_LIST, " ")
    if "\n" not in view.text:
        return view
    view = view.replaced(_NEXT_LITERAL).replaced(_CONTINUATION).replaced(_CONTINUED_STRING)
    view = view.replaced(_BROKEN_WORD).replaced(_BROKEN_STRING)
    view = view.edited(_scalar_breaks(view.text))
    view = view.edited(_as_quoted_items(view.text))
    return view.replaced(_LONE_FLAG, " ").replaced(_NEXT_ITEM, " ").replaced(_LAST_ITEM)


def _scalar_breaks(text: str) -> Iterator[Edit]:
    """YAML goes on with a long value on lines that are indented further."""
    for scalar in re.finditer(_LONG_SCALAR, text):
        yield from ((*gap.span(), " ") for gap in re.compile(r"\n +").finditer(text, *scalar.span(2)))


def _as_quoted_items(text: str) -> Iterator[Edit]:
    """A YAML list is spelled as Python would, so that a command's arguments read the same in both."""
    for item in re.finditer(_LIST_ITEM, text):
        quote = "" if item[2].startswith(("'", '"')) else "'"
        yield *item.span(1), quote
        yield item.end(), item.end(), f"{quote},"
