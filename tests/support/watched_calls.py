"""A model client that notes each request that it sends, for trials on real servers."""

import time
from dataclasses import dataclass

from vault_runner.agent.conversation import ModelReply
from vault_runner.agent.models.client import ModelClient
from vault_runner.agent.models.request import ModelRequest


@dataclass
class Sent:
    request: ModelRequest
    has_schema: bool
    reply: ModelReply | None = None
    """None if it was refused."""
    seconds: float = 0


class WatchedClient(ModelClient):
    def __init__(self, clock):
        super().__init__(clock)
        self.sent = []

    async def _call(self, protocol, ref, request, quirks, exchange):
        self.sent.append(sent := Sent(request, bool(request.schema and quirks.holds_to_schema)))
        started = time.monotonic()
        sent.reply = await super()._call(protocol, ref, request, quirks, exchange)
        sent.seconds = time.monotonic() - started
        return sent.reply
