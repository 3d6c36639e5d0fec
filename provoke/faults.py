"""Loopback ports that each misbehave in one way. A port, unlike a path, tells the classifier nothing."""

import json
import socket
import ssl
import struct
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from .cases import Case, prepare, run

REFUSED, RESET, CLOSED, SILENT, CUT_SHORT, SELF_SIGNED = range(17001, 17007)
# For each status: its label, then what S3, Kubernetes and a JSON API say with it.
STATUSES = {
    400: ("data", "InvalidArgument", "BadRequest", "start_date must be a date"),
    401: ("auth", "InvalidAccessKeyId", "Unauthorized", "Bad credentials"),
    403: ("auth", "AccessDenied", "Forbidden", "Access Denied"),
    404: ("resource", "NoSuchBucket", "NotFound", "Not Found"),
    429: ("rate_limit", "SlowDown", "TooManyRequests", "Please reduce your request rate."),
    500: ("transient", "InternalError", "InternalError", "We encountered an internal error."),
    502: ("transient", "", "", ""),  # a proxy's page
    503: ("transient", "ServiceUnavailable", "ServiceUnavailable", "Service Unavailable"),
    504: ("network", "", "", ""),
}
_LINKS = {"refused": REFUSED, "reset": RESET, "closed at once": CLOSED, "silent": SILENT}


def port_of(status: int) -> int:
    return 18000 + status


def over_bad_links(command: str, host: str = "db.acme.test") -> Iterator[Case]:
    """The command connects to $HOST and $PORT, and must give up on a silent server."""
    start()
    for fault, port in _LINKS.items():
        yield run("network", f"{fault}: {command}", command, HOST=host, PORT=port)
    yield run("network", f"no resolver: {command}", command, HOST=f"eu.{host}", PORT=REFUSED)


def over_bad_http(command: str) -> Iterator[Case]:
    """The command asks for something under $URL."""
    start()
    site = "http://api.acme.test"
    urls = [
        *(
            ("network", fault, f"{site}:{port}")
            for fault, port in (_LINKS | {"cut short": CUT_SHORT}).items()
        ),
        ("network", "no resolver", "http://eu.acme.test"),
        ("network", "closed in the handshake", f"https://api.acme.test:{CLOSED}"),
        ("permanent", "self-signed", f"https://api.acme.test:{SELF_SIGNED}"),
        *((said[0], f"HTTP {status}", f"{site}:{port_of(status)}") for status, said in STATUSES.items()),
    ]
    return (run(label, f"{fault}: {command}", command, URL=url) for label, fault, url in urls)


class _Refusing(BaseHTTPRequestHandler):
    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status = self.connection.getsockname()[1] - port_of(0)
        kind, body = _body(status, self.headers)
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body.encode())

    do_GET = do_POST = do_PUT = do_HEAD = answer

    def log_message(self, *_: object) -> None:
        pass


def _body(status: int, headers) -> tuple[str, str]:
    _, code, reason, message = STATUSES[status]
    if not code:
        return "text/html", f"<html><body><h1>{status} {_Refusing.responses[status][0]}</h1></body></html>"
    if headers.get("Authorization", "").startswith("AWS"):
        return "application/xml", f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
    said = {"message": message}
    if "kubectl" in headers.get("User-Agent", ""):
        said |= {"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": reason, "code": status}
    return "application/json", json.dumps(said)


def _reset(connection: socket.socket) -> None:
    time.sleep(0.1)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def _close(connection: socket.socket) -> None:
    connection.shutdown(socket.SHUT_WR)
    _listen(connection)


def _listen(connection: socket.socket) -> None:
    while connection.recv(65536):
        pass


def _cut_short(connection: socket.socket) -> None:
    connection.recv(65536)
    connection.sendall(b'HTTP/1.1 200 OK\r\nContent-Length: 90000\r\n\r\n{"orders": [')


def _self_signed(connection: socket.socket) -> None:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("/srv/site.pem")
    context.wrap_socket(connection, server_side=True).close()


def serve(port: int, handler: Callable[..., object]) -> None:
    server = ThreadingTCPServer(("127.0.0.1", port), handler)
    server.daemon_threads = True
    server.handle_error = lambda *_: None  # clients hang up on what they are told
    threading.Thread(target=server.serve_forever, daemon=True).start()


@cache
def start() -> None:
    prepare("""openssl req -x509 -newkey rsa:2048 -nodes -keyout /srv/site.pem -out /srv/site.pem \
        -subj /CN=api.acme.test -addext subjectAltName=DNS:api.acme.test 2>&1""")
    talks = {RESET: _reset, CLOSED: _close, SILENT: _listen, CUT_SHORT: _cut_short, SELF_SIGNED: _self_signed}
    for port, talk in talks.items():
        serve(port, lambda connection, *_, talk=talk: talk(connection))
    for status in STATUSES:
        serve(port_of(status), _Refusing)
