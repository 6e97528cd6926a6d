"""How far a run is. It is kept in the ledger, where any process and any page can read it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from vault_runner.agent.progress import LISTENER, Preparing
from vault_runner.runs.ledger.entry_queue import EntryQueue
from vault_runner.runs.services import Services
from vault_runner.runs.value_keys import PROGRESS, Progress

_WRITE_SECONDS = 0.5
"""Between writes. A run that is quicker than this makes none."""


class _Count:
    def __init__(self, doing: str, done: int, total: int, now: float) -> None:
        self.doing, self.done, self.total = doing, done, total
        self.started, self._done_at_start = now, done
        self.advanced = now

    @property
    def seconds_left(self) -> int | None:
        """At the pace so far."""
        if not (timed := self.done - self._done_at_start):
            return None
        return round((self.advanced - self.started) / timed * (self.total - self.done))


class RunProgress:
    """Of the run's items, or of the model that they wait for. Use it on the event loop."""

    def __init__(self, services: Services, run_id: str, entries: EntryQueue) -> None:
        self._clock, self._entries = services.clock, entries
        self._store = partial(services.ledger.values.set, PROGRESS.of(run_id))
        self._items: _Count | None = None
        self._model: _Count | None = None
        self._model_since = 0.0
        self._written: Progress | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._is_shown = False

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Nothing is written outside this, since nothing would clear it."""
        token, self._is_shown = LISTENER.set(self._preparing), True
        try:
            yield
        finally:
            LISTENER.reset(token)
            self._items = self._model = None
            self._is_shown = False
            self._write()

    def items(self, done: int, total: int, noun: str) -> None:
        now = self._clock().timestamp()
        self._items = self._items or _Count(noun, done, total, now)
        self._items.done, self._items.advanced = done, now
        self._write_soon()

    def _preparing(self, preparing: Preparing | None) -> None:
        now = self._clock().timestamp()
        if preparing is None:
            if self._model and self._items:  # that wait says nothing of the items' pace
                self._items.started += now - self._model_since
                self._items.advanced += now - self._model_since
            self._model = None
        elif self._model and self._model.doing == preparing.doing:
            self._model.done, self._model.advanced = preparing.done_bytes, now
        else:
            self._model_since = self._model_since if self._model else now
            self._model = _Count(*preparing, now)
        self._write_soon()

    def _write_soon(self) -> None:
        if self._is_shown and self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_WRITE_SECONDS, self._write)

    def _write(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if (now := self._now()) != self._written:
            self._written = now
            self._entries.add(partial(self._store, now))

    def _now(self) -> Progress | None:
        if not (count := self._model or self._items):
            return None
        if count is self._items:
            text = f"{count.done:,} of {count.total:,} {count.doing}"
        else:
            amount = f": {count.done / 1e9:.1f} of {count.total / 1e9:.1f} GB"
            text = count.doing + (amount if count.total else "")
        left = count.seconds_left
        text += f", {_time_left(left)} left" if left else ""
        return Progress(text=text, done=count.done, total=count.total, seconds_left=left)


def _time_left(seconds: int) -> str:
    if seconds < 55:
        return f"about {max(5, 5 * round(seconds / 5))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"about {hours} h {minutes} min" if hours else f"about {minutes} min"
