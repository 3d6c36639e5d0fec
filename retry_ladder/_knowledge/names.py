"""Hiding what users have named: tables, columns, files, buckets, tasks, hosts, functions and variables.

A name can hold any word, as `timeout_events` does, so none is judged. It is known by its shape and its place.
"""

import re
from collections.abc import Container

NAME, DATED = "x", "x_20000101"

_TOKEN = r"\\[nrt]|</\w+>|(?:\.{1,2}/)?[\w/~$](?:[\w/$.=*-]|\\(?![nrt'\"]))*(?<![.=-])|[\w/]"
_QUOTES = {"'": "'", '"': '"', "`": "`'", "\u2018": "\u2019", "\u201c": "\u201d"}
_NOUNS = """table relation view column field key index constraint schema database dataset partition object
    file path directory folder bucket container blob topic queue stream collection dag task job model test
    source pod host server user role function procedure variable module secret warehouse stage sheet dag_id
    task_id conn_id identifier name"""
_NAMING = frozenset(_NOUNS.split())
# What follows the subject of a sentence.
_PREDICATE = r" (?:(?:does|did|is|was|has|could|can)(?: ?not|n't)?|not found|failed|already)\b"
# These stand between a noun and its predicate without being a name.
_GRAMMAR = frozenset(
    """name names id key file type that which it or and is was has not does has been with found exist exists
    error failed limit quota lock timeout connection count size creation execution run state status token
    session request login authentication access validation verification version value
    format""".split()  # noqa: SIM905
)
_KEYS = r"code|reason|status|state|type|err(?:or)?s?|message|msg|detail|exception|labels"
_CODE_KEY = rf"""(?i)(?:{_KEYS})\\?['"]?\s?[:=]\s?\[?$"""
_WHAT_IS_MISSING = r"(?:KeyError|NotFound\w*|NoSuch\w+)(?:: |\()$"
_BEFORE_A_CODE = (", ", "error ", "code ", "reason ", "status ", "with ", "returned ")
_DATE = r"(?<!\d)(?:19|20)\d\d[_m/-]?[01]\d(?:[_d/-]?[0-3]\d)?(?!\d{3})"
_EXTENSIONS = frozenset(
    """csv tsv json jsonl parquet avro orc xls xlsx xml txt zip gz py sh jar so dll exe yml yaml toml ini cfg
    conf env pem crt p8 p12 jks keytab sock sql""".split()  # noqa: SIM905
)
# Python's own words for values, and the programs that jobs start.
_NOBODYS = frozenset(
    """None NoneType none nan NaN NaT null str bytes int float bool list tuple dict set function method utf-8
    ascii charmap DataFrame Series Row __init__ dbt java git docker kubectl psql gcloud gsutil spark-submit
    python python3 ssh ffmpeg""".split()  # noqa: SIM905
)


def without_names(text: str, codes: Container[str] = ()) -> str:
    """Of `Class: message`. A word among `codes` stays, unless its place shows that it is a name."""
    start = text.find(": ") + 2 if ": " in text else 0

    def judged(found: re.Match[str]) -> str:
        token = found[0]
        if found.start() < start or token in _NOBODYS or token[0] in "\\<" or not _has_letters(token):
            return token
        before, after = text[max(found.start() - 40, 0) : found.start()], text[found.end() : found.end() + 16]
        key, equals, value = token.partition("=")
        if equals and key.isidentifier() and "/" not in value:  # a setting, as in `timeout=30`
            return f"{key}={_stand_in(value) if _is_name(value, f' {key}=', after, codes) else value}"
        return _stand_in(token) if _is_name(token, before, after, codes) else token

    return re.sub(_TOKEN, judged, text)


def _has_letters(token: str) -> bool:
    return token.lower() != token.upper()


