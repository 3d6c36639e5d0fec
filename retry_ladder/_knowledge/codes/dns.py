"""Name lookups. An unknown name may be a typo, but a resolver in trouble says the same, so it is retried."""

from ..._failure.addresses import SCHEME_AS_HOST, URL_AS_HOST
from ..table import DECISIVE, GENERAL, SPECIFIC, Codes, Names, Phrases

TABLES = (
    Codes(
        'a host name with "{}" in it',
        DECISIVE.codes(permanent="://", unclear="http https"),
        printed=(URL_AS_HOST, SCHEME_AS_HOST),
    ),
    Phrases(
        'DNS "{}"',
        SPECIFIC.phrases(network="temporary failure in name resolution | server misbehaving")
        | GENERAL.phrases(
            network="""name or service not known | nodename nor servname provided | getaddrinfo failed
            no address associated with hostname | could not translate host name | could not resolve host
            name does not resolve | dns resolution failed | no such host""",
        ),
    ),
    Names("DNS {}", GENERAL.codes(network="gaierror EAI_AGAIN NameResolutionError UnknownHostException")),
)
