"""Whether what follows a secret's name is the secret, or the rest of a sentence about it."""

import re

from ..names import is_doubtful, is_harmless, looks_random
from .syntax import LOOSE_SIGNS, Mention, is_pair

_PLAIN_WORD = r"[A-Za-z][a-z]{0,19}(?:[-'_][a-z]{1,12}){0,3}|[A-Z]{1,12}|\d{1,3}|\W*"
# What follows "password:" in a sentence about one.
_PROSE = frozenset(
    """a access an and argument authentication bad can cannot could denied empty error expected expired failed
    false field for has in incorrect input invalid is missing must no none not null of or permission please
    rejected required revoked should the this timeout too true unable unauthorized unknown value was wrong yes
    you your""".split()  # noqa: SIM905
)
# These begin a complaint when more words follow, though one alone could be a poor password.
_COMPLAINT = (
    r"(?i)(?:certificate|command|connection|context|database|deadlock|execution|operation|parameter|request|secret"
    r"|server|service|signature|timed|token|unbound|unexpected|user) [\"'a-z]"
)


def is_secret(mention: Mention, found: re.Match[str]) -> bool:
    name = mention.name
    value, after = found[found.lastgroup or 0], name.string[found.end() : found.end() + 40]
    if is_harmless(name, value) or _is_another_pass(mention, value, after):
        return False
    if _is_line_of_settings(mention, value, after):
        return True
    if not is_pair(mention):
        return bool(name["listed"]) and looks_random(value)
    if is_doubtful(name) or _is_a_parsers_token(mention):
        return looks_random(value)
    if "\n" in name[0] and not (name["record"] or name["tag"]):
        return _is_value_below(mention, found, after)
    if _may_be_a_subject(mention, found, after):
        return looks_random(value)
    if found["bracketed"]:  # in a sentence, brackets hold a remark
        return mention.is_setting and not name["space"]
    return not (found["bare"] and _is_prose(mention, value))


def _is_another_pass(mention: Mention, value: str, after: str) -> bool:
    """As in dbt's `PASS=3 WARN=0` and `PASS unique_orders_id`, or advice to `pass nested=True`."""
    name = mention.name
    if mention.prefix or name["suffix"] or name["word"].lower() != "pass":
        return False
    is_count = value.isdigit() and (len(value) < 4 or re.match(r"(?i),? (?:warn|fail|error|skip)", after))
    is_verdict = name[0].startswith(("PASS ", "PASS:")) and not looks_random(value)
    is_verb = name["space"] and ("=" in value or not re.search(r"\d", value))
    return bool(is_count or is_verdict or is_verb)


def _is_a_parsers_token(mention: Mention) -> bool:
    is_complaint = re.search(r"(?i)(?:error|unexpected|unrecognized|near) $", mention.opening)
    return bool(is_complaint and not mention.prefix and mention.name["word"].lower() == "token")


def _is_line_of_settings(mention: Mention, value: str, after: str) -> bool:
    """A name and a value with a line to themselves need no sign between them, as in spark-defaults.conf."""
    name = mention.name
    if not (
        name["space"] and name["space"].strip(" \t") == "" and mention.begins_line and after[:1] in "\r\n"
    ):
        return False
    return looks_random(value) or (
        "." in mention.prefix and not name["suffix"] and value.lower() not in _PROSE
    )


def _is_value_below(mention: Mention, found: re.Match[str], after: str) -> bool:
    """The next line may as well be another setting, or an error after a prompt."""
    if found["quote"]:
        is_awaited = mention.name["sign"] or mention.is_flag or mention.name["word"].isupper()
        return bool(is_awaited) and not after.lstrip("\\\"'").startswith(":")
    return looks_random(found[0]) and not re.search(r"^[-\[({]|[:=][^=]|:$", found[0])


def _may_be_a_subject(mention: Mention, found: re.Match[str], after: str) -> bool:
    """`token_transfers: deadlock detected` names a table, a file or a logger, and then what went wrong."""
    name = mention.name
    if not name["suffix"] or mention.is_flag:
        return False
    if name["sign"] not in LOOSE_SIGNS:
        return bool(name["space"])
    is_quoted = found["quote"] or re.search("[\"']", name[0])
    return not (is_quoted or (after[:1] in "\r\n,}'\"" and "." not in name["suffix"]))


def _is_prose(mention: Mention, value: str) -> bool:
    name, word = mention.name, value.rstrip(".:!?")
    is_plain = bool(re.fullmatch(_PLAIN_WORD, word))
    if name["space"]:
        if mention.is_flag or name[0].lower().startswith("identified"):
            return word.startswith("-") or word.lower() in _PROSE
        is_long = len(word) >= 16 and re.search(r"\d", word)
        return is_plain or not (name["password"] or is_long or (mention.prefix and looks_random(word)))
    if name["sign"] not in LOOSE_SIGNS:
        return is_harmless(name, word)
    is_status = re.fullmatch(r"\d{3,4}", word) and not name["password"]
    is_code = is_status or re.fullmatch(r"[A-Z][A-Za-z]+(?:Error|Exception)", word)
    is_sentence = is_plain and (
        not mention.is_setting or re.compile(_COMPLAINT).match(name.string, name.end())
    )
    return word.lower() in _PROSE or bool(is_code or is_sentence)
