"""One run's line to its models: every call is capped, paid for, and may fail over."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Protocol

from vault_runner.agent.client import Models
from vault_runner.agent.faults import ContextOverflow, RunFailed
from vault_runner.agent.limits import Meter, Usage
from vault_runner.agent.pricing import cost_of
from vault_runner.agent.providers import ModelRef
from vault_runner.agent.replies import Message, Reply, Tokens
from vault_runner.clock import Clock

REST = timedelta(minutes=30)
_EXPECTED_ANSWER_TOKENS = 2000


class Books(Protocol):
    """What the ledger keeps for a run's model calls."""

    def log(self, kind: str, message: str, detail: str = "") -> None: ...

    async def reserve(self, dollars: float) -> None:
        """Return once the vault's budget has room for a call, or raise RunFailed."""

    def spend(self, model: str, usage: Usage) -> None: ...

    def resting(self) -> Sequence[str]:
        """The models that failed a short while ago, and are tried last."""

    def rest(self, model: str, until: datetime) -> None: ...


@dataclass
class Caller:
    models: Models
    choices: tuple[ModelRef, ...]
    meter: Meter
    books: Books
    clock: Clock
    answered: list[ModelRef] = field(default_factory=list)
    _sized: tuple[object, int] = (None, 0)

    async def ask(self, messages: list[Message], tools: list[dict[str, Any]]) -> Reply:
        resting = self.books.resting() if len(self.choices) > 1 else ()
        order = sorted(self.choices, key=lambda ref: str(ref) in resting)
        failures: dict[ModelRef, RunFailed] = {}
        for ref in order:
            answer = await self._ask(ref, messages, tools)
            if isinstance(answer, Reply):
                return answer
            # A fallback that is set up wrongly must not fail a run that another could answer.
            if isinstance(answer, ContextOverflow) or (ref, answer.fault) == (
                self.choices[0],
                "own",
            ):
                raise answer
            failures[ref] = answer
            if ref != order[-1]:
                self.books.rest(str(ref), self.clock() + REST)
                self.books.log("failover", f"Passing over {ref}. {answer.cause}")
        # While one of the models may yet come back, the run is worth trying again.
        passing = (failure for failure in failures.values() if failure.fault == "passing")
        raise next(passing, failures[self.choices[0]])

    async def _ask(
        self, ref: ModelRef, messages: list[Message], tools: list[dict[str, Any]]
    ) -> Reply | RunFailed:
        """The provider's failure is returned. A cap or the budget raises."""
        tools = tools if ref.endpoint.takes_tools else []
        self.meter.check()
        if tools is not self._sized[0]:  # a run offers the same tools at every turn
            self._sized = (tools, _estimate(tools))
        asked = _estimate(messages) + self._sized[1]
        expected = cost_of(ref, Tokens(asked, _EXPECTED_ANSWER_TOKENS), self.clock())
        await self.books.reserve(expected or 0)
        try:
            reply = await self.models.complete(
                ref, messages, tools, lambda failure: self.books.log("retry", failure.cause)
            )
        except RunFailed as failure:
            return failure
        tokens = reply.tokens or Tokens(asked, _estimate(reply.message))
        dollars = cost_of(ref, tokens, self.clock())
        usage = Usage(
            1, tokens.input, tokens.output, dollars or 0, bool(reply.tokens), dollars is not None
        )
        self.meter.add(usage)
        self.books.spend(ref.model, usage)
        self.answered.append(ref)
        return reply


def _estimate(content: Any) -> int:
    """About four bytes make a token, which errs on the high side for other scripts."""
    return len(json.dumps(content, ensure_ascii=False).encode(errors="replace")) // 4
