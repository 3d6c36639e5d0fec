"""Set phrases that many services share."""

from ..table import GENERAL, SPECIFIC, Phrases

TABLES = (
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
            transient="temporarily unavailable | too many connections | try again later",
        ),
    ),
)
