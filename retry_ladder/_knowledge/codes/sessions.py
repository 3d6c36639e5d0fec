"""What a server held for this try and has lost. A new try opens its own."""

from ..table import SPECIFIC, table

_HELD = r"session|cursor|transaction|lease|locator|handle|(?<=execution )context|upload"
_LOST = r"expired|not found|does not exist|gone|no longer (?:exists|valid)|(?:been )?(?:destroyed|terminated)"
# A person has to renew these.
_LONG_LIVED = (
    r"refresh.?token|invalid_grant|\bsso\b|revoked|personal access|api.?(?:key|token)|sas token|validating"
)
_CAN_RENEW = rf"(?is)\A(?!.*(?:{_LONG_LIVED}|log ?in again|re-authenticate|be renewed)).*?"

TABLES = (
    table(
        "a lost {}",
        SPECIFIC.codes(transient="session cursor transaction lease locator handle context upload"),
        pattern=(
            rf"{_CAN_RENEW}\b({_HELD})(?: id)?(?: [\d'\[]\S*)? (?:has |is |was )?(?:{_LOST})\b",
            rf"(?i)(?:invalid|unknown|expired)[ _]?(?:query|operation)?[ _]?({_HELD})[ _]?(?:id|handle)\b",
            r"(?i)invalid[ _]?(?:query|operation)[ _]?(locator|handle)",
            r"(?i)\b(?:no search|no such) ?(context|upload|session)\b",
        ),
    ),
    table(
        "an expired {}",
        SPECIFIC.codes(transient="token url"),
        pattern=rf"{_CAN_RENEW}(token|(?<=signed )url) ?(?:has |is |was )?(?:expired|about to expire)",
    ),
)
