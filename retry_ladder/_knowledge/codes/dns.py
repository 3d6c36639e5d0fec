"""Name lookups. An unknown name may be a typo, but a resolver in trouble says the same, so it is retried."""

from ..table import GENERAL, SPECIFIC, table

TABLES = (
    table(
        'DNS "{}"',
        SPECIFIC.phrases(network="temporary failure in name resolution | server misbehaving")
        | GENERAL.phrases(
            network="""name or service not known | nodename nor servname provided | getaddrinfo failed
            no address associated with hostname | could not translate host name | could not resolve host
            name does not resolve | dns resolution failed | no such host""",
        ),
    ),
    table("DNS {}", GENERAL.codes(network="gaierror EAI_AGAIN NameResolutionError UnknownHostException")),
)
