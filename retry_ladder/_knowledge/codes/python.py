"""Python's own exceptions, and the DB-API's."""

from ..table import DECISIVE, GENERAL, SPECIFIC, table

_BUGS = "ImportError ModuleNotFoundError NameError UnboundLocalError SyntaxError IndentationError"
_BAD_CALL = r".{0,200}(?:unexpected keyword|missing \d+ required|positional arguments? but)"

TABLES = (
    # The error's own class. Whatever these quote, such as a key named "timeout", is no evidence.
    table(
        "{}",
        DECISIVE.codes(permanent=_BUGS, data="UnicodeDecodeError UnicodeEncodeError"),
        attribute="exception_type",
    ),
    table(
        "{}",
        DECISIVE.codes(permanent="TypeError AttributeError", data="ValueError"),
        pattern=(
            rf"^(TypeError): {_BAD_CALL}",
            r"^(AttributeError): module \S+ has no attribute",
            r"^(ValueError): (?:invalid literal for int\(\) with base 10|could not convert)",
            r"^(ValueError): (?:time data|Invalid isoformat)",
        ),
    ),
    # Late or partial data raises these as well as bugs do, so they are left to a later rung.
    table(
        "{}",
        DECISIVE.codes(unclear="KeyError TypeError AttributeError FileNotFoundError"),
        pattern=(
            r"^(KeyError): \S*$",
            rf"^(TypeError): (?!{_BAD_CALL})",
            r"^(AttributeError): (?!module ).{0,200} has no attribute",
            r"^(FileNotFoundError): \[Errno 2\][^:]*$",  # with no name, a socket that is not up yet
        ),
    ),
    # A bug that a client has wrapped in its own code, which is mostly one for a lost connection.
    table(
        'a bug\'s "{}"',
        SPECIFIC.phrases(permanent="has no attribute | got an unexpected keyword"),
        pattern=(
            r"(?:module '[\w.]+'|'(?!None|Data|Series|Row)[A-Z]\w+' object) (has no attribute)",
            r"\(\) (got an unexpected keyword)",
        ),
    ),
    # Its own class, a base class, or one printed in its text.
    table(
        "{}",
        GENERAL.codes(
            network="""ConnectionError ConnectionResetError ConnectionRefusedError ConnectionAbortedError
            BrokenPipeError TimeoutError TimeoutException NetworkError SocketTimeoutException
            ConnectException""",
            auth="PermissionError",
            resource="FileNotFoundError",
            data="IntegrityError DataError",
            permanent=_BUGS + " NotImplementedError",
        ),
        pattern=r"\b([A-Z]\w+(?:Error|Exception))(?:[:(]|\) )",
    ),
    table(
        '"{}"',
        GENERAL.phrases(
            auth="[errno 13] permission denied",
            resource="no such file or directory: '",
            data="invalid literal for int() with base 10 | could not convert string to float",
            permanent="no module named | got an unexpected keyword argument | required positional argument",
        ),
    ),
)
