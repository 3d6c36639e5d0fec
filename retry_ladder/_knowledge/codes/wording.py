"""Set phrases that many services share."""

from ..table import DECISIVE, GENERAL, SPECIFIC, Codes, Phrases

TABLES = (
    Codes(
        "the error's own mark as {}",
        DECISIVE.codes(transient="retryable retriable"),
        printed=(r"""['"]((?i:retr[yi]able))['"]: ?[Tt]rue""",),
        aliases={"Retryable": "retryable", "Retriable": "retriable"},
    ),
    Phrases(
        '"{}"',
        SPECIFIC.phrases(
            rate_limit="""rate limit exceeded | rate limit reached | rate exceeded | secondary rate limit
            too many requests | request limit reached | being rate limited | request was throttled
            reduce your request rate | too many concurrent | abuse detection mechanism""",
            auth="invalid username or password | bad username or password",
        )
        | GENERAL.phrases(
            network="read timed out | connect timed out | i/o timeout | remote end closed connection",
            transient="""temporarily unavailable | too many connections | try again later
            internal service error | internal service exception""",
        ),
    ),
)
