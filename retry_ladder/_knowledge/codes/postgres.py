"""Postgres prints no SQLSTATE, so in text there are only its drivers' class names and its own words."""

from ..table import DECISIVE, GENERAL, SPECIFIC, table

TABLES = (
    table(
        "Postgres {}",
        SPECIFIC.codes(
            transient="""DeadlockDetected SerializationFailure LockNotAvailable TooManyConnections
            AdminShutdown CrashShutdown CannotConnectNow IdleInTransactionSessionTimeout""",
            auth="InvalidPassword InsufficientPrivilege InvalidAuthorizationSpecification",
            resource="UndefinedTable InvalidCatalogName InvalidSchemaName",
            data="""UndefinedColumn UniqueViolation NotNullViolation ForeignKeyViolation CheckViolation
            InvalidTextRepresentation StringDataRightTruncation NumericValueOutOfRange InvalidDatetimeFormat
            DatetimeFieldOverflow DatatypeMismatch BadCopyFileFormat CardinalityViolation""",
            permanent="""PostgresSyntaxError UndefinedFunction DuplicateTable DuplicateColumn AmbiguousColumn
            GroupingError DependentObjectsStillExist""",
        )
        | GENERAL.codes(transient="ObjectNotInPrerequisiteState"),
    ),
    table(
        'Postgres\'s "{} does not exist"',
        SPECIFIC.codes(resource="relation database schema", data="column", auth="role"),
        pattern=(r'\b(relation|database|schema|column|role) (?:"[^"\n]{1,200}"|\w+\.\w+) does not exist',),
    ),
    table(
        'Postgres\'s "{}"',
        DECISIVE.codes(  # two sessions made the same thing at once
            transient="""pg_type_typname_nsp_index pg_namespace_nspname_index pg_class_relname_nsp_index
            pg_extension_name_index pg_proc_proname_args_nsp_index pg_database_datname_index
            pg_authid_rolname_index"""
        ),
        pattern=r"\b(pg_\w+_index)\b",
    ),
    table(
        'Postgres\'s "{}"',
        SPECIFIC.phrases(
            network="""server closed the connection unexpectedly | ssl syscall error
            ssl connection has been closed unexpectedly | connection was closed in the middle of operation""",
            transient="""deadlock detected | could not serialize access | too many clients already
            remaining connection slots are reserved | too many connections for | could not obtain lock on
            the database system is starting up | the database system is shutting down
            the database system is in recovery mode | the database system is not yet accepting
            terminating connection due to administrator command | due to conflict with recovery
            canceling statement due to lock timeout | serializable isolation violation""",
            auth="""password authentication failed | no pg_hba.conf entry | no password supplied
            permission denied for table | permission denied for schema | permission denied for relation
            permission denied for database | must be owner of""",
            data="""violates unique constraint | violates not-null constraint | violates check constraint
            violates foreign key constraint | invalid input syntax for | value too long for type""",
            permanent="syntax error at or near",
        )
        # Two sessions changed the catalogue at once, or a table changed under a prepared statement.
        | DECISIVE.phrases(
            transient="""tuple concurrently updated | tuple concurrently deleted
            cached plan must not change result type"""
        )
        | GENERAL.phrases(network="could not connect to server | the connection attempt failed"),
    ),
)
