"""Writes that nothing waits for, such as a run's log and the cost of its calls."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from vault_runner.runs.ledger import Ledger

_DELAY_SECONDS = 0.05
T = TypeVar("T")
Entry = Callable[[], object]


class EntryQueue:
    """An entry goes with the next `write`, or by itself after a moment. Use it on the event loop.

    While the ledger cannot be written, the entries wait in memory, in order.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._waiting: list[Entry] = []
        self._sent: asyncio.Future[None] | None = None
        self._timer: asyncio.TimerHandle | None = None

    def add(self, entry: Entry) -> None:
        self._waiting.append(entry)
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_DELAY_SECONDS, self.flush)

    async def write(self, work: Callable[..., T], *arguments: Any, **how: bool) -> T:
        """As `Ledger.write`, after all earlier entries. If they cannot be written, nor is this."""
        while self._sent:  # should that fail, its entries are waiting again
            await asyncio.wait([self._sent])
        failures = self._send()

        def after_entries() -> T:
            if failures:
                raise failures[0]
            return work(*arguments)

        return await self._ledger.write(after_entries, **how)

    def flush(self) -> None:
        """Start writing the entries that wait."""
        if self._sent:
            self._sent.add_done_callback(lambda _: self.flush())
        else:
            self._send()

    def _send(self) -> list[Exception]:
        """Gives a list in which the write puts the error, if there is one."""
        failures: list[Exception] = []
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if entries := self._waiting:
            self._waiting = []
            self._sent = self._ledger.write(_write_all, entries, failures)
            self._sent.add_done_callback(partial(self._keep_if_failed, entries))
        return failures

    def _keep_if_failed(self, entries: list[Entry], sent: asyncio.Future[None]) -> None:
        self._sent = None
        if not sent.cancelled() and sent.exception():
            self._waiting[:0] = entries


def _write_all(entries: list[Entry], failures: list[Exception]) -> None:
    try:
        for entry in entries:
            entry()
    except Exception as error:
        failures.append(error)
        raise
