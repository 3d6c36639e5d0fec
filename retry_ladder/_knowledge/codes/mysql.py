"""The error numbers of MySQL and MariaDB."""

from ..table import GENERAL, SPECIFIC, table

TABLES = (
    table(
        "MySQL error {}",
        SPECIFIC.codes(
            rate_limit="1226",
            network="1158 1159 1160 1161 2013 2055 4031",
            transient="1040 1047 1053 1203 1205 1213 1412 1927 3572",
            auth="1044 1045 1130 1142 1143 1227 1698 1820 1862",
            resource="1049 1051 1146 1305",
            data="1048 1054 1062 1136 1153 1264 1265 1292 1364 1366 1406 1451 1452 3140 3819",
            permanent="1050 1052 1055 1060 1071 1118 1149 1235 1251 2059 3948",
        )
        # StarRocks and Doris say 1064, a syntax error, of every fault.
        | GENERAL.codes(network="2002 2003 2005 2006", permanent="1064"),
        pattern=(
            r"""\((\d{4}), ['"]""",  # mysqlclient, PyMySQL; pymssql's numbers are followed by bytes
            r"(?:Error: |\) |ERROR |: )(\d{4})(?: \([0-9A-Z]{5}\)(?::| at )|: Can't|: Lost)",
        ),
        attribute="errno",
    ),
    table(
        'MySQL\'s "{}"',
        SPECIFIC.phrases(
            network="lost connection to mysql server",
            transient="deadlock found when trying | lock wait timeout exceeded",
            auth="access denied for user",
            permanent="you have an error in your sql syntax",
        ),
    ),
)
