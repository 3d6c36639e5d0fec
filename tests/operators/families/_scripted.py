"""An API on loopback that gives set answers."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = f"{self.command} {self.path} {self.headers.get('X-Amz-Target', '')}"
        answer = next((one for words, one in self.server.answers.items() if words in asked), {})
        status, body, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        content = json.dumps(body).encode()
        self.send_response(status)
        for header in {"Content-Type": "application/json", "Content-Length": len(content), **headers}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


@contextmanager
def scripted_api(answers):
    """Its port. An answer is a body, or a status, a body and headers, under words that are in the request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as api:
        api.answers = answers
        threading.Thread(target=api.serve_forever, daemon=True).start()
        try:
            yield api.server_port
        finally:
            api.shutdown()
