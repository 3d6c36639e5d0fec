"""Java's exceptions, and those of Spark, Hadoop and Hive."""

from ..table import GENERAL, SPECIFIC, table

TABLES = (
    table(
        "{}",
        SPECIFIC.codes(
            network="NoRouteToHostException NoHttpResponseException ConnectTimeoutException",
            transient="""FetchFailedException MetadataFetchFailedException ExecutorDeadException
            SafeModeException StandbyException RetriableException NotReplicatedYetException
            SQLTransientException SQLTransientConnectionException ConnectionPoolTimeoutException
            RemoteFileChangedException""",
            auth="HiveAccessControlException",
            permanent="""ClassNotFoundException NoSuchMethodError NoSuchFieldError AbstractMethodError
            UnsupportedClassVersionError IncompatibleClassChangeError IllegalAccessError
            InaccessibleObjectException InvalidClassException NotSerializableException
            UnsupportedFileSystemException""",
        )
        | GENERAL.codes(
            network="""SocketException HttpTimeoutException HttpConnectTimeoutException RpcTimeoutException
            UnresolvedAddressException AnnotatedConnectException CommunicationsException
            SQLRecoverableException""",
            transient="BlockMissingException",
            auth="AccessControlException",
            data="NumberFormatException DateTimeParseException SchemaColumnConvertNotSupportedException",
            # A class is also missing once its initialiser has failed, for whatever reason.
            permanent="NoClassDefFoundError ClassCastException URISyntaxException",
        ),
    ),
    table(
        "Spark's {}",
        SPECIFIC.codes(
            network="INTERNAL_ERROR_NETWORK",
            transient="CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND",
            resource="TABLE_OR_VIEW_NOT_FOUND SCHEMA_NOT_FOUND PATH_NOT_FOUND",
            data="""FIELD_NOT_FOUND DATATYPE_MISMATCH NUM_COLUMNS_MISMATCH DIVIDE_BY_ZERO
            CAST_INVALID_INPUT CAST_OVERFLOW ARITHMETIC_OVERFLOW CANNOT_PARSE_TIMESTAMP INVALID_ARRAY_INDEX
            NUMERIC_VALUE_OUT_OF_RANGE SCALAR_SUBQUERY_TOO_MANY_ROWS INCOMPATIBLE_DATA_FOR_TABLE
            INCOMPATIBLE_COLUMN_TYPE INSERT_COLUMN_ARITY_MISMATCH COLUMN_ALREADY_EXISTS CANNOT_MERGE_TYPE""",
            never_passes="""PARSE_SYNTAX_ERROR UNRESOLVED_COLUMN UNRESOLVED_ROUTINE AMBIGUOUS_REFERENCE
            MISSING_GROUP_BY MISSING_AGGREGATION""",
            permanent="""PARSE_EMPTY_STATEMENT WRONG_NUM_ARGS UNSUPPORTED_DATATYPE UNSUPPORTED_FEATURE
            UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE DATA_SOURCE_NOT_FOUND CANNOT_MODIFY_CONFIG INVALID_CONF_VALUE
            PYTHON_VERSION_MISMATCH CONTEXT_ONLY_VALID_ON_DRIVER CANNOT_CONVERT_COLUMN_INTO_BOOL
            INCONSISTENT_BEHAVIOR_CROSS_VERSION""",
        ),
        pattern=r"\[([A-Z][A-Z_]{8,60})[.\]]",
    ),
    table(
        '"{}"',
        SPECIFIC.phrases(
            network="""communications link failure | premature end of content-length delimited
            the network adapter could not establish the connection""",
            transient="""container released on a *lost* node | name node is in safe mode
            is not supported in state standby | all masters are unresponsive
            it is possible the underlying files have been updated""",
            permanent="""could not find or load main class | no suitable driver found for
            no main manifest attribute | unrecognized vm option | failed to find data source
            no filesystem for scheme | a master url must be set | 'javapackage' object is not callable
            either hadoop_conf_dir or yarn_conf_dir must be set | java_home is not set
            failed: parseexception""",
        )
        | GENERAL.phrases(
            network="unexpected end of file from server | remote host terminated the handshake",
            transient="executor heartbeat timed out | exited unrelated to the running tasks",
        ),
    ),
)
