"""The caps on one run, and its count against them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from vault_runner.agent.faults import RunFailed
from vault_runner.settings.jobs import Limits
from vault_runner.settings.options import Options

DEFAULT_SECONDS = 900
DEFAULT_TOKENS = 1_000_000


class Cap(NamedTuple):
    value: float
    setting: str
    """Where the user raises it."""

    def reached(self, limit: str) -> RunFailed:
        return RunFailed(
            f"The run reached its {limit}.", f"Raise {self.setting}, or narrow the task."
        )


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

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.calls + other.calls,
            self.tokens_in + other.tokens_in,
            self.tokens_out + other.tokens_out,
            self.dollars + other.dollars,
            self.reported and other.reported,
            self.priced and other.priced,
        )

    def known(self) -> dict[str, float]:
        """The figures that can be stated as facts, by their names in a run note."""
        if not (self.calls and self.reported):
            return {}
        cost = {"cost_usd": round(self.dollars, 6)} if self.priced else {}
        return {"tokens_in": self.tokens_in, "tokens_out": self.tokens_out, **cost}


@dataclass
class Meter:
    """Counts a run's usage against its caps. A delegated run also counts against its parent's."""

    caps: Caps
    used: Usage = field(default_factory=Usage)
    parent: Meter | None = None

    def check(self) -> None:
        """Raise RunFailed unless the run is below its token and cost caps."""
        tokens, dollars = self.caps.tokens, self.caps.dollars
        if self.used.tokens_in + self.used.tokens_out >= tokens.value:
            raise tokens.reached(f"limit of {tokens.value:,.0f} tokens")
        if dollars and round(self.used.dollars, 9) >= dollars.value:
            raise dollars.reached(f"cost limit of ${dollars.value:g}")
        if self.parent:
            self.parent.check()

    def add(self, usage: Usage) -> None:
        self.used += usage
        if self.parent:
            self.parent.add(usage)
