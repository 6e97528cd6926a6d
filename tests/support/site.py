"""A local web site whose pages a test sets."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Site:
    def __init__(self):
        self.asked = []
        self.headers = []
        self._pages = {}
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.host = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def put(self, path, body="", kind="text/plain", status=200, **headers):
        """Returns its address. A body of None drips for ever."""
        body = body.encode() if isinstance(body, str) else body
        self._pages[path] = (status, {"content_type": kind, **headers}, body)
        return f"http://{self.host}{path}"

    def close(self):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def _handler(site):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.asked.append(self.path)
                site.headers.append(self.headers)
                status, headers, body = site._pages.get(self.path, (404, {}, b""))
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name.replace("_", "-"), value)
                self.end_headers()
                with suppress(OSError):
                    while body is None and not site._closed.wait(0.02):
                        self.wfile.write(b" ")
                    self.wfile.write(body or b"")

            def log_message(self, *_):
                pass

        return Handler
