"""Which names are those of secrets, and which values are harmless even under such a name."""

import re

_CUES = (
    "pass|pw|secret|token|key|cred|auth|sig(?!nal)|sas|sess|identified|code=|bearer|webhook"
    "|salt|_pat(?![a-z])|_assertion|appid|_cookie"
)

# The look-ahead, at the first two letters of every name, spares most places the long list.
NAME = r"""(?=[abcefiklmpstw][acdehilnoprsuvw])(?x:(?P<word>
    (?P<password>pass(?:words?|wd|phrase|code)|pwd|(?<![a-z])pass|(?<=db)pass|(?<=_)pw|
        (?<=key)pass|(?<=store)pass|(?<=ssh)pass|(?<=require)pass)
    | secrets? | token | credentials? | creds | signature | (?<![a-z])(?:auth|sig|sas|sessionid|session_id)
    | (?:api|access|secret|private|account|subscription|encryption|signing|license|fernet|master|client
        |app|application|functions?|auth|ssh|shared|service|admin|consumer|write|sas|pvt|priv)[_.\ -]?keys?
    | (?-i:(?<=[A-Z]_)(?<!PRIMARY_)(?<!FOREIGN_)(?<!PARTITION_)(?<!SORT_)KEY)
    | (?<=[?&])(?:key|code(?==\S{12}))
    | (?<=[a-z]_)key(?=['"]?[:=]\ ?['"]?[A-Za-z_-]{0,30}+\d[\w-]{10})
    | account\.key\.[\w.]{1,80}+ | keyfile_dict | auth[_-]?header | (?<![a-z])bearer | webhook[_-]?url
    | auth\.user\.info | (?<=_)cookie
    | (?P<weak>(?:(?<![a-z])(?:salt|appid|key_id)|(?<=_)(?:pat|assertion))(?![a-z]))
    | identified\ (?:with\ \w{1,40}\ )?by
)(?:[_.-]?(?:id|key|value|hash|b64|base64|string|data|content|json|confirmation|binary|pem|\d))?
(?P<suffix>(?:[_.-]{1,2}+[a-z\d]{1,40}+|(?-i:(?<=[a-z\d])[A-Z\d][A-Za-z\d]{0,40}+)){1,10}+)?)"""
# Words that begin many a name which is no secret's.
_COMMON = ("pass", "auth", "sig", "signature", "sas", "bearer", "sessionid", "session_id")
# A suffix with one of these names a fact about the secret.
_ABOUT = frozenset(
    """age algorithm arn at audience auth authentication backend cache class cmd column command count dir
    directory duration enabled encoding endpoint env error errors exception expiration expired expires expiry
    failed failure field file filename format from header helper host interval issuer kind label len length
    lifetime limit location manager max method min mode mount name names namespace path policy port prefix
    prompt provider providers ref regex region required reset retries rotation scope scopes seconds server
    size source state status stdin store strategy table time timeout ttl type uri url usage used var version
    volume""".split()  # noqa: SIM905
)
_NO_VALUE = r"None|null|NULL|[Tt]rue|[Ff]alse|(?:\*\*\*)?[\s,│\\'\"]*"
_AMOUNT_OR_STATE = r"[\d.]{1,5}[a-z]{0,2}|\d[\dA-Z]{4}"  # a SQLSTATE
_NOT_ONE_WORD = r"""\s|://|^arn:|\(['"]|\(\w+="""
_PATH = r"(?:~|\.{0,2}|file://)/\.?[a-z]{2,12}(?:/[\w.@=-]++)*+/?"
_CODE = r"[A-Z]{1,12}[-_]?\d{3,8}|[\w.]{1,100}(?:Error|Exception)"
_COLUMN_TYPE = (
    r"(?i:(?:n?(?:var)?char2?|character varying|text|string|bytea|(?:big)?int(?:eger)?)(?:\(\w+\))?)"
)


def may_name_a_secret(text: str) -> bool:
    """A quick look, as the patterns are slow to compile."""
    return bool(re.search(_CUES, text.lower()))


def secret_name(text: str) -> re.Match[str] | None:
    """Its parts, if the whole text is the name of a secret."""
    if not (re.fullmatch(r"[\w./-]{2,120}+(?: [\w.-]{1,20}+)?", text) and may_name_a_secret(text)):
        return None
    return re.search(rf"(?i){NAME}$", text)


def holds_secret(name: re.Match[str], value: str) -> bool:
    """For a value whose ends are both known."""
    if re.fullmatch(_COLUMN_TYPE, value) or is_harmless(name, value):
        return False
    return not is_doubtful(name) or looks_random(value)


def is_doubtful(name: re.Match[str]) -> bool:
    """`DB_PASSWORD_PROD` is a secret. Of `token_type` and `auth_mechanism`, only the value can tell."""
    if name["weak"] or not name["suffix"]:
        return bool(name["weak"])
    is_in_capitals = name["word"] == "PASS"
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name["suffix"])
    is_common = name["word"].lower() in _COMMON and not is_in_capitals
    return is_common or not _ABOUT.isdisjoint(map(str.lower, words))


def is_harmless(name: re.Match[str], value: str) -> bool:
    """It is unset, or says where the secret is kept."""
    if re.fullmatch(_NO_VALUE, value) or (name["suffix"] and re.fullmatch(_AMOUNT_OR_STATE, value)):
        return True
    if re.fullmatch(r"\$?\{?[A-Z_]{3,60}\}?", value) and name["word"].upper() in value:
        return value.startswith("$") or name[0].endswith(" ")  # a variable, or a usage line's placeholder
    return (not name["password"] or name["word"] == "PWD") and bool(re.fullmatch(_PATH, value))


def looks_random(value: str) -> bool:
    """Letters and digits mixed as no word, path, address or error code mixes them."""
    if (
        not 8 <= len(value) <= 4096
        or re.search(_NOT_ONE_WORD, value)
        or re.fullmatch(f"{_PATH}|{_CODE}", value)
    ):
        return False
    has_both_cases = value not in (value.lower(), value.upper())
    if not re.search(r"\d", value):
        return len(re.findall(r"[a-z][A-Z]|[A-Z]{2}[a-z]", value)) * 4 >= len(value)
    return has_both_cases or len(re.findall(r"[A-Za-z]\d", value)) > 2
