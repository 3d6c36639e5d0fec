"""Things on loopback for a job to fail against."""

import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _StatusInPath(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(int(self.path.split("/")[1]))

    def log_message(self, *_):
        pass


@contextmanager
def failing_site():
    """The address of a site that answers /503/anything with a 503."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _StatusInPath) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}"
        finally:
            site.shutdown()


@contextmanager
def closed_port():
    """It refuses connections, and is held so that no other server takes it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
