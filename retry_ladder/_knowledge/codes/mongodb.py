"""The codes, labels and classes that MongoDB's drivers retry."""

from ..table import DECISIVE, GENERAL, SPECIFIC, Codes, Names

TABLES = (
    Codes(
        "MongoDB error {}",
        SPECIFIC.codes(
            network="6 7 89 9001", transient="91 112 134 189 262 10058 10107 11600 11602 13435 13436"
        ),
        printed=(r"full error: \{.{0,2000}?'code': (\d+)",),
    ),
    Names(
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
