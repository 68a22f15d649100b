"""A loopback HTTP server around one function: `with serve(handle) as url`."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    body: object = b""  # bytes are sent as they are, text as UTF-8, and anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    stall_s: float = 0  # how long to stay silent first
    is_cut_short: bool = False  # hang up halfway through the body


@contextmanager
def serve(handle):
    """Yields the URL of a server that answers each `Request` with the `Reply` of `handle(request)`."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            url = urlsplit(self.path)
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = handle(Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, sent))
            body = reply.body if isinstance(reply.body, bytes | str) else json.dumps(reply.body)
            body = body.encode() if isinstance(body, str) else body
            headers = {"Content-Type": "application/json", "Content-Length": len(body)} | reply.headers
            threading.Event().wait(reply.stall_s)
            with suppress(ConnectionError):  # the client may have given up
                self.send_response(reply.status)
                for name, value in headers.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body[: len(body) // 2] if reply.is_cut_short else body)

        do_GET = do_POST = answer

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
