"""Why a Databricks cluster or request failed, and the write conflicts of Delta and Iceberg tables."""

from ..table import DECISIVE, GENERAL, SPECIFIC, table

TABLES = (
    table(
        "Databricks {}",
        # What the cloud said follows these, in its own words.
        DECISIVE.codes(
            rate_limit="AWS_REQUEST_LIMIT_EXCEEDED AZURE_RESOURCE_MANAGER_THROTTLING",
            transient="""SPOT_INSTANCE_TERMINATION CLOUD_PROVIDER_SHUTDOWN CLOUD_PROVIDER_RESOURCE_STOCKOUT
            AWS_INSUFFICIENT_INSTANCE_CAPACITY_FAILURE INSTANCE_POOL_MAX_CAPACITY_REACHED""",
        )
        | SPECIFIC.codes(
            transient="""INSTANCE_UNREACHABLE COMMUNICATION_LOST DRIVER_UNREACHABLE DRIVER_UNRESPONSIVE
            TEMPORARILY_UNAVAILABLE ClusterNotReady UnknownWorkerEnvironment""",
            unclear="INVALID_STATE",
        )
        | GENERAL.codes(transient="CLOUD_FAILURE SERVICE_FAULT"),
    ),
    table(
        "the write conflict {}",
        DECISIVE.codes(
            transient="""ConcurrentAppendException ConcurrentDeleteReadException ConcurrentWriteException
            ConcurrentDeleteDeleteException ConcurrentTransactionException MetadataChangedException
            ProtocolChangedException DELTA_CONCURRENT_APPEND DELTA_CONCURRENT_DELETE_READ
            DELTA_CONCURRENT_DELETE_DELETE DELTA_CONCURRENT_TRANSACTION DELTA_CONCURRENT_WRITE
            DELTA_METADATA_CHANGED DELTA_PROTOCOL_CHANGED DELTA_SCHEMA_CHANGE_SINCE_ANALYSIS
            ICEBERG_COMMIT_ERROR"""
        )
        | GENERAL.codes(transient="CommitFailed"),
    ),
    table(
        'Databricks\' "{}"',
        SPECIFIC.phrases(
            rate_limit="maximum concurrent runs",
            transient="""does not have any associated worker environments
            there is no worker environment with id | could not reach driver of cluster
            due to infra fault""",
        ),
    ),
)
