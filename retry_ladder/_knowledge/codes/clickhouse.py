"""ClickHouse's error numbers."""

from ..table import SPECIFIC, table

TABLES = (
    table(
        "ClickHouse error {}",
        SPECIFIC.codes(
            rate_limit="202",
            network="209 210",
            transient="242 319 999",
            auth="497 516",
            resource="60 81",
            never_passes="46 47 62",
        ),
        pattern=r"\bCode: (\d+)\.\sDB::",
    ),
)
