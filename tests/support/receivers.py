"""Local servers that notices are really sent to."""

import asyncio
import email
import email.policy
import json
import threading
from contextlib import asynccontextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.smtp import SMTP

SECRET = "s3cr3t-t0k3n"


class Webhook:
    """Keeps each JSON body, and answers with `status`. While `open` is clear, it hangs."""

    def __init__(self):
        self.posts = []
        self.paths = []
        self.status = 200
        self.open = threading.Event()
        self.open.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"json://{self.address}/{SECRET}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def messages(self):
        return [post["message"] for post in self.posts]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.open.set()
        self._server.shutdown()
        self._server.server_close()

    def _handler(hook):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                hook.paths.append(self.path)
                hook.posts.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
                hook.open.wait(120)
                with suppress(OSError):
                    self.send_response(hook.status)
                    self.end_headers()
                    self.wfile.write(b"ok" if hook.status == 200 else self.path.encode())

            def log_message(self, *_):
                pass

        return Handler


@asynccontextmanager
async def mail_server():
    """Gives its Apprise URL, and the list of (recipients, message) that it has taken."""
    mails = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            mails.append((envelope.rcpt_tos, message))
            return "250 OK"

    loop = asyncio.get_running_loop()
    async with await loop.create_server(
        lambda: SMTP(Handler(), hostname="mail"), "127.0.0.1", 0
    ) as server:
        port = server.sockets[0].getsockname()[1]
        yield f"mailto://127.0.0.1:{port}?from=runner@example.org&to=me@example.org", mails
