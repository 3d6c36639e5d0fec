"""FTP and SMTP reply codes. Unlike in HTTP, 4xx may pass and 5xx will not."""

from ..table import GENERAL, SPECIFIC, table

TABLES = (
    table(
        "FTP reply {}",
        SPECIFIC.codes(network="425 426", transient="4*", auth="430")
        # Servers also say 530 to too many users, and 550 to a locked file.
        | GENERAL.codes(auth="530 532 534", resource="550", permanent="500 501 502 504 553"),
        pattern=r"""error_(?:temp|perm)(?:: |\(['"])(\d{3})\b""",
    ),
    table(
        "SMTP reply {}",
        SPECIFIC.codes(transient="4*", auth="530 534 535")
        | GENERAL.codes(data="501 552 553", permanent="500 502 503 504 550 551 554 555"),
        pattern=(
            r"""\(([45]\d\d), b['"](?!.{0,400}DB-Lib)""",  # smtplib, one for each refused recipient
            r"""SMTP\w+(?:: \(|\()([45]\d\d), ['"]""",
            r"\b([45]\d\d)[ -][45]\.\d\.\d{1,3} ",  # with an enhanced status code
        ),
        attribute="smtp_code",
    ),
)
