"""One request to a provider and what came of it, whatever error the libraries wrap that in."""

from __future__ import annotations

import json
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.models import provider_errors
from vault_runner.agent.models.credentials import Credentials
from vault_runner.agent.models.providers import Endpoint
from vault_runner.agent.models.request import CallProgress
from vault_runner.agent.token_estimate import text_tokens
from vault_runner.clock import Clock

if TYPE_CHECKING:
    import httpx2

MAX_REPLY_BYTES = 4_000_000
STREAM_BYTES_PER_TOKEN = 600
"""A stream wraps each token in an event of its own, so it may be this much longer."""


class ReplyTooLong(Exception):
    """A reply passed its limit of size."""


@dataclass
class HttpExchange:
    endpoint: Endpoint
    credentials: Credentials
    clock: Clock
    model: str = ""
    progress: CallProgress = field(default_factory=CallProgress)
    max_stream_bytes: int = MAX_REPLY_BYTES
    streams: bool = False
    """Whether the request asks for events."""
    whole: httpx2.Response | None = None
    """The reply, unless it was a stream."""
    replays: bool = False
    """Answer the next request with `whole`, and send nothing."""
    stream_end: bytes = b""
    error: Exception | None = None
    """What kept the reply from arriving."""
    is_from_ollama: bool = False

    @property
    def status(self) -> int | None:
        return self.whole.status_code if self.whole else None

    @property
    def body(self) -> Any:
        """The whole reply, or the last event of a stream: as JSON, else as text."""
        content = self.whole.content if self.whole else self.stream_end.rpartition(b"data:")[2]
        try:
            return json.loads(content)
        except (ValueError, RecursionError):
            return content.decode(errors="replace")

    def count(self, written: str, limit: int) -> None:
        """Take in a piece of a stream. Raises if the server ignores the limit of tokens."""
        if not written:
            return
        self.progress.tokens_so_far += max(1, text_tokens(written))
        if self.progress.tokens_so_far > 4 * limit + 1000:  # far past any error of the estimate
            self.error = ReplyTooLong(f"{limit:,} tokens")
            raise self.error
        self.progress.on_progress(self.progress.tokens_so_far)

    def check_ended(self, gave_a_reason: bool) -> None:
        """Raises if a stream stopped before the provider said that the reply was whole."""
        if not gave_a_reason and not self.stream_end.rstrip().endswith(b"[DONE]"):
            self.error = ConnectionError("the reply broke off before its end")
            raise self.error

    def explained(self, raised: Exception) -> RunFailed:
        """The failure to report, once a library has `raised`."""
        endpoint, redact, whole, body = (
            self.endpoint,
            self.credentials.redact,
            self.whole,
            self.body,
        )
        if isinstance(self.error, ReplyTooLong):
            return provider_errors.too_long(endpoint, str(self.error))
        if self.error and provider_errors.error_in(body) is None:
            return provider_errors.unreachable(endpoint, self.error, redact)
        if whole is None and not self.progress.may_be_billed:
            return provider_errors.not_sent(endpoint, redact(str(raised)))
        status = self.status or 200
        self.progress.may_be_billed = whole is None and self.progress.tokens_so_far > 0
        if whole is None and not provider_errors.error_in(body):  # events may follow an error
            body = {"error": said} if (said := getattr(raised, "body", None)) else body
        if status == 200 and not provider_errors.error_in(body):
            return provider_errors.not_a_reply(endpoint, body)
        wait = provider_errors.seconds_to_wait(whole.headers if whole else {}, body, self.clock())
        return provider_errors.refusal(endpoint, self.model, status, body, redact, wait)


current_exchange: ContextVar[HttpExchange] = ContextVar("current_exchange")
