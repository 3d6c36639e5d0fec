"""The error numbers of SQL Server and Azure SQL, and ODBC's own words."""

from ..table import DECISIVE, GENERAL, SPECIFIC, table

TABLES = (
    table(
        "SQL Server error {}",
        # Refused logins that Microsoft's clients retry, as in a failover. "Login failed" comes with them.
        DECISIVE.codes(transient="4060 40623")
        | SPECIFIC.codes(
            rate_limit="10928 10929 40501 49918 49919 49920",
            network="20 64 121 233 10053 10054 10060",
            transient="""1204 1205 1222 3960 4221 14817 18401 40106 40143 40197 40540 40613 41301 41302 41305
            41325 41839 42108 42109""",
            auth="229 230 262 916 18452 18456 18486 18487 18488 40615",
            resource="208 2812",
            data="207 241 242 245 515 547 2601 2627 2628 8114 8115 8134 8152",
            permanent="102 105 137 156 195 544 2714 4104 8120",
        )
        | GENERAL.codes(network="20002 20003 20004 20006 20009 20017 20047"),  # FreeTDS
        pattern=(
            r"\((\d{2,5})\) ?(?:\(SQL[A-Z]\w+\)|; \[)",  # ODBC
            r"""; \[\w{5}\] \[[^;]{1,600}\((\d{2,5})\)(?:['"]\)|$)""",  # its last record
            r"""\((\d{2,5}), b['"](?=.{0,400}DB-Lib)""",  # pymssql
            r"""^(?:Operational|Interface|Database)Error: \((\d{2,5}), b['"]""",  # without FreeTDS's part
            r"DB-Lib error message (\d+)",
            r"\bMsg (\d+), Level \d",  # sqlcmd
        ),
    ),
    table(
        'ODBC\'s "{}"',
        DECISIVE.phrases(permanent="data source name not found | can't open lib")
        | SPECIFIC.phrases(transient="chosen as the deadlock victim", network="communication link failure"),
    ),
)
