"""HTTP statuses, and the exception classes of HTTP clients."""

from ..table import GENERAL, SPECIFIC, table

_STATUSES = GENERAL.codes(
    rate_limit="429",
    network="408 499 504 522 523 524 598 599",
    transient="423 425 500 502 503 520 521 529",
    auth="401 403 407",
    resource="404 410",
    data="413 415 422",
    permanent="402 405 406 411 414 431 501 505",
    unclear="409 412 507",
)

TABLES = (
    table("HTTP {}", _STATUSES, attribute=("http_status", "response.ResponseMetadata.HTTPStatusCode")),
    # Not from AWS's reply, as it answers 400 to throttles, conflicts and busy resources alike.
    table("HTTP {}", GENERAL.codes(data="400"), attribute="http_status"),
    table(
        "{}",
        GENERAL.codes(
            rate_limit="RateLimitError RateLimitException RateLimitExceeded TooManyRequests",
            network="""ConnectTimeout ReadTimeout WriteTimeout PoolTimeout ConnectError NewConnectionError
            RemoteDisconnected ServerDisconnected ServerTimeoutError ClientConnectorError ClientOSError
            IncompleteRead ChunkedEncodingError ClientPayloadError RemoteProtocolError ContentTooShortError
            APITimeoutError GatewayTimeout""",
            transient="ServiceUnavailable BadGateway",
        )
        | SPECIFIC.codes(permanent="MissingSchema InvalidSchema InvalidURL UnsupportedProtocol"),
    ),
    table(
        '"{}"',
        SPECIFIC.phrases(auth="tunnel connection failed: 407", transient="x-should-retry: true")
        | GENERAL.phrases(
            rate_limit="ratelimit-remaining: 0 | limit-remaining: 0",
            network="connection aborted | connect call failed",
        ),
    ),
)
