"""The thread that writes to the ledger for the event loop, which must never wait for a lock."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from vault_runner.runs.ledger.database import Database

T = TypeVar("T")


@dataclass
class _Write:
    work: Callable[[], Any]
    durable: bool
    future: asyncio.Future[Any]
    result: Any = None
    error: BaseException | None = None


class Writer:
    """Does writes in the order that they were asked for. Those that wait share one commit."""

    def __init__(self, database: Database) -> None:
        self._db = database
        self._asked: list[_Write] = []
        self._handed_over: deque[list[_Write]] = deque()
        self._thread = ThreadPoolExecutor(1, "ledger")

    def write(
        self, work: Callable[..., T], *arguments: Any, durable: bool = False
    ) -> asyncio.Future[T]:
        """Call `work` in a transaction, and give its result once that is committed.

        If `work` raises, its own changes are rolled back and no others. It is done even if the
        caller is cancelled. It holds the write lock, so it takes no other lock and reads no note.
        """
        loop = asyncio.get_running_loop()
        if not self._asked:
            loop.call_soon(self._hand_over)
        self._asked.append(_Write(partial(work, *arguments), durable, loop.create_future()))
        return self._asked[-1].future

    def close(self) -> None:
        """Finish the writes that were asked for."""
        self._hand_over()
        self._thread.shutdown()

    def _hand_over(self) -> None:
        if asked := self._asked:
            self._asked = []
            self._handed_over.append(asked)
            try:
                self._thread.submit(self._commit_waiting)
            except RuntimeError:  # the ledger is closed
                for write in asked:
                    write.future.cancel()

    def _commit_waiting(self) -> None:
        group: list[_Write] = []
        while self._handed_over:
            group += self._handed_over.popleft()
        if not group:
            return
        try:
            with self._db.transaction(durable=any(write.durable for write in group)):
                for write in group:
                    self._do(write)
        except BaseException as error:
            for write in group:
                write.error = error
        with suppress(RuntimeError):  # the loop has ended
            group[0].future.get_loop().call_soon_threadsafe(_answer, group)

    def _do(self, write: _Write) -> None:
        self._db.change("SAVEPOINT write")  # the commit releases them all
        try:
            write.result = write.work()
        except Exception as error:
            if not self._db.in_transaction:  # a full disk has rolled back the whole group
                raise
            write.error = error
            self._db.change("ROLLBACK TO write")


def _answer(group: list[_Write]) -> None:
    for write in group:
        if write.future.cancelled():
            continue
        if write.error:
            write.future.set_exception(write.error)
        else:
            write.future.set_result(write.result)
