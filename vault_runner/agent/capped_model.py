"""Hold the caps: each call to one model is fitted to its context, afforded, sent and booked."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from typing import Protocol

from vault_runner.agent import token_estimate
from vault_runner.agent.conversation import ModelReply, Tokens
from vault_runner.agent.faults import CapReached, ContextOverflow, RunFailed, UnusableReply
from vault_runner.agent.limits import Meter, Quote, Usage
from vault_runner.agent.models import pricing
from vault_runner.agent.models.client import ModelClient
from vault_runner.agent.models.providers import ModelRef
from vault_runner.agent.models.request import CallProgress, ContextWindow, ModelRequest
from vault_runner.agent.shortening import shorten
from vault_runner.clock import Clock
from vault_runner.tools.toolbox import OfferedTool

_EXPECTED_ANSWER_TOKENS = 2000
_LEAST_ANSWER_ROOM = 128
_PROGRESS_SECONDS = 2
_OUTPUT_SETTING = "`modelOptions.maxOutputTokens`"


class SpendLog(Protocol):
    """Where a model's calls are recorded and paid for."""

    def log(self, kind: str, message: str, detail: str = "") -> None: ...

    def reserving(self, wanted: Quote) -> AbstractAsyncContextManager[Quote]:
        """Hold money for a call, shrunk to what the vault's budget has left. Raises CapReached."""

    def spend(self, model: str, usage: Usage) -> None: ...


