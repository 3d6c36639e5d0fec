"""SQLite's result codes, and the words that it prints for them."""

from ..table import SPECIFIC, table

TABLES = (
    table(
        "{}",
        SPECIFIC.codes(
            transient="SQLITE_BUSY SQLITE_LOCKED SQLITE_PROTOCOL SQLITE_BUSY_SNAPSHOT SQLITE_BUSY_RECOVERY",
            auth="SQLITE_READONLY SQLITE_AUTH",
            data="""SQLITE_CONSTRAINT_UNIQUE SQLITE_CONSTRAINT_PRIMARYKEY SQLITE_CONSTRAINT_NOTNULL
            SQLITE_CONSTRAINT_FOREIGNKEY SQLITE_CONSTRAINT_CHECK SQLITE_MISMATCH SQLITE_TOOBIG
            SQLITE_NOTADB""",
        ),
        pattern=r"(SQLITE_[A-Z_]+)",
        attribute=("sqlite_errorname", "orig.sqlite_errorname"),
    ),
    table(
        'SQLite\'s "{}"',
        SPECIFIC.phrases(
            transient="database is locked | database table is locked | database schema is locked",
            auth="attempt to write a readonly database",
            resource="no such table:",
            data="""no such column: | has no column named | file is not a database
            unique constraint failed | not null constraint failed | foreign key constraint failed
            check constraint failed""",
            permanent='": syntax error | no such function: | incorrect number of bindings',
        ),
    ),
)
