"""Writes to the ledger for the event loop, which must never wait for the write lock."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from vault_runner.runs.ledger.database import Database, is_busy

T = TypeVar("T")


@dataclass
class _Write:
    work: Callable[[], Any]
    durable: bool
    is_long: bool
    future: asyncio.Future[Any]
    result: Any = None
    error: BaseException | None = None


class Writer:
    """Does writes in the order that they were asked for. Those that wait share one commit.

    Most take less time than handing them to a thread would, so the loop does them itself. The
    thread does those that are long or find the lock taken, and flushes.
    """

    def __init__(self, database: Database) -> None:
        self._db = database
        self._asked: list[_Write] = []
        self._thread = ThreadPoolExecutor(1, "ledger")
        self._thread_is_writing = False
        self._is_closed = False

    def write(
        self, work: Callable[..., T], *arguments: Any, durable: bool = False, is_long: bool = False
    ) -> asyncio.Future[T]:
        """Call `work` in a transaction, and give its result once that is committed.

        If `work` raises, its own changes are rolled back and no others. It is done even if the
        caller is cancelled. It holds the write lock, so it takes no other lock and reads no note.
        `is_long` is for work that grows with the number of notes or items.
        """
        loop = asyncio.get_running_loop()
        if not self._asked:
            loop.call_soon(self._start)
        write = _Write(partial(work, *arguments), durable, is_long, loop.create_future())
        self._asked.append(write)
        return write.future

    def close(self) -> None:
        """Finish the writes that were asked for."""
        self._is_closed = True
        if group := self._taken():
            self._thread.submit(self._write_in_thread, group)
        self._thread.shutdown()

    def _taken(self) -> list[_Write]:
        group, self._asked = self._asked, []
        return group

    def _start(self) -> None:
        if self._is_closed:
            for write in self._taken():
                write.future.cancel()
        elif not self._thread_is_writing and (group := self._taken()):
            if any(write.is_long for write in group) or not self._commit(group, waits=False):
                self._thread_is_writing = True
                self._thread.submit(self._write_in_thread, group)
                return
            _answer(write for write in group if not write.durable)
            if durable := [write for write in group if write.durable]:
                self._thread.submit(self._flush_and_answer, durable)

    def _write_in_thread(self, group: list[_Write]) -> None:
        self._commit(group, waits=True)
        _on_loop_of(group, self._go_on)
        self._flush_and_answer(group)

    def _go_on(self) -> None:
        self._thread_is_writing = False
        self._start()

    def _flush_and_answer(self, group: list[_Write]) -> None:
        if durable := [write for write in group if write.durable and not write.error]:
            try:
                self._db.flush()
            except sqlite3.OperationalError as error:
                _fail(durable, error)
        _on_loop_of(group, partial(_answer, group))

    def _commit(self, group: list[_Write], waits: bool) -> bool:
        """False if nothing was tried, because the lock is taken."""
        try:
            with self._db.transaction(waits=waits):
                for write in group:
                    self._do(write)
        except BaseException as error:  # or the thread would never answer, nor write again
            if is_busy(error) and not waits:
                return False
            _fail(group, error)
        return True

    def _do(self, write: _Write) -> None:
        self._db.change("SAVEPOINT write")  # the commit releases them all
        try:
            write.result = write.work()
        except Exception as error:
            if not self._db.in_transaction:  # a full disk has rolled back the whole group
                raise
            write.error = error
            self._db.change("ROLLBACK TO write")


def _fail(group: list[_Write], error: BaseException) -> None:
    for write in group:
        write.error = error


def _on_loop_of(group: list[_Write], call: Callable[[], None]) -> None:
    with suppress(RuntimeError):  # the loop has ended
        group[0].future.get_loop().call_soon_threadsafe(call)


def _answer(group: Iterable[_Write]) -> None:
    for write in group:
        if write.future.cancelled():
            continue
        if write.error:
            write.future.set_exception(write.error)
        else:
            write.future.set_result(write.result)