@dataclass
class CappedModel:
    client: ModelClient
    ref: ModelRef
    meter: Meter
    call_log: SpendLog
    clock: Clock
    window: ContextWindow | None = None
    """Known from the first call on."""
    _scale: float = 1
    """The provider's count of tokens over our estimate, where that has been too low."""
    _last_charge: tuple[Tokens, float] | None = None
    _tools_size: tuple[Sequence[OfferedTool], int] = ((), 0)

    async def ask(self, request: ModelRequest, label: str) -> ModelReply:
        if not self.ref.takes_tools:
            request = replace(request, tools=())
        while True:
            self.window = self.window or await self.client.window(self.ref, request.options)
            window = self.window
            if window.usual_answer and not request.options.max_output_tokens:
                request = replace(request, max_tokens=window.usual_answer)
            room = self._fit(request, window)
            try:
                reply, quote = await self._send(request, window, room, label)
            except ContextOverflow as overflow:
                self._after_overflow(request, window, overflow)
                continue
            if not window.is_asked_for and self.client.cuts_silently(self.ref.endpoint):
                self.window = await self.client.window(self.ref, request.options)
                if quote.tokens_in + token_estimate.reply_tokens(reply) > (
                    self.window.served or math.inf
                ):
                    continue  # the reply showed what the server is, and it had not read the task
            return self._whole(reply, quote, request, window)

    def _size(self, request: ModelRequest) -> int:
        if request.tools is not self._tools_size[0]:  # a run offers the same tools at every turn
            self._tools_size = (request.tools, token_estimate.tools_tokens(request.tools))
        return token_estimate.conversation_tokens(request.conversation) + self._tools_size[1]

    def _fit(self, request: ModelRequest, window: ContextWindow) -> int:
        """Shorten the conversation to leave room for an answer, and give that room."""
        wanted = request.output_limit
        if window.size is None:
            return wanted
        spare = min(wanted, window.size // 4)
        over = self._size(request) - int((window.size - spare) / self._scale)
        if over > 0 and shorten(request.conversation, over):
            self.call_log.log("context", f"Shortened old results to fit {window.size:,} tokens")
        needed = round(self._size(request) * self._scale)
        if window.size - needed >= min(wanted, _LEAST_ANSWER_ROOM):
            return min(wanted, window.size - needed)
        if window.is_firm:
            raise window.too_small(self.ref, needed)
        return spare  # the estimate may be too high, and this provider refuses what does not fit

    def _after_overflow(
        self, request: ModelRequest, window: ContextWindow, overflow: ContextOverflow
    ) -> None:
        """Make the next try smaller, or raise."""
        turns = sum(map(token_estimate.turn_tokens, request.conversation.turns))
        if overflow.size and overflow.size < (window.size or math.inf):
            self.window = replace(window, size=overflow.size, is_firm=False)
        elif shorten(request.conversation, turns // 3):
            self.call_log.log("context", "Context full: shortened old results")
        else:
            raise overflow

    async def _send(
        self, request: ModelRequest, window: ContextWindow, room: int, label: str
    ) -> tuple[ModelReply, Quote]:
        size = self._size(request)
        await self.client.prepare(self.ref, request)
        wanted = pricing.quote(
            self.ref, round(size * self._scale), room, self.clock(), self._last_charge
        )
        afforded = await self.meter.afford(wanted)
        with self.meter.holding(afforded):
            async with self.call_log.reserving(afforded) as quote:
                progress = CallProgress(self._progress_logger(label))
                sent = replace(request, max_tokens=quote.tokens_out, served_as=window.served_as)
                try:
                    reply = await self.client.complete(self.ref, sent, progress)
                except BaseException:  # also when the run is stopped or out of time
                    if progress.may_be_billed:
                        self._book_unanswered(quote, progress)
                    raise
                tokens = reply.tokens or Tokens(quote.tokens_in, token_estimate.reply_tokens(reply))
                self._book(tokens, reply.dollars, reported=bool(reply.tokens))
        if reply.tokens:
            self._scale = min(max(self._scale, reply.tokens.input / size), 3)
        if reply.dollars:
            self._last_charge = (tokens, reply.dollars)
        return reply, quote

    def _book(self, tokens: Tokens, dollars: float | None, reported: bool, lost: int = 0) -> None:
        if dollars is None:
            dollars = pricing.cost_of(self.ref, tokens, self.clock())
        priced = dollars is not None
        usage = Usage(1, tokens.input, tokens.output, dollars or 0, reported, priced, lost)
        self.meter.add(usage)
        self.call_log.spend(self.ref.model, usage)

    def _book_unanswered(self, quote: Quote, progress: CallProgress) -> None:
        written = min(quote.tokens_out, max(progress.tokens_so_far, _EXPECTED_ANSWER_TOKENS))
        dollars = replace(quote, tokens_out=written).dollars or None
        self._book(Tokens(quote.tokens_in, written), dollars, reported=False, lost=1)
        cost = f" (${dollars:.4f})" if dollars else ""
        self.call_log.log(
            "estimate",
            f"No whole reply came. Booked an estimate: {quote.tokens_in + written:,} tokens{cost}",
        )

    def _progress_logger(self, label: str) -> Callable[[int], None]:
        due = 0.0

        def log(tokens: int) -> None:
            nonlocal due
            if (now := time.monotonic()) >= due:
                if due:
                    about = f"the model is writing, about {tokens:,} tokens so far"
                    self.call_log.log("asking", f"{label or 'Waiting'}: {about}")
                due = now + _PROGRESS_SECONDS

        return log

    def _whole(
        self, reply: ModelReply, quote: Quote, request: ModelRequest, window: ContextWindow
    ) -> ModelReply:
        """The reply, unless it ended in a way that leaves nothing to act on."""
        reword = "Reword the task, or try another model."
        if reply.finish == "unusable":
            cause = f'The turn of "{self.ref.model}" ended with "{reply.finish_reason}".'
            raise UnusableReply(cause, reword, partial=reply.text)
        if reply.finish == "filtered":
            cause = f"The provider broke off the answer ({reply.finish_reason})."
            raise RunFailed(cause, reword, partial=reply.text)
        if reply.finish == "done" or reply.calls:  # the model is told of a call that was cut off
            return reply
        cause = f"The answer was cut off at {quote.tokens_out:,} tokens"
        if cap := quote.cut_by:
            raise CapReached(
                f"{cause}, all that could be afforded.", cap.advice, cap.fault, partial=reply.text
            )
        if quote.tokens_out < request.output_limit:
            raise RunFailed(
                f"{cause}, all that the context had room for.", window.advice, partial=reply.text
            )
        raise RunFailed(
            "The answer was cut off at the model's output limit.",
            f"Ask for a shorter answer, or raise {_OUTPUT_SETTING} from {quote.tokens_out:,}.",
            partial=reply.text,
        )
