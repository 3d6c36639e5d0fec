"""How a name is joined to its value."""

import re
from typing import NamedTuple

from ..names import NAME

_QUOTE = r"""(?:\\{0,7}["']|&quot;|%22)"""
_JOINT = rf"""(?x:
    (?P<record>{_QUOTE}?(?:,\ ?{_QUOTE}(?:type|description){_QUOTE}:[^,{{}}\n]{{1,80}}+)?[,\s]{{1,120}}+
        {_QUOTE}?(?:parameter|option)?_?value{_QUOTE}?\ ?[:=]\ ?(?:\n[ \t]{{0,120}}+(?={_QUOTE}))?)
    | {_QUOTE}?(?:\]|%5D)?[ \t]{{0,120}}+(?P<sign>=>|->|:=|\\?=|:|%3D|%3A|(?<=\w)\.{{4,80}}+)[ \t]{{0,120}}+
        (?:[>|][\d+-]{{0,2}}\ {{0,9}}(?P<newline>\r?\n|\\n){{1,9}}(?P<indent>\ {{1,120}})|\n[ \t]{{0,120}}+)?
    | (?P<listed>{_QUOTE},\ ?)(?=b?{_QUOTE})
    | (?P<comma>,)(?=[^\s()]{{1,4096}}+\))
    | (?P<tag>(?:</(?:name|key)>\s{{0,120}}+<(?:value|string))?>)
    | (?P<space>[ \t]{{0,9}}+\n[ \t]{{0,120}}+(?=["']|[^\s|]{{8}})
        | [ \t]{{1,120}}+(?:is\ |was\ |FOR\ \S{{1,80}}\ =\ )?)
)"""
VALUE = rf"""(?x:
    (?:[bruEN$]|SecretStr\()?(?P<quote>{_QUOTE})
        (?P<quoted>(?:(?P=quote){{2}}(?=\w)|'\\''|'"'"'|(?!(?P=quote))(?:\\{{1,15}}+["']|.))*+)
    | (?P<bracketed>
        (?:\{{(?:\{{[^{{}}\n]*+\}}|\}}\}}(?=\w)|[^}}\n])*+\}}?|\([^)\n]*+\)?|\[[^\]\n]*+\]?)(?:\w[^\s;]*+)?
    )
    | (?P<bare>(?:(?![;&,]\ ?[\w.\ -]{{1,40}}=|(?:\\{{0,15}}+["']|[;,)\]}}])++(?:\s|$|\\{{1,15}}+n|\x1b)
        |\\{{0,15}}+["'][,:)\]}}]|\\{{1,15}}+n|</|\x1b)\S)++)
)"""
PAIR = f"(?i){NAME}{_JOINT}"
# Pairs that no joint describes, each after a word that the lower-cased text must hold.
OTHER_PAIRS = (
    (
        "value",
        rf"""(?i)\{{\s{{0,120}}+{_QUOTE}value{_QUOTE}: ?({_QUOTE})(?P<value>(?:(?!\1)[^\n]){{1,4096}}+)\1,"""
        rf"\s{{0,120}}+{_QUOTE}(?:name|key){_QUOTE}: ?{_QUOTE}(?P<name>[\w./-]++)",
    ),
    ("- value: ", r"(?m)^( *+)- value: (?P<value>[^\n]++)\n\1  (?:name|key): (?P<name>[\w./-]++)"),
    ("form-data", r'form-data; name="(?P<name>[\w.-]++)"\n\n(?P<value>[^\n]++)'),
)
LOOSE_SIGNS = (":", "->")  # which sentences use too


class Mention(NamedTuple):
    name: re.Match[str]  # from its telling word up to the value
    prefix: str  # the part of the name before that word
    opening: str  # what stands before the name

    @property
    def is_flag(self) -> bool:
        return self.prefix.startswith("-")

    @property
    def begins_line(self) -> bool:
        return self.opening.rstrip(" \t")[-1:] in ("", "\n")

    @property
    def is_setting(self) -> bool:
        is_loose = self.name["sign"] in LOOSE_SIGNS
        return bool(not is_loose or self.name["password"] or self.prefix or re.search("[_\"']", self.name[0]))


def is_pair(mention: Mention) -> bool:
    name, prefix, opening = mention
    if name["listed"]:  # a command's arguments or a header's tuple, but not a list of columns
        return mention.is_flag or opening.rstrip("b\\'\" ").endswith("(")
    if name["comma"]:  # Scala prints a pair so
        return opening.endswith("(") and "." in prefix
    if name["tag"]:
        return opening.endswith(("<", ":")) or name["tag"] != ">"
    if name["space"]:
        word = name[0].removesuffix(name["space"]).removesuffix(name["suffix"] or "")
        is_sql = word.isupper() or word.lower().startswith("identified")
        endings = ("key", "token", "secret") if prefix.endswith("_") else ("key", "token")
        return mention.is_flag or is_sql or bool(name["password"]) or word.lower().endswith(endings)
    return True
