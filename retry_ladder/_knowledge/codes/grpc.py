"""gRPC status codes, which Google's REST APIs print too."""

from ..table import GENERAL, SPECIFIC, table

# Each as Go spells it, too.
_STATUSES = GENERAL.codes(
    rate_limit="RESOURCE_EXHAUSTED ResourceExhausted",
    network="DEADLINE_EXCEEDED DeadlineExceeded",
    transient="UNAVAILABLE Unavailable ABORTED Aborted",
    auth="UNAUTHENTICATED Unauthenticated PERMISSION_DENIED PermissionDenied",
    resource="NOT_FOUND NotFound",
    data="INVALID_ARGUMENT InvalidArgument OUT_OF_RANGE OutOfRange",
    permanent="UNIMPLEMENTED Unimplemented ALREADY_EXISTS AlreadyExists",
    unclear="FAILED_PRECONDITION FailedPrecondition",
)

TABLES = (
    table(
        "gRPC {}",
        _STATUSES,
        pattern=(
            r"StatusCode\.([A-Z_]+)",
            r"""status['"]: ['"](?!ABORTED)([A-Z_]+)""",  # a job's status can be ABORTED too
            r"rpc error: code = (\w+)",
            r"StatusRuntimeException: ([A-Z_]+)",
        ),
        attribute="grpc_status_code.name",
    ),
    table('gRPC\'s "{}"', SPECIFIC.phrases(data="message larger than max")),
)