def _is_name(token: str, before: str, after: str, codes: Container[str]) -> bool:
    if token in _NOBODYS or not _has_letters(token):
        return False
    if before[-1:] in _QUOTES and after.lstrip("\\")[:1] in set(_QUOTES[before[-1]]):
        before, after = before[:-1].rstrip("\\"), after.lstrip("\\")[1:]
        is_code = token in codes and before.lower().endswith(_BEFORE_A_CODE)
        return not is_code and _is_quoted_name(token, before, after)
    words = before.lower().rsplit(None, 2)
    follows_noun = bool(words) and before[-1] in " =" and words[-1].strip(":=([") in _NAMING
    if token.isalnum():
        is_subject = follows_noun and before[-2:] != ": " and re.match(_PREDICATE, after)
        is_object = follows_noun and words[-2:-1] == ["for"] and after[:1] in ("", "\n")
        is_project = follows_noun and re.match(r":\w+\.", after)
        is_called = after.startswith("()") and not _is_class(token)
        return is_called or bool((is_subject or is_object or is_project) and token.lower() not in _GRAMMAR)
    if "/" in token or "\\" in token:  # but not `i/o` or `username/password`
        return follows_noun or not re.fullmatch(r"[A-Za-z]+/(?:[A-Za-z]+|[\d.]+)", token)
    if _is_class(token.rpartition(".")[2]):
        return follows_noun and before[-2:] != ": "
    if before.endswith(" name=") and token.isupper():  # Trino's code
        return False
    if follows_noun or after.startswith("()") or re.match(_PREDICATE, after):
        return True
    if "_" not in token and "." not in token:  # words with hyphens are mostly English, or codes
        return token.count("-") > 2 or (not token.isupper() and any(map(str.isdigit, token)))
    is_in_brackets = before[-1:] in ("[", "(", "<") and token[0].isupper()
    if "." in token:
        is_dotted_code = re.fullmatch(
            r"StatusCode\.\w+|[A-Z][a-z]+\.[A-Z][a-z]+", token
        )  # as Throttling.User
        return not (is_in_brackets or is_dotted_code)
    stands_as_code = re.search(_CODE_KEY, before) and not re.match(r":? \w", after)
    if re.search(_WHAT_IS_MISSING, before) and not after:
        return True
    return not (stands_as_code or token.isupper() or token in codes or token.endswith("_exception"))


def _is_quoted_name(token: str, before: str, after: str) -> bool:
    """Not a key in a reply, nor the code or message under one, nor the class of a value."""
    is_dotted = "." in token and not _is_class(token.rpartition(".")[2]) and not after.startswith(" object")
    if is_dotted or "/" in token or re.search(_WHAT_IS_MISSING, before):
        return True
    is_key = after.lstrip().startswith(":") and before.rstrip()[-1:] in ("{", ",")
    is_key = is_key and ("_" not in token or bool(re.search(_CODE_KEY, f"{token}:")))  # others may be columns
    is_argument = re.search(r"(?:Error|Exception)(?:\(|: \()(?:\d+, )?b?$", before)
    is_class = after.startswith(" object") or before.endswith(("<class ", "type object "))
    # A reply that is spread into a call.
    is_reply = before.endswith("keyword argument ") and token in ("error", "errors", "message", "detail")
    is_sqlstate = re.fullmatch(r"[A-Z\d]{2}[A-Z\d]\d\d", token)
    return not (is_sqlstate or is_key or is_argument or is_class or is_reply or re.search(_CODE_KEY, before))


def _is_class(word: str) -> bool:
    return word.isalnum() and word[:1].isupper() and not word.isupper() and not word[1:].islower()


def _stand_in(name: str) -> str:
    """It keeps what is not the user's choice of words: a date, a kind of file, a folder of programs."""
    extension = name.rstrip(".0123456789").rpartition(".")[2] if ".so." in name else name.rpartition(".")[2]
    is_kept = "." in name and (extension.lower() in _EXTENSIONS or extension == "__init__")
    folder = "/bin/" if "bin/" in name and re.search(r"/s?bin/[^/]+$", name) else ""
    return folder + (DATED if re.search(_DATE, name) else NAME) + f".{extension.lower()}" * is_kept
