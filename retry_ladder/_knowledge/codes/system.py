"""The operating system's errors, by number and by the words printed for them."""

from ..table import DECISIVE, GENERAL, SPECIFIC, table

TABLES = (
    table(
        "{}",
        SPECIFIC.codes(
            network="""ECONNREFUSED ECONNRESET ECONNABORTED ETIMEDOUT EHOSTUNREACH EHOSTDOWN ENETUNREACH
            ENETDOWN ENETRESET ENOTCONN EPIPE""",
            transient="EAGAIN EBUSY EDEADLK EDEADLOCK ETXTBSY ESTALE",
        )
        | GENERAL.codes(auth="EROFS", permanent="EISDIR ENOTDIR ENAMETOOLONG E2BIG ELOOP EXDEV"),
    ),
    table(
        "WinError {}",
        SPECIFIC.codes(network="64 121 10051 10053 10054 10060 10061 10065", transient="32 33"),
        pattern=r"\[WinError (\d+)\]",
    ),
    table(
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
