"""The caps on one run, and its count against them."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from vault_runner.agent.faults import CapReached, RunFailed
from vault_runner.settings.jobs import Limits
from vault_runner.settings.options import Options

DEFAULT_SECONDS = 900
DEFAULT_TOKENS = 1_000_000
SHORTEST_ANSWER = 64
"""With room for fewer tokens than this, a call is not worth its input."""


class Cap(NamedTuple):
    value: float
    setting: str
    """Where the user raises it."""

    @property
    def advice(self) -> str:
        return f"Raise {self.setting}, or narrow the task."

    def reached(self, limit: str) -> RunFailed:
        return RunFailed(f"The run reached its {limit}.", self.advice)


@dataclass(frozen=True)
class Caps:
    turns: Cap
    seconds: Cap
    tokens: Cap
    dollars: Cap | None


def caps_of(options: Options, job: Limits, agent_turns: int | None) -> Caps:
    def cap(key: str, own: float | None, shared: float | None) -> Cap | None:
        if own is not None:
            return Cap(own, f"the job's `limits.{key}`")
        return None if shared is None else Cap(shared, f"`limits.{key}`")

    shared = options.limits
    turns = cap("maxTurns", job.max_turns, None if agent_turns else shared.max_turns)
    if agent_turns and (turns is None or agent_turns < turns.value):
        turns = Cap(agent_turns, "the agent's `maxTurns`")
    return Caps(
        turns or Cap(options.agent_max_turns, "`agentMaxTurns` or the job's `limits.maxTurns`"),
        cap("maxDurationSeconds", job.max_duration_seconds, shared.max_duration_seconds)
        or Cap(DEFAULT_SECONDS, "`limits.maxDurationSeconds`"),
        cap("maxTokens", job.max_tokens, shared.max_tokens)
        or Cap(DEFAULT_TOKENS, "`limits.maxTokens`"),
        cap("maxCostUsd", job.max_cost_usd, shared.max_cost_usd),
    )


@dataclass(frozen=True)
class Usage:
    """Tokens are estimates unless `reported`, and dollars are too few unless `priced`."""

    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    dollars: float = 0
    reported: bool = True
    priced: bool = True
    unanswered: int = 0
    """Calls that were sent and got no whole reply. They are counted at their estimates."""
    uncounted: int = 0
    """Calls that are booked at estimates until their provider gives one count for them all."""

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.calls + other.calls,
            self.tokens_in + other.tokens_in,
            self.tokens_out + other.tokens_out,
            self.dollars + other.dollars,
            self.reported and other.reported,
            self.priced and other.priced,
            self.unanswered + other.unanswered,
            self.uncounted + other.uncounted,
        )

    def known(self) -> dict[str, float]:
        """The figures that can be stated as facts, by their names in a run note."""
        if not (self.calls and self.reported) or self.uncounted:
            return {}
        cost = {"cost_usd": round(self.dollars, 6)} if self.priced else {}
        return {"tokens_in": self.tokens_in, "tokens_out": self.tokens_out, **cost}


@dataclass(frozen=True)
class Estimate:
    """The most that a call can use."""

    tokens_in: int
    tokens_out: int
    input_dollars: float = 0
    dollars_per_output_token: float = 0
    cut_by: CapReached | None = field(default=None, compare=False)
    """The cap that made `tokens_out` less than was wanted."""

    @property
    def dollars(self) -> float:
        return self.input_dollars + self.tokens_out * self.dollars_per_output_token

    def within_tokens(self, left: float, cap: CapReached) -> Estimate:
        """This call with an answer that fits in what is left. Raises `cap` if none does."""
        return self._answering(left - self.tokens_in, cap)

    def within_dollars(self, left: float, cap: CapReached) -> Estimate:
        if left <= 0 or left < self.input_dollars:
            raise cap
        rate = self.dollars_per_output_token
        return self._answering((left - self.input_dollars) / rate + 1e-6, cap) if rate else self

    def _answering(self, tokens: float, cap: CapReached) -> Estimate:
        if tokens >= self.tokens_out:
            return self
        if tokens < SHORTEST_ANSWER:
            raise cap
        return replace(self, tokens_out=int(tokens), cut_by=cap)


@dataclass
class Meter:
    """Counts a run's usage against its caps. A delegated run also counts against its parent's."""

    caps: Caps
    used: Usage = field(default_factory=Usage)
    parent: Meter | None = None
    _in_flight: list[Estimate] = field(default_factory=list)
    _call_ended: asyncio.Event = field(default_factory=asyncio.Event)
    _started: float = field(default_factory=lambda: time.monotonic())

    def seconds_left(self) -> float:
        now = time.monotonic()
        return min(each._started + each.caps.seconds.value - now for each in self._chain())

    async def afford(self, wanted: Estimate) -> Estimate:
        """The call, with its answer shrunk to what the caps have left. Raises CapReached.

        Calls in flight count at their most. They will probably use less, so a call that they
        leave too little room for waits for them.
        """
        while busy := next((each for each in self._chain() if each._must_wait(wanted)), None):
            busy._call_ended.clear()
            await busy._call_ended.wait()
        for meter in self._chain():
            wanted = meter._within_caps(wanted)
        return wanted

    @contextmanager
    def holding(self, estimate: Estimate) -> Iterator[None]:
        """Count a call as in flight. Enter it straight after `afford`, with no wait between."""
        for meter in self._chain():
            meter._in_flight.append(estimate)
        try:
            yield
        finally:
            for meter in self._chain():
                meter._in_flight.remove(estimate)
                meter._call_ended.set()

    def add(self, usage: Usage) -> None:
        for meter in self._chain():
            meter.used += usage

    def _chain(self) -> list[Meter]:
        return [self, *(self.parent._chain() if self.parent else ())]

    def _must_wait(self, wanted: Estimate) -> bool:
        calls, cost_cap = [*self._in_flight, wanted], self.caps.dollars
        tokens = self.used.tokens + sum(call.tokens_in + call.tokens_out for call in calls)
        dollars = self.used.dollars + sum(call.dollars for call in calls)
        over = tokens > self.caps.tokens.value or bool(cost_cap and dollars > cost_cap.value)
        return over and bool(self._in_flight)

    def _within_caps(self, estimate: Estimate) -> Estimate:
        tokens, dollars = self.caps.tokens, self.caps.dollars
        cause = (
            f"The run reached its limit of {tokens.value:,.0f} tokens: it had used "
            f"{self.used.tokens:,}, and the next call reads about {estimate.tokens_in:,}."
        )
        estimate = estimate.within_tokens(
            tokens.value - self.used.tokens, CapReached(cause, tokens.advice)
        )
        if dollars is None:
            return estimate
        cause = (
            f"The run reached its cost limit of ${dollars.value:g}: it had used "
            f"${self.used.dollars:.4f}, and the next call's input costs about "
            f"${estimate.input_dollars:.4f}."
        )
        left = round(dollars.value - self.used.dollars, 9)
        return estimate.within_dollars(left, CapReached(cause, dollars.advice))
