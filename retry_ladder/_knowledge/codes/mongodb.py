"""The codes, labels and classes that MongoDB's drivers retry."""

from ..table import DECISIVE, GENERAL, SPECIFIC, table

TABLES = (
    table(
        "MongoDB error {}",
        SPECIFIC.codes(
            network="6 7 89 9001", transient="43 91 112 134 189 262 10058 10107 11600 11602 13435 13436"
        ),
        pattern=r"full error: \{.{0,2000}?'code': (\d+)",
    ),
    table(
        "MongoDB {}",
        DECISIVE.codes(
            transient="RetryableWriteError TransientTransactionError UnknownTransactionCommitResult"
        )
        | SPECIFIC.codes(
            transient="""NotPrimaryError NotWritablePrimary NotPrimaryNoSecondaryOk NotPrimaryOrSecondary
            PrimarySteppedDown InterruptedAtShutdown InterruptedDueToReplStateChange ShutdownInProgress"""
        )
        | GENERAL.codes(network="AutoReconnect ServerSelectionTimeoutError WaitQueueTimeoutError"),
    ),
)
