"""Choose and retry: a turn is tried again, waited for, or handed to a fallback model."""

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, Protocol

from vault_runner.agent.capped_model import CappedModel, SpendLog
from vault_runner.agent.conversation import Conversation, ModelReply, Turn
from vault_runner.agent.faults import (
    CapReached,
    ContextOverflow,
    RateLimited,
    RunFailed,
    UnusableReply,
)
from vault_runner.agent.form_answer import UnfitAnswer, answer_in
from vault_runner.agent.limits import Meter
from vault_runner.agent.models.client import ModelClient
from vault_runner.agent.models.providers import ModelRef
from vault_runner.agent.models.request import ModelRequest
from vault_runner.clock import Clock
from vault_runner.settings.agents import ModelOptions
from vault_runner.tools.base import OfferedTool

COOL_DOWN = timedelta(minutes=30)
_QUICK_SECONDS = 20  # with one more attempt to connect, that is within 30
_TRIES_OF_A_TURN = 3
_RATE_LIMIT_WAITS = 5
_AS_JSON = "\n\nReply with one JSON object and nothing else. It must fit this JSON schema:\n"
_CORRECT_IT = "Your answer cannot be used: {}. Reply with the whole JSON object, corrected."


class CallLog(SpendLog, Protocol):
    """What the ledger keeps for a run's model calls."""

    def cooling_down(self) -> Sequence[str]:
        """The models that failed a short while ago, and are tried last."""

    def cool_down(self, model: str, until: datetime) -> None: ...


@dataclass
class ModelChooser:
    """Conversations that run side by side may share one. Its caps hold across them all."""

    client: ModelClient
    choices: tuple[ModelRef, ...]
    meter: Meter
    call_log: CallLog
    clock: Clock
    options: ModelOptions = field(default_factory=ModelOptions)
    may_ask: Callable[[ModelRef], bool] = lambda _: True
    """Whether a model may be sent what the run holds by now."""
    answered: list[ModelRef] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._capped = {
            ref: CappedModel(self.client, ref, self.meter, self.call_log, self.clock)
            for ref in self.choices
        }

    async def ask(
        self,
        conversation: Conversation,
        tools: Sequence[OfferedTool] = (),
        schema: dict[str, Any] | None = None,
        label: str = "",
        is_explained: bool = False,
    ) -> ModelReply:
        """One turn: tool calls, or a whole answer. Raises CapReached, or another RunFailed.

        With `schema`, the reply's `answer` fits all of it, and its text is that answer as JSON.
        A property that has a `default` gets it where the model leaves it blank.
        `is_explained` if the task itself asks for that JSON in words, which small models follow
        better than a schema.
        """
        if schema and not is_explained:
            asked = _AS_JSON + json.dumps(schema, ensure_ascii=False)
            conversation = replace(conversation, system=conversation.system + asked)
        request = ModelRequest(conversation, tools, schema, self.options)
        if schema:
            return await self._fill_in(request, schema, label)
        return await self._ask_patiently(request, label)

    async def _fill_in(
        self, request: ModelRequest, schema: dict[str, Any], label: str
    ) -> ModelReply:
        """An answer that does not fit is asked for once more, with its fault named."""
        told = request.conversation
        while True:
            reply = await self._ask_patiently(request, label)
            try:
                values, cuts = await asyncio.to_thread(answer_in, reply, schema)
            except UnfitAnswer as fault:
                cause = f"The model's answer cannot be used: {fault}."
                if request.conversation is not told:
                    advice = "Reword the question, or try another model."
                    raise UnusableReply(cause, advice, partial=reply.text) from None
                self.call_log.log("retry", cause, reply.text)
                again = Turn(ModelReply(reply.text), notice=_CORRECT_IT.format(fault))
                request = replace(request, conversation=replace(told, turns=[*told.turns, again]))
                # Some servers say nothing at all when they are given a schema.
                request = request if reply.text else replace(request, schema=None)
            else:
                for cut in cuts:
                    self.call_log.log("model", cut, reply.text)
                return replace(reply, text=json.dumps(values, ensure_ascii=False), answer=values)

    async def _ask_patiently(self, request: ModelRequest, label: str) -> ModelReply:
        for _ in range(_RATE_LIMIT_WAITS):
            try:
                return await self._ask_each(request, label)
            except RateLimited as limit:
                # Starting again later would pay for the earlier turns twice.
                wait = limit.retry_after or self.client.rate_limit_wait
                if not self.answered or wait >= self.meter.seconds_left():
                    raise
                self.call_log.log("retry", f"Waiting {wait:.0f} seconds. {limit.cause}")
                await self.client.sleep(wait)
        return await self._ask_each(request, label)

    async def _ask_each(self, request: ModelRequest, label: str) -> ModelReply:
        cooling_down = self.call_log.cooling_down() if len(self.choices) > 1 else ()
        order = sorted(filter(self.may_ask, self.choices), key=lambda ref: str(ref) in cooling_down)
        if self.choices[0] not in order:
            raise RunFailed(
                f"{self.choices[0]} is not local, and the run has read private notes.",
                "Run it again.",
            )
        failures: dict[ModelRef, RunFailed] = {}
        for ref in order:
            try:
                reply = await self._ask_with_retries(ref, request, label)
            except RunFailed as failure:
                # A fallback that is set up wrongly must not fail a run that another could answer.
                is_ours = isinstance(failure, CapReached) or failure.fault == "stopped"
                if is_ours or failure.partial or (ref, failure.fault) == (self.choices[0], "own"):
                    raise
                failures[ref] = failure
                if ref != order[-1]:
                    if not isinstance(failure, ContextOverflow):  # other tasks may fit
                        self.call_log.cool_down(str(ref), self.clock() + COOL_DOWN)
                    self.call_log.log("failover", f"Passing over {ref}. {failure.cause}")
            else:
                self.answered.append(ref)
                return reply
        # While one of the models may yet come back, the run is worth trying again.
        passing = [failure for failure in failures.values() if failure.fault == "passing"]
        limited = [failure for failure in passing if isinstance(failure, RateLimited)]
        for ref in self.choices:
            if ref not in order:
                self.call_log.log("failover", f"Not asking {ref}: the run has read private notes.")
        raise (limited or passing or [failures[self.choices[0]]])[0]

    async def _ask_with_retries(
        self, ref: ModelRef, request: ModelRequest, label: str
    ) -> ModelReply:
        """A passing fault or an unusable turn is tried again quickly, twice at most."""
        waits, tries = list(self.client.quick_waits), 0
        deadline = time.monotonic() + _QUICK_SECONDS
        while True:
            try:
                return await self._capped[ref].ask(request, label)
            except UnusableReply as failure:
                tries += 1
                if tries == _TRIES_OF_A_TURN:
                    raise
                self.call_log.log("retry", failure.cause)
            except RunFailed as failure:
                if failure.fault != "passing" or not waits:
                    raise
                wait = max(waits.pop(0), failure.retry_after or 0)
                if time.monotonic() + wait > deadline or wait >= self.meter.seconds_left():
                    raise
                self.call_log.log("retry", failure.cause)
                await self.client.sleep(wait)
