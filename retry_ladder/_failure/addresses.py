"""How clients print an address that cannot work."""

# Addresses that cannot work, told in the words of a network's trouble. The sockets are files, as Docker's is.
REFUSED_SOCKET = r"Connection aborted\.', (PermissionError)\("
MISSING_SOCKET = r"Connection aborted\.', (FileNotFoundError)\("
# Only the libraries' own wordings: people write "could not connect to host https://..." of any outage.
_LOOKUP = (
    r"""(?:translate host name "|Failed to resolve '|failed to resolve host '|MySQL server (?:on|host) '"""
    r"|Could not resolve hostname |UnknownHostException: |Cannot connect to host (?=\S{1,300} ssl:))"
)
URL_AS_HOST = rf"{_LOOKUP}[a-z][a-z0-9+:]{{1,20}}(://)"
SCHEME_AS_HOST = rf"""(?:{_LOOKUP}|resolve host: |Pool\(host=')(https?)(?:['"]|:\d|: | |$)"""
