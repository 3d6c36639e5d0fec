"""The few exit codes with an agreed meaning. 1 and 2 say nothing, and 137 may be a lack of memory."""

from ..table import GENERAL, SPECIFIC, table

TABLES = (
    table(
        "exit code {}",
        GENERAL.codes(
            transient="75 124 143 -15",  # EX_TEMPFAIL, timeout(1), SIGTERM
            permanent="126 127",  # the shell could not run or find the command
        ),
        attribute="exit_code",
    ),
    table(
        "curl error {}",
        SPECIFIC.codes(network="5 6 7 18 28 52 55 56 92", auth="67", resource="78", permanent="1 3 60 77"),
        pattern=r"curl: \((\d+)\)",
    ),
)
