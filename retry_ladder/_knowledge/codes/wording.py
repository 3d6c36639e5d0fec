"""Set phrases that many services share."""

from ..table import DECISIVE, GENERAL, HINT, SPECIFIC, table

TABLES = (
    table(
        "the error's own mark as {}",
        DECISIVE.codes(transient="retryable retriable is_transient retry"),
        pattern=(r"""\b([Rr]etr[yi]able|is_transient|(?<=automatic )retry)['"]? ?[:=] ?[Tt]rue""",),
    ),
    table(
        '"{}"',
        SPECIFIC.phrases(
            rate_limit="""rate limit exceeded | rate limit reached | rate exceeded | secondary rate limit
            too many requests | request limit reached | being rate limited | request was throttled
            reduce your request rate | too many concurrent | abuse detection mechanism""",
            data="request too large | request is too large | message too big",
            auth="invalid username or password | bad username or password",
        )
        | GENERAL.phrases(
            network="""read timed out | connect timed out | i/o timeout | remote end closed connection
            connection already closed""",
            transient="""temporarily unavailable | too many connections | try again later
            internal service error | internal service exception""",
        ),
    ),
    table(
        '"{}"',
        HINT.phrases(
            transient="""rate | ratelimit | ratelimited | throttled | throttling | quota | quotas | frequent
            frequently | slow down | too many | limit exceeded | limit reached | maximum number | concurrent
            concurrently | overloaded | busy | transient | temporary | temporarily | try again | retrying
            retry | retryable | later | wait | waiting | timeout | timed out | not ready | yet | starting
            restart | currently | in progress | in-progress | is being | are being | another process
            propagating | propagate | backend | streaming buffer | not available | unavailable | offline
            lock | locked | deadlock | conflicting | contention | interrupted | state | active | expired
            paused""",
            permanent="""invalid | illegal | denied | unauthorized | not authorized | not permitted
            not allowed | prohibited | unsupported | not supported | is required | requires | disabled
            billing | too large | too big | too long | exceeds | cannot parse | not valid | credentials
            reauthentication""",
        ),
    ),
)
