"""A run's access to its models: every call is capped, paid for, and may fail over."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Protocol

from vault_runner.agent.faults import ContextOverflow, RunFailed
from vault_runner.agent.limits import Meter, Usage
from vault_runner.agent.models.chat_completions import Message, ModelReply, Tokens
from vault_runner.agent.models.client import Models
from vault_runner.agent.models.pricing import cost_of
from vault_runner.agent.models.providers import ModelRef
from vault_runner.clock import Clock

COOL_DOWN = timedelta(minutes=30)
_EXPECTED_ANSWER_TOKENS = 2000


class CallLog(Protocol):
    """What the ledger keeps for a run's model calls."""

    def log(self, kind: str, message: str, detail: str = "") -> None: ...

    async def reserve(self, dollars: float) -> None:
        """Return once the vault's budget has room for a call, or raise RunFailed."""

    def spend(self, model: str, usage: Usage) -> None: ...

    def cooling_down(self) -> Sequence[str]:
        """The models that failed a short while ago, and are tried last."""

    def cool_down(self, model: str, until: datetime) -> None: ...


@dataclass
class MeteredModel:
    models: Models
    choices: tuple[ModelRef, ...]
    meter: Meter
    call_log: CallLog
    clock: Clock
    answered: list[ModelRef] = field(default_factory=list)
    _sized: tuple[object, int] = (None, 0)

    async def ask(self, messages: list[Message], tools: list[dict[str, Any]]) -> ModelReply:
        cooling_down = self.call_log.cooling_down() if len(self.choices) > 1 else ()
        order = sorted(self.choices, key=lambda ref: str(ref) in cooling_down)
        failures: dict[ModelRef, RunFailed] = {}
        for ref in order:
            answer = await self._ask(ref, messages, tools)
            if isinstance(answer, ModelReply):
                return answer
            # A fallback that is set up wrongly must not fail a run that another could answer.
            if isinstance(answer, ContextOverflow) or (ref, answer.fault) == (
                self.choices[0],
                "own",
            ):
                raise answer
            failures[ref] = answer
            if ref != order[-1]:
                self.call_log.cool_down(str(ref), self.clock() + COOL_DOWN)
                self.call_log.log("failover", f"Passing over {ref}. {answer.cause}")
        # While one of the models may yet come back, the run is worth trying again.
        passing = (failure for failure in failures.values() if failure.fault == "passing")
        raise next(passing, failures[self.choices[0]])

    async def _ask(
        self, ref: ModelRef, messages: list[Message], tools: list[dict[str, Any]]
    ) -> ModelReply | RunFailed:
        """The provider's failure is returned. A cap or the budget raises."""
        tools = tools if ref.endpoint.takes_tools else []
        self.meter.check()
        if tools is not self._sized[0]:  # a run offers the same tools at every turn
            self._sized = (tools, _estimate(tools))
        asked = _estimate(messages) + self._sized[1]
        expected = cost_of(ref, Tokens(asked, _EXPECTED_ANSWER_TOKENS), self.clock())
        await self.call_log.reserve(expected or 0)
        try:
            reply = await self.models.complete(
                ref, messages, tools, lambda failure: self.call_log.log("retry", failure.cause)
            )
        except RunFailed as failure:
            return failure
        tokens = reply.tokens or Tokens(asked, _estimate(reply.message))
        dollars = cost_of(ref, tokens, self.clock())
        usage = Usage(
            1, tokens.input, tokens.output, dollars or 0, bool(reply.tokens), dollars is not None
        )
        self.meter.add(usage)
        self.call_log.spend(ref.model, usage)
        self.answered.append(ref)
        return reply


def _estimate(content: Any) -> int:
    """About four bytes make a token, which errs on the high side for other scripts."""
    return len(json.dumps(content, ensure_ascii=False).encode(errors="replace")) // 4
