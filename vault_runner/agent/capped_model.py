"""Hold the caps: each call to one model is fitted to its context, afforded, sent and booked."""

import math
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field, replace
from typing import Protocol

from vault_runner.agent.conversation import Conversation, ModelReply, Tokens, ToolResult
from vault_runner.agent.faults import CapReached, ContextOverflow, CutOff, RunFailed, UnusableReply
from vault_runner.agent.limits import Estimate, Meter, Usage
from vault_runner.agent.models import pricing
from vault_runner.agent.models.client import ModelClient
from vault_runner.agent.models.providers import ModelRef
from vault_runner.agent.models.request import CallProgress, ContextWindow, ModelRequest
from vault_runner.agent.token_estimate import (
    conversation_tokens,
    message_tokens,
    reply_tokens,
    text_tokens,
    tools_tokens,
    turn_tokens,
)
from vault_runner.clock import Clock

_EXPECTED_ANSWER_TOKENS = 2000
_LEAST_ANSWER_ROOM = 128
_PROGRESS_SECONDS = 2
_OUTPUT_SETTING = "`modelOptions.maxOutputTokens`"
_DROPPED = "[This result was dropped to fit the context window. Ask for less of it.]"
_CUT = "\n[The rest was cut to fit the context window. Ask for less of it.]"
_WORTH_KEEPING = 40
"""A result of fewer tokens is no longer than the words that would replace it."""


