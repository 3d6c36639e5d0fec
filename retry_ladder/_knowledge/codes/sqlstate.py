"""SQLSTATE, as Postgres, ODBC, JDBC, Db2 and Snowflake report it."""

from ..table import GENERAL, SPECIFIC, table

TABLES = (
    table(
        "SQLSTATE {}",
        SPECIFIC.codes(
            transient="40001 40P01 40003 53300 55006 55P03 57P01 57P02 57P03 57P05 57033 25P03 2D521",
            auth="28P01 42501",
            resource="42P01 42S02 3D000 3F000",
            data="42703 42S22 42804 22P02 22001 22003 22007 22008 22012 22018 23502 23503 23505 23514",
            permanent="42601 42883 42P07 42S01 42702 42803 IM002",
        )
        | GENERAL.codes(
            network="08* HYT00 HYT01",
            transient="40* 55000",
            auth="28*",
            data="21* 22* 23* 40002",
            permanent="07* 0A* 42* 54*",
            # 42000 is what ODBC and MySQL say of any server error. 08004 and 08P01 are any refusal at all.
            unclear="42000 08004 08P01 25P02 53100 53200 57014",
        ),
        pattern=(
            r"""(?i:sql_?state)['"]?[ :=\[(]{1,3}['"]?([0-9A-Z]{5})\b""",
            r"""\(['"]([0-9A-Z]{5})['"], ['"]""",  # pyodbc
            r"\[([0-9A-Z]{5})\] \[",  # ODBC
            r"\b\d{4,6} \(([0-9A-Z]{5})\): ",  # MySQL, Snowflake
            r"'C': '([0-9A-Z]{5})'",  # pg8000, Redshift
        ),
        attribute=(
            "sqlstate",
            "pgcode",
            "diag.sqlstate",
            "orig.sqlstate",
            "orig.pgcode",
        ),
    ),
)
