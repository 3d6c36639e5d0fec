"""Snowflake's error numbers. Its SQLSTATE 08001 covers wrong passwords as well as outages."""

from ..table import GENERAL, SPECIFIC, table

TABLES = (
    table(
        "Snowflake error {}",
        SPECIFIC.codes(
            network="251011",
            transient="000625 390111 390112 390114",  # a lock wait, or a session that a new try replaces
            auth="003001 251005 251006 251008 390100 390101 390102 390144 390186 390189 390303 390318 390422",
            resource="002003 002043",
            data="000904 100035 100038 100040 100069 100072 100078 100080",
            permanent="000606 001003 002002 002140 090073 090105 090106 251001",
            unclear="000603 000604 000630",  # an internal error, or cancelled by a person or a time limit
        )
        | GENERAL.codes(network="250001 250002 250003"),
        pattern=r"\b(\d{6})(?: \([0-9A-Za-z/]{3,5}\))?: ",
        attribute="errno",
    ),
    table(
        'Snowflake\'s "{}"',
        SPECIFIC.phrases(
            auth="""incorrect username or password | jwt token is invalid | is not allowed to access snowflake
            is not granted to this user | user temporarily locked | invalid oauth access token""",
        ),
    ),
)
