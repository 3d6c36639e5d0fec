"""What Kafka's protocol marks as retriable, as kafka-python, Java and librdkafka name it."""

from ..table import GENERAL, SPECIFIC, table

TABLES = (
    table(
        "Kafka {}",
        SPECIFIC.codes(
            rate_limit="ThrottlingQuotaExceeded",
            transient="""LeaderNotAvailable NotLeaderForPartition NotLeaderOrFollower ReplicaNotAvailable
            CoordinatorLoadInProgress CoordinatorNotAvailable NotCoordinator NotController NotEnoughReplicas
            NotEnoughReplicasAfterAppend ConcurrentTransactions KafkaStorage FencedLeaderEpoch
            UnknownLeaderEpoch OffsetNotAvailable UnstableOffsetCommit RebalanceInProgress NodeNotReady
            UnknownTopicOrPartition UnknownTopicId FetchSessionIdNotFound""",
        )
        | GENERAL.codes(network="NoBrokersAvailable KafkaConnectionError KafkaTimeoutError"),
    ),
    table(
        "Kafka {}",
        SPECIFIC.codes(
            rate_limit="THROTTLING_QUOTA_EXCEEDED _QUEUE_FULL",
            transient="""LEADER_NOT_AVAILABLE NOT_LEADER_FOR_PARTITION REPLICA_NOT_AVAILABLE NOT_COORDINATOR
            COORDINATOR_LOAD_IN_PROGRESS COORDINATOR_NOT_AVAILABLE NOT_CONTROLLER NOT_ENOUGH_REPLICAS
            NOT_ENOUGH_REPLICAS_AFTER_APPEND CONCURRENT_TRANSACTIONS KAFKA_STORAGE_ERROR
            REBALANCE_IN_PROGRESS UNKNOWN_TOPIC_OR_PART _MAX_POLL_EXCEEDED""",
        )
        | GENERAL.codes(
            network="""_TRANSPORT _ALL_BROKERS_DOWN _TIMED_OUT _MSG_TIMED_OUT REQUEST_TIMED_OUT
            NETWORK_EXCEPTION"""
        ),
        pattern=r"KafkaError\{code=(\w+)",
    ),
)