class SpendLog(Protocol):
    """Where a model's calls are recorded and paid for."""

    def log(self, kind: str, message: str, detail: str = "") -> None: ...

    def reserving(self, wanted: Estimate) -> AbstractAsyncContextManager[Estimate]:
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
    _uncounted: dict[object, Usage] = field(default_factory=dict)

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
                reply, estimate = await self._send(request, window, room, label)
            except ContextOverflow as overflow:
                self._after_overflow(request, window, overflow)
                continue
            if not window.is_asked_for and self.client.cuts_silently(self.ref.endpoint):
                self.window = await self.client.window(self.ref, request.options)
                if estimate.tokens_in + reply_tokens(reply) > (self.window.served or math.inf):
                    continue  # the reply showed what the server is, and it had not read the task
            return self._whole(reply, estimate, request, window)

    def _size(self, request: ModelRequest) -> int:
        return conversation_tokens(request.conversation) + tools_tokens(request.tools)

    def _fit(self, request: ModelRequest, window: ContextWindow) -> int:
        """Shorten the conversation to leave room for an answer, and give that room."""
        wanted = request.output_limit
        if window.size is None:
            return wanted
        spare = min(wanted, window.size // 4)
        over = self._size(request) - int((window.size - spare) / self._scale)
        if over > 0 and _shorten(request.conversation, over):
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
        turns = sum(map(turn_tokens, request.conversation.turns))
        if overflow.size and overflow.size < (window.size or math.inf):
            self.window = replace(window, size=overflow.size, is_firm=False)
        elif _shorten(request.conversation, turns // 3):
            self.call_log.log("context", "Context full: shortened old results")
        else:
            raise overflow

    async def _send(
        self, request: ModelRequest, window: ContextWindow, room: int, label: str
    ) -> tuple[ModelReply, Estimate]:
        size = self._size(request)
        await self.client.prepare(self.ref, request)
        wanted = pricing.estimate(
            self.ref, round(size * self._scale), room, self.clock(), self._last_charge
        )
        afforded = await self.meter.afford(wanted)
        with self.meter.holding(afforded):
            async with self.call_log.reserving(afforded) as estimate:
                progress = CallProgress(self._progress_logger(label))
                sent = replace(request, max_tokens=estimate.tokens_out, served_as=window.served_as)
                try:
                    reply = await self.client.complete(self.ref, sent, progress)
                except BaseException:  # also when the run is stopped or out of time
                    if progress.may_be_billed:
                        self._book_unanswered(estimate, progress)
                    raise
                tokens = reply.tokens or Tokens(estimate.tokens_in, reply_tokens(reply))
                if reply.counted_with:
                    self._book_together(reply, tokens)
                else:
                    self._book(tokens, reply.dollars, reported=bool(reply.tokens))
        if reply.tokens and not reply.counted_with:
            self._scale = min(max(self._scale, reply.tokens.input / size), 3)
        if reply.dollars:
            self._last_charge = (tokens, reply.dollars)
        return reply, estimate

    def _book(self, tokens: Tokens, dollars: float | None, reported: bool, lost: int = 0) -> None:
        if dollars is None:
            dollars = pricing.cost_of(self.ref, tokens, self.clock())
        priced = dollars is not None
        usage = Usage(1, tokens.input, tokens.output, dollars or 0, reported, priced, lost)
        self.meter.add(usage)
        self.call_log.spend(self.ref.model, usage)

    def _book_together(self, reply: ModelReply, tokens: Tokens) -> None:
        """Estimates hold the caps meanwhile, and the provider's count then takes their place."""
        so_far = self._uncounted.pop(reply.counted_with, Usage())
        calls = int(not reply.continues_turn)
        usage = Usage(calls, calls * tokens.input, tokens.output, priced=False, uncounted=calls)
        if reply.tokens:
            usage += Usage(0, -so_far.tokens_in, -so_far.tokens_out, uncounted=-so_far.calls - 1)
        else:
            self._uncounted[reply.counted_with] = so_far + usage
        self.meter.add(usage)
        self.call_log.spend(self.ref.model, usage)

    def _book_unanswered(self, estimate: Estimate, progress: CallProgress) -> None:
        written = min(estimate.tokens_out, max(progress.tokens_so_far, _EXPECTED_ANSWER_TOKENS))
        dollars = replace(estimate, tokens_out=written).dollars or None
        self._book(Tokens(estimate.tokens_in, written), dollars, reported=False, lost=1)
        tokens, cost = estimate.tokens_in + written, f" (${dollars:.4f})" if dollars else ""
        self.call_log.log(
            "estimate",
            f"No whole reply came. Booked an estimate: {tokens:,} tokens{cost}",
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
        self, reply: ModelReply, estimate: Estimate, request: ModelRequest, window: ContextWindow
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
        cause = f"The answer was cut off at {estimate.tokens_out:,} tokens"
        if cap := estimate.cut_by:
            raise CapReached(
                f"{cause}, all that could be afforded.", cap.advice, cap.fault, partial=reply.text
            )
        if estimate.tokens_out < request.output_limit:
            raise RunFailed(
                f"{cause}, all that the context had room for.", window.advice, partial=reply.text
            )
        raise CutOff(
            "The answer was cut off at the model's output limit.",
            f"Ask for a shorter answer, or raise {_OUTPUT_SETTING} from {estimate.tokens_out:,}.",
            partial=reply.text,
        )


def _shorten(conversation: Conversation, tokens: int) -> bool:
    """Take out about `tokens`, the oldest first, but never from the task. False if there was none.

    Old results go first, then the end of the newest ones, then whole turns other than the last.
    """
    turns, wanted = conversation.turns, tokens
    for turn in turns[:-1]:
        for result in turn.results:
            if tokens > 0:
                tokens -= _cut(result, 0)
    newest = turns[-1].results if turns else []
    for result in reversed(newest):
        if tokens > 0:
            tokens -= _cut(result, text_tokens(result.text) - tokens - text_tokens(_CUT) - 1)
    while tokens > 0 and len(turns) > 1:
        tokens -= turn_tokens(turns.pop(0))
    conversation.was_shortened |= tokens < wanted
    return tokens < wanted


def _cut(result: ToolResult, keep: int) -> int:
    """Leave at most `keep` tokens of a result, and give the number saved."""
    before = message_tokens(result.text, result.attachments)
    if before <= _WORTH_KEEPING:
        return 0
    text = result.text.removesuffix(_CUT) if keep >= _WORTH_KEEPING else ""
    while text and (size := text_tokens(text)) > keep:
        text = text[: len(text) * keep // size]
    result.text, result.attachments = text + _CUT if text else _DROPPED, ()
    return before - message_tokens(result.text)
