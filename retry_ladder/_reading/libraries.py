"""Where libraries keep, and how they print, a status, a wait, an exit code, a body or output."""

STATUS_ATTRIBUTES = ("status", "http_status", "response.status_code", "response.status", "resp.status")
HEADER_ATTRIBUTES = ("headers", "response.headers", "resp", "response.ResponseMetadata.HTTPHeaders")
MILLISECOND_HEADERS = ("retry-after-ms", "x-ms-retry-after-ms")
WAIT_HEADERS = r"(?:x-ms-)?retry-after(?:-ms)?|(?:x-|anthropic-)?rate-?limit-[a-z-]{1,30}"
RETRY_HINTS = r"x-should-retry: true|.*limit-remaining: 0"
RETRY_FLAGS = ("retryable", "retriable")  # google-auth, kafka-python
RETRY_LABELS = {
    "RetryableWriteError",
    "TransientTransactionError",
    "UnknownTransactionCommitResult",
}  # pymongo
# Stored values only. Properties such as `response.text` may read from a socket, and so hang.
BODY_ATTRIBUTES = (
    "response.__dict__._content",  # requests, httpx, Azure
    "response.__dict__.text",
    "response.__dict__.data",  # Slack
    "__dict__.body",  # Kubernetes, OpenAI, Anthropic
    "__dict__.content",  # Google's discovery client
    "__dict__.last_response",  # an AWS waiter
    "__dict__.orig",  # SQLAlchemy
    "__dict__._cause",  # Google's RetryError
)
OUTPUT_ATTRIBUTES = ("__dict__.output", "__dict__.stderr", "__dict__.logs")  # subprocess, DockerOperator
# Where the task's log cannot be read, some of a job's output is still in a local variable of its operator.
OUTPUT_LOCALS = {
    ("airflow.providers.standard.operators.bash", "execute"): "result.output",
    ("airflow.providers.standard.utils.python_virtualenv", "_execute_in_subprocess"): "line",
    ("airflow.providers.ssh.operators.ssh", "raise_for_status"): "stderr",
    ("cosmos.operators.local", "handle_exception_subprocess"): "result.full_output",
    ("airflow.sdk.bases.operator", "resume_execution"): "next_kwargs.traceback",
}
PRINTED_STATUS = (
    r"(?i)(?:\bHTTP(?: ?Error| status| code|/[\d.]{1,3})?|(?<!exit )\bstatus"
    r"""|(?:status|response)[ _]?code|http_status|['"]code(?=['"])|URL returned error)"""
    r"""['"]?[ :=]{1,3}['"(]?([45]\d\d)\b(?![.-]\d)""",
    r"\bError code: ([45]\d\d)(?= - |$)",  # OpenAI, Anthropic
    r"\(([45]\d\d)\)(?=\s+Reason: | when calling the )",  # Kubernetes, S3
    r"\btoo many ([45]\d\d) error responses",  # urllib3
    r"<Response \[([45]\d\d)",
    r"\b([45]\d\d), message=.{0,200}, url=",  # aiohttp
    r"\b([45]\d\d) status code\b",
    r"\b([45]\d\d) (?:GET|POST|PUT|PATCH|DELETE) http",  # Google
    r"\b(?:BadRequest|InvalidArgument|Unauthorized|Unauthenticated|Forbidden|PermissionDenied|NotFound"
    r"|TooManyRequests|ResourceExhausted|InternalServerError|BadGateway|ServiceUnavailable|GatewayTimeout"
    r"|DeadlineExceeded): ([45]\d\d) ",  # Google
)
PRINTED_STATUS_NAME = r"returned an invalid status '([\w ]+)'"  # Azure prints no number
PRINTED_EXIT_CODE = (
    r"(?i)(?:exit (?:code|status)|exited with (?:code|status)|^SystemExit|container failed: .'StatusCode')"
    r"(?::| =)? (-?\d{1,10})\b|died with <Signals\.\w+: (\d+)"
)


def grpc_status(exception: BaseException) -> str:
    try:
        is_call = any(cls.__name__.endswith("RpcError") for cls in type(exception).__mro__)
        finished = is_call and getattr(exception, "done", lambda: True)()  # else code() would wait
        return f"StatusCode.{exception.code().name}" if finished else ""  # type: ignore[attr-defined]
    except Exception:
        return ""


def is_retriable_kafka(exception: BaseException) -> bool:
    """confluent-kafka's exception holds an error, which has to be asked."""
    try:
        return type(exception.args[0]).__name__ == "KafkaError" and exception.args[0].retriable() is True
    except Exception:
        return False
