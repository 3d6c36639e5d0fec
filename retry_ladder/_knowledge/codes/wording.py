"""Set phrases that many services share."""

from ..table import DECISIVE, GENERAL, SPECIFIC, table

TABLES = (
    table(
        "the error's own mark as {}",
        DECISIVE.codes(transient="retryable retriable Retryable Retriable"),
        pattern=r"""['"]((?i:retr[yi]able))['"]: ?[Tt]rue""",
    ),
    table(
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
    # Beside any of these, a general sign to fail is left to the classifier.
    table(
        '"{}"',
        GENERAL.phrases(
            unclear="""rate | ratelimit | ratelimited | throttled | throttling | quota | quotas | frequent
            frequently | slow down | too many | limit exceeded | limit reached | maximum number | concurrent
            concurrently | overloaded | busy | transient | temporary | temporarily | try again | retry | retrying
            retryable | later | wait | waiting | timeout | timed out | not ready | not yet | yet | starting
            currently | in progress | is being | are being | another process | propagate | propagation | backend
            streaming buffer | not available | unavailable | offline | lock | locked | deadlock | conflicting
            contention | interrupted | state | active | expired | expire"""
        ),
    ),
)
