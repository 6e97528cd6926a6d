"""Scripted servers that stream each protocol, and refuse what its providers are said to refuse.

They are scripted like `ScriptedModel`, with Chat Completions replies, whatever they speak.
"""

import json

from tests.support.model import Http, ScriptedModel, error
from tests.support.providers import chat, messages, responses

_PROTOCOLS = {"chat": chat, "responses": responses, "anthropic": messages}
APIS = tuple(_PROTOCOLS)


class StrictServer(ScriptedModel):
    """`vendor` adds one provider's own rules. `refused` lists the rules that were broken."""

    def __init__(self, api, vendor=""):
        self.protocol, self.vendor, self.refused = _PROTOCOLS[api], vendor, []
        self.signatures = set()
        super().__init__()

    def sign(self):
        """A signature for reasoning, which no other server accepts."""
        self.signatures.add(signature := f"signed-{id(self)}-{len(self.signatures)}")
        return signature

    def _answer(self, request):
        if request.path.partition("?")[0] != f"/v1/{self.protocol.ROUTE}":
            return error(404, "Not found")
        if fault := next(self.protocol.faults(request, self), None):
            self.refused.append(fault)
            return error(400, fault, type="invalid_request_error")
        answer = super()._answer(request)
        if not isinstance(answer, dict):
            return answer
        reply = self.protocol.reply(answer, request, self)
        return stream(self.protocol.events(reply, request)) if request.get("stream") else reply


def stream(events):
    text = ""
    for event in events:
        if "type" in event:
            text += f"event: {event['type']}\n"
        text += f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
    return Http(200, text, {"content-type": "text/event-stream"})
