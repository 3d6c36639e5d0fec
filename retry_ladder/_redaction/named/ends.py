"""Where a value ends, when it runs past a space or a line."""

import re

from .syntax import Mention


def end_of_block(name: re.Match[str]) -> int:
    """A YAML block, which a repr may have escaped, ends at a line that is indented less and not blank."""
    newline = rf"(?:\r?\n|{re.escape(name['newline'])})"
    outdent = re.compile(rf"{newline}(?!{name['indent']}| *+{newline})").search(name.string, name.end())
    return outdent.start() if outdent else len(name.string)


def rest_of_field(mention: Mention, end: int) -> int | None:
    """A value may hold spaces where something else ends it: in ODBC, XML, a list or a file of settings."""
    name, _, opening = mention
    line = opening.rstrip(" ").removesuffix("export")
    if name["tag"]:
        field = r"[^<\n]{0,200}+(?=<)"
    elif mention.is_flag and name["space"]:  # more arguments follow
        return None
    elif opening.endswith(";"):
        field = r"[^;\n]{0,200}+(?=;)| \S++$"
    elif name["sign"] == "=" and opening.endswith(("'", '"')):
        field = (
            rf"(?:(?!\\{{1,15}}+[n{opening[-1]}])[^=\n{opening[-1]}]){{0,80}}+(?=\\{{0,15}}+{opening[-1]})"
        )
    elif line.endswith("\n") or "\n" in (name["record"] or ""):
        field = r"[^=\n]{0,200}+(?=\n|$)"
    elif line[-1:] in ("", "'", '"'):  # the first of several lines; a message of one goes on after the value
        field = r"""[^=\n'"]{0,200}+(?=\n)"""
    else:
        return None
    found = re.compile(field).match(name.string, end)
    return found and found.end()


def rest_of_quote(value: re.Match[str]) -> int | None:
    """A shell, YAML and a narrow terminal all print a value of several lines between one pair of quotes."""
    quote = (value["quote"] or " ")[-1]
    is_open = quote in "'\"" and value.string.startswith("\n", value.end())
    if not (is_open and re.match(r"[\w{+/]", value["quoted"])):
        return None
    rest = rf"\n(?:(?!\\{{0,15}}+{quote})[\s\S]){{0,8000}}+(?=\\{{0,15}}+{quote}(?:[\n,)\]}}]|$))"
    found = re.compile(rest).match(value.string, value.end())
    return found and found.end()
