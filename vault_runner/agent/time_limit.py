"""A run's time limit, which tells a slow run from a process that was not running."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from vault_runner.agent.faults import CapReached, RunFailed
from vault_runner.agent.limits import Cap

_TICK_SECONDS = 0.25
_SHORTEST_FREEZE = 1.0


class Deadline(NamedTuple):
    seconds: Cap
    at: float
    """By the event loop's clock."""

    @asynccontextmanager
    async def a_little_early(self) -> AsyncIterator[None]:
        """Raises CapReached while there is still time to keep what the run has finished."""
        try:
            async with asyncio.timeout_at(self.at - min(10, self.seconds.value / 4)) as timeout:
                yield
        except TimeoutError:
            if not timeout.expired():
                raise
            cause = f"The run reached its time limit of {self.seconds.value:g} seconds."
            raise CapReached(cause, self.seconds.advice) from None


@asynccontextmanager
async def time_limit(seconds: Cap) -> AsyncIterator[Deadline]:
    """Raises RunFailed at the limit. It is a passing fault if a freeze took much of the time."""
    loop = asyncio.get_running_loop()
    longest_freeze = 0.0
    timer: asyncio.TimerHandle

    def tick() -> None:
        nonlocal longest_freeze, timer
        longest_freeze = max(longest_freeze, loop.time() - timer.when())
        timer = loop.call_later(_TICK_SECONDS, tick)

    timer = loop.call_later(_TICK_SECONDS, tick)
    try:
        async with asyncio.timeout(seconds.value) as timeout:
            yield Deadline(seconds, loop.time() + seconds.value)
    except TimeoutError:
        if not timeout.expired():
            raise
        if longest_freeze < max(_SHORTEST_FREEZE, seconds.value / 4):
            raise seconds.reached(f"time limit of {seconds.value:g} seconds") from None
        raise RunFailed(
            "The run passed its time limit while the machine was asleep or the process was frozen.",
            "Nothing is wrong with the job.",
            "passing",
        ) from None
    finally:
        timer.cancel()
