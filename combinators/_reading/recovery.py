"""Text that an exception holds but leaves out of its message."""

import traceback

from .attributes import attribute, lookup
from .bounds import LONGEST, bounded, excerpt
from .waits import live_headers

# Stored values only. Properties such as `response.text` may read from a socket, and so hang.
_BODIES = (
    "response.__dict__._content",  # requests, httpx, Azure
    "response.__dict__.text",
    "response.__dict__.data",  # Slack
    "__dict__.body",  # Kubernetes, OpenAI, Anthropic
    "__dict__.content",  # Google's discovery client
    "__dict__.stderr",  # subprocess
    "__dict__.output",
    "__dict__.orig",  # SQLAlchemy
    "__dict__._cause",  # Google's RetryError
)
# Airflow's operators drop a process's output, but its last line is still in a local variable.
_LAST_LINES = {
    ("airflow.providers.standard.operators.bash", "execute"): "result.output",
    ("airflow.providers.standard.utils.python_virtualenv", "_execute_in_subprocess"): "line",
}


def body(exception: BaseException) -> str:
    """An excerpt of the response, captured output or wrapped error that came with it."""
    stored = next(filter(None, (_text(lookup(exception, path)) for path in _BODIES)), "")
    verdicts = (
        f"{name}: {value}" for name, value in live_headers(exception).items() if _is_verdict(name, value)
    )
    return "\n".join(filter(None, [excerpt(stored), *verdicts, _grpc_status(exception)]))


def _is_verdict(header: str, value: str) -> bool:
    return (header, value) == ("x-should-retry", "true") or (
        header.endswith("limit-remaining") and value == "0"
    )


def _grpc_status(exception: BaseException) -> str:
    try:
        is_call = any(cls.__name__.endswith("RpcError") for cls in type(exception).__mro__)
        finished = is_call and getattr(exception, "done", lambda: True)()  # else code() would wait
        return f"StatusCode.{exception.code().name}" if finished else ""  # type: ignore[attr-defined]
    except Exception:
        return ""


def last_output(exception: BaseException, message: str) -> str:
    """The last line that a failed Bash, virtualenv or external Python task printed."""
    for source in (exception, attribute(exception, "__context__")):  # the operator hides it with `from None`
        for frame, _ in traceback.walk_tb(attribute(source, "__traceback__")):
            if path := _LAST_LINES.get((frame.f_globals.get("__name__", ""), frame.f_code.co_name)):
                line = bounded(_text(lookup(frame.f_locals, path))).strip()
                return "" if line in message else line
    return ""


def _text(value: object) -> str:
    if type(value) is bytes:
        ends = (
            value if len(value) <= LONGEST else value[:LONGEST] + value[-LONGEST:]
        )  # the join is cut out later
        return ends.decode(errors="replace")
    try:
        if isinstance(value, Exception):
            return f"{type(value).__name__}: {value}"
        return str(value) if type(value) in (str, dict) else ""
    except Exception:
        return ""
