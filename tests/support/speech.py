"""A scripted server for the OpenAI transcription API."""

import json
import threading
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, HTTPServer


def _name(part):
    return part.get_filename() or part.get_param("name", header="content-disposition")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        head = f"content-type: {self.headers['content-type']}\r\n\r\n".encode()
        body = self.rfile.read(int(self.headers["content-length"]))
        parts = BytesParser(policy=HTTP).parsebytes(head + body).iter_parts()
        self.server.forms.append({_name(part): part.get_payload(decode=True) for part in parts})
        status = self.server.status if self.path == "/v1/audio/transcriptions" else 404
        self.send_response(status)
        self.end_headers()
        answer = {"text": self.server.text} if status == 200 else {"error": {"message": "No."}}
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


class SpeechServer(HTTPServer):
    """`forms` has each request's fields, and its file under the file's name."""

    text, status = "I must order tins.", 200

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.forms, self.url = [], f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
