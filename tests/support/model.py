"""A scripted OpenAI-compatible server, which the real SDK talks to over HTTP."""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}


def completion(message, finish_reason="stop", usage=USAGE):
    choice = {
        "index": 0,
        "message": {"role": "assistant", **message},
        "finish_reason": finish_reason,
    }
    return {"id": "c", "choices": [choice], **({"usage": usage} if usage else {})}


def say(text, **rest):
    return completion({"content": text}, **rest)


def tool_call(name, arguments, id="call"):
    raw = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": id, "type": "function", "function": {"name": name, "arguments": raw}}


def call(name, /, **arguments):
    return calls(tool_call(name, arguments))


def calls(*tool_calls, **rest):
    return completion(
        {"content": None, "tool_calls": list(tool_calls)}, **{"finish_reason": "tool_calls"} | rest
    )


@dataclass
class Http:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


def error(status, message="Something went wrong", headers=None, **rest):
    return Http(status, {"error": {"message": message, **rest}}, headers or {})


class Drip:
    """A reply that never ends."""

    piece = b" "


class Hold:
    """A reply that waits for `release()`. `reached` is set once the request has come."""

    def __init__(self, then="Done."):
        self.then = then
        self.reached = threading.Event()
        self._released = threading.Event()

    def release(self):
        self._released.set()

    def __call__(self, request):
        self.reached.set()
        self._released.wait(60)
        return self.then


class Request(dict):
    headers: dict
    path: str

    @property
    def text(self):
        return "\n".join(message.get("content") or "" for message in self["messages"])

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.get("tools", [])]

    @property
    def results(self):
        return [message["content"] for message in self["messages"] if message["role"] == "tool"]


class ScriptedModel:
    """A step is text, a completion, an Http, a Drip, or a function from the request to one.

    Once the script is used up, `otherwise` answers.
    """

    def __init__(self):
        self.requests = []
        self.otherwise = "Done."
        self._steps = deque()
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(
            ("127.0.0.1", 0), self._handler(), bind_and_activate=False
        )
        self._server.request_queue_size = 128
        self._server.server_bind()
        self._server.server_activate()
        self._server.handle_error = lambda *_: None  # killed clients
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *steps):
        self._steps.extend(steps)

    def listing(self, path):
        """The answer to a GET."""
        return {"data": [{"id": "some-model"}, {"id": "other-model"}]}

    def close(self):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request):
        self.requests.append(request)
        try:
            step = self._steps.popleft()
        except IndexError:
            step = self.otherwise
        while callable(step):
            step = step(request)
        return say(step) if isinstance(step, str) else step

    def _handler(model):
        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                self.reply(Http(200, model.listing(self.path)))

            def do_POST(self):
                request = Request(json.loads(self.rfile.read(int(self.headers["content-length"]))))
                request.headers = {name.lower(): value for name, value in self.headers.items()}
                request.path = self.path
                answer = model._answer(request)
                if isinstance(answer, Drip):
                    return self.drip(answer.piece)
                return self.reply(answer if isinstance(answer, Http) else Http(200, answer))

            def reply(self, answer):
                is_text = isinstance(answer.body, str)
                body = (answer.body if is_text else json.dumps(answer.body)).encode()
                self.send_response(answer.status)
                kind = "text/html" if is_text else "application/json"
                for name, value in {
                    "content-type": kind,
                    "content-length": len(body),
                    **answer.headers,
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def drip(self, piece):
                self.send_response(200)
                self.send_header("content-length", "100000000")
                self.end_headers()
                with suppress(OSError):
                    while not model._closed.wait(0.02):
                        self.wfile.write(piece)

            def log_message(self, *_):
                pass

        return Handler


NOT_ANSWERED = json.dumps({"note_answers_it": "no"})


def answered(answer, *quotes):
    """The two replies about a passage that answers the question of a `findings` field."""
    return json.dumps({"note_answers_it": "yes"}), json.dumps({"answer": answer, "quotes": quotes})
