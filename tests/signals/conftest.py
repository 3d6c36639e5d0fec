import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import ThreadingTCPServer

import pytest


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body, headers = self.server.script
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        kind = "text/plain" if isinstance(body, str) else "application/json"
        self.send_response(status)
        for header in {"Content-Type": kind, "Content-Length": len(content), **headers}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_HEAD = answer

    def log_message(self, *args):
        pass


@pytest.fixture(scope="session")
def answering():
    """Set what a loopback server answers, and get its URL."""

    def script(status, body="", headers=None):
        site.script = status, body, headers or {}
        return f"http://127.0.0.1:{site.server_address[1]}"

    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield script
        site.shutdown()


@pytest.fixture
def closed_port():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield closed.getsockname()[1]


@pytest.fixture
def serving():
    """Hand each loopback connection to a function, and get the port."""

    def serve(talk):
        server = ThreadingTCPServer(("127.0.0.1", 0), lambda connection, *_: talk(connection))
        server.daemon_threads = True
        server.handle_error = lambda *_: None  # the client hangs up on what it is told
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        started.append(server)
        return server.server_address[1]

    started = []
    yield serve
    for server in started:
        server.shutdown()
        server.server_close()
