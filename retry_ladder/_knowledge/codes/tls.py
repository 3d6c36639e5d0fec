"""TLS failures. Clients wrap them all as connection errors, but only a link cut short will pass."""

from ..table import DECISIVE, SPECIFIC, table

TABLES = (
    table(
        'TLS "{}"',
        DECISIVE.phrases(
            permanent="""certificate verify failed | certificate_verify_failed | sslcertverificationerror
            unable to get local issuer certificate | self-signed certificate | self signed certificate
            certificate signed by unknown authority | pkix path building failed | ssl certificate problem
            x509: certificate has expired | wrong_version_number | unsupported_protocol
            tlsv1_alert_protocol_version | sslv3_alert_handshake_failure | dh_key_too_small
            unsafe_legacy_renegotiation_disabled | certificate verification failed | unsupported protocol""",
            auth="tlsv13_alert_certificate_required | sslv3_alert_bad_certificate | tlsv1_alert_unknown_ca",
        )
        | SPECIFIC.phrases(
            network="""eof occurred in violation of protocol | unexpected_eof_while_reading
            decryption_failed_or_bad_record_mac | sslv3_alert_bad_record_mac
            handshake operation timed out | tls handshake timeout | tls/ssl connection has been closed""",
        ),
    ),
)
