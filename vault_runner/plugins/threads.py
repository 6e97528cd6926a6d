"""Threads for plugins' blocking work, which can neither hold up the exit nor use up the pool."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
_IN_PLUGIN = ContextVar("in_plugin", default=False)


class _Executor(ThreadPoolExecutor):
    """Python waits at exit for every pooled thread, and a thread cannot be stopped."""

    def submit(self, work: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if not _IN_PLUGIN.get():
            return super().submit(work, *args, **kwargs)
        future: Future[T] = Future()

        def run() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(*args, **kwargs))
                except BaseException as error:
                    future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return future


def install_executor() -> None:
    asyncio.get_running_loop().set_default_executor(_Executor(thread_name_prefix="asyncio"))


@contextmanager
def daemon_threads() -> Iterator[None]:
    """Inside, and once `install_executor` has run, `asyncio.to_thread` takes a daemon thread."""
    token = _IN_PLUGIN.set(True)
    try:
        yield
    finally:
        _IN_PLUGIN.reset(token)
