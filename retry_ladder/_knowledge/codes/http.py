"""HTTP statuses, and the exception classes of HTTP clients."""

from ..table import GENERAL, SPECIFIC, Codes, Names, Phrases

_STATUSES = GENERAL.codes(
    rate_limit="429",
    network="408 499 504 522 523 524 598 599",
    transient="423 425 500 502 503 520 521 529",
    auth="401 403 407",
    resource="404 410",
    data="400 413 415 422",
    permanent="402 405 406 411 414 431 501 505",
    unclear="409 412 507",
)

TABLES = (
    Codes("HTTP {}", _STATUSES, attributes=("http_status",)),
    # AWS answers 400 to throttles, conflicts and busy resources alike.
    Codes(
        "HTTP {}",
        {status: meaning for status, meaning in _STATUSES.items() if status != "400"},
        attributes=("exception.response.ResponseMetadata.HTTPStatusCode",),
    ),
    Names(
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
    Phrases(
        '"{}"',
        SPECIFIC.phrases(auth="tunnel connection failed: 407", transient="x-should-retry: true")
        | GENERAL.phrases(
            rate_limit="limit-remaining: 0", network="connection aborted | connect call failed"
        ),
    ),
)
