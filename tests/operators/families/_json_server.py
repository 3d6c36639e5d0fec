"""A loopback server for an API that speaks JSON."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def json_server(answer):
    """Yields its port. `answer(action, request)` gives a JSON value, or an iterator of bytes to stream."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            reply = answer(self.headers.get("X-Amz-Target") or self.path.partition("?")[0], request)
            self.send_response(200)
            self.end_headers()
            for part in reply if isinstance(reply, Iterator) else [json.dumps(reply).encode()]:
                self.wfile.write(part)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
