"""The operating system's errors, by number and by the words printed for them."""

import errno

from ..._failure.addresses import MISSING_SOCKET, REFUSED_SOCKET
from ..table import DECISIVE, GENERAL, SPECIFIC, Codes, Phrases

TABLES = (
    Codes(
        "{}",
        SPECIFIC.codes(
            network="""ECONNREFUSED ECONNRESET ECONNABORTED ETIMEDOUT EHOSTUNREACH EHOSTDOWN ENETUNREACH
            ENETDOWN ENETRESET ENOTCONN EPIPE""",
            transient="EAGAIN EBUSY EDEADLK EDEADLOCK ETXTBSY ESTALE",
        )
        | GENERAL.codes(auth="EROFS", permanent="EISDIR ENOTDIR ENAMETOOLONG E2BIG ELOOP EXDEV"),
        printed=(r"\[Errno (\d+)\]", r"\b(E(?:CONN|HOST|NET|TIMED)[A-Z]+)\b"),
        attributes=("exception.errno",),
        aliases={str(number): name for number, name in errno.errorcode.items()},
    ),
    Codes(
        "WinError {}",
        SPECIFIC.codes(network="64 121 10051 10053 10054 10060 10061 10065", transient="32 33"),
        printed=(r"\[WinError (\d+)\]",),
    ),
    Codes(
        "a socket file's {}",
        DECISIVE.codes(auth="PermissionError", unclear="FileNotFoundError"),  # its server may be starting
        printed=(REFUSED_SOCKET, MISSING_SOCKET),
    ),
    Phrases(
        '"{}"',
        # A sick machine breaks anything, imports included, and the next try may run on another.
        DECISIVE.phrases(
            transient="stale file handle",
            unclear="cannot allocate memory | no space left on device | too many open files",
        )
        | SPECIFIC.phrases(
            network="""connection refused | connection reset by peer | connection timed out | broken pipe
            network is unreachable | no route to host | software caused connection abort
            forcibly closed by the remote host""",
            transient="resource temporarily unavailable | device or resource busy | text file busy",
            unclear="input/output error",
        ),
    ),
)
