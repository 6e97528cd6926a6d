"""A Bot API server, with the limits and errors that Telegram documents."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

TOKEN = "4242:made-up_token"
OWNER, STRANGER = 1001, 2002
BOT = {"id": 4242, "is_bot": True, "first_name": "Vault", "username": "vault_bot"}


class Fault(Exception):
    def __init__(self, code, description, **parameters):
        self.body = {"ok": False, "error_code": code, "description": description}
        self.body |= {"parameters": parameters} if parameters else {}


def _user(id):
    return {"id": id, "is_bot": False, "first_name": "Owner" if id == OWNER else "Other"}


class BotServer:
    def __init__(self):
        self.sent = []
        """The bot's messages as they now stand, with the `request` and the time it came `at`."""
        self.answers = []
        self.refused = []
        self.updates = []
        """Those that the bot has not confirmed."""
        self.next_update = 500
        self.faults = {}
        """By method: a list of faults, each raised once."""
        self.forgets = True
        """If not, it is as though no confirmation had arrived."""
        self.polls = 0
        self._changed = threading.Condition()
        self._last_message = 0
        self._is_closed = False
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def texts(self):
        return [each["text"] for each in self.sent]

    def close(self):
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self._server.shutdown()
        self._server.server_close()

    def say(self, text, user=OWNER, reply_to=None, chat=None):
        message = self._message(chat or user, text) | {"from": _user(user)}
        if reply_to:
            message["reply_to_message"] = self._public(reply_to)
        self._add(message=message)

    def press(self, message, label, user=OWNER):
        """It works on a phone that has not yet seen the buttons taken away."""
        shown = self._public(message) | {"chat": {"id": user, "type": "private"}}
        query = {"id": str(self.next_update), "from": _user(user), "chat_instance": "1"}
        self._add(callback_query=query | {"message": shown, "data": message["buttons"][label]})

    def getMe(self):
        return BOT

    def getUpdates(self, offset=0, limit=100, timeout=0, allowed_updates=None):
        with self._changed:
            self.polls += 1
            mine = self.polls
            self._changed.notify_all()
            if self.forgets:
                self.updates = [each for each in self.updates if each["update_id"] >= int(offset)]

            def ready():
                return [each for each in self.updates if each["update_id"] >= int(offset)]

            self._changed.wait_for(
                lambda: ready() or self._is_closed or self.polls != mine, int(timeout)
            )
            if self.polls != mine:
                raise Fault(409, "Conflict: terminated by other getUpdates request")
            return ready()[: int(limit)]

    def sendMessage(self, chat_id, text="", reply_markup="{}", **rest):
        if not 0 < len(text.strip().encode("utf-16-le")) // 2 <= 4096:
            raise Fault(400, "Bad Request: message is too long, or empty")
        buttons = [b for row in json.loads(reply_markup).get("inline_keyboard", ()) for b in row]
        if buttons[100:] or not all(0 < len(b["callback_data"].encode()) <= 64 for b in buttons):
            raise Fault(400, "Bad Request: BUTTON_DATA_INVALID")
        message = self._message(int(chat_id), text) | {"from": BOT}
        own = {"buttons": {b["text"]: b["callback_data"] for b in buttons}, "request": rest}
        self.sent.append(message | own | {"has_buttons": bool(buttons), "at": time.monotonic()})
        return message

    def editMessageReplyMarkup(self, chat_id, message_id):
        [message] = [each for each in self.sent if each["message_id"] == int(message_id)]
        if not message["has_buttons"]:
            raise Fault(400, "Bad Request: message is not modified")
        message["has_buttons"] = False
        return self._public(message)

    def answerCallbackQuery(self, callback_query_id, text="", show_alert=None):
        if len(text) > 200:
            raise Fault(400, "Bad Request: MESSAGE_TOO_LONG")
        self.answers.append(text)
        return True

    def _message(self, chat_id, text):
        self._last_message += 1
        chat = {"id": chat_id, "type": "private" if chat_id > 0 else "group"}
        return {"message_id": self._last_message, "date": 1, "chat": chat, "text": text}

    def _public(self, message):
        return {key: message[key] for key in ("message_id", "date", "chat", "text")}

    def _add(self, **content):
        with self._changed:
            self.updates.append({"update_id": self.next_update, **content})
            self.next_update += 1
            self._changed.notify_all()

    def _answer(self, path, body):
        token, _, method = path.removeprefix("/bot").partition("/")
        try:
            if token != TOKEN:
                raise Fault(401, "Unauthorized")
            if self.faults.get(method):
                raise self.faults[method].pop(0)
            return {"ok": True, "result": getattr(self, method)(**dict(parse_qsl(body)))}
        except Fault as fault:
            self.refused.append((method, fault.body["error_code"], time.monotonic()))
            return fault.body

    def _handler(server):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
                answer = server._answer(self.path, body)
                data = json.dumps(answer).encode()
                with suppress(OSError):  # the bot has stopped
                    self.send_response(answer.get("error_code", 200))
                    self.send_header("content-length", str(len(data)))
                    self.end_headers()
                    self.wfile.write(data)

            def log_message(self, *_):
                pass

        return Handler
