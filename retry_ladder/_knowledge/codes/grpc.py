"""gRPC status codes, which Google's REST APIs print too."""

from ..table import GENERAL, SPECIFIC, Codes, Phrases

_STATUSES = GENERAL.codes(
    rate_limit="RESOURCE_EXHAUSTED",
    network="DEADLINE_EXCEEDED",
    transient="UNAVAILABLE ABORTED",
    auth="UNAUTHENTICATED PERMISSION_DENIED",
    resource="NOT_FOUND",
    data="INVALID_ARGUMENT OUT_OF_RANGE",
    permanent="UNIMPLEMENTED ALREADY_EXISTS",
    unclear="FAILED_PRECONDITION",
)

TABLES = (
    Codes(
        "gRPC {}",
        _STATUSES,
        printed=(
            r"StatusCode\.([A-Z_]+)",
            r"""status['"]: ['"](?!ABORTED)([A-Z_]+)""",  # a job's status can be ABORTED too
            r"rpc error: code = (\w+)",
            r"StatusRuntimeException: ([A-Z_]+)",
        ),
        attributes=("exception.grpc_status_code.name",),
        aliases={name.title().replace("_", ""): name for name in _STATUSES},  # as Go spells them
    ),
    Phrases('gRPC\'s "{}"', SPECIFIC.phrases(data="message larger than max")),
)
