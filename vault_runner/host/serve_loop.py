"""The serving host: one to a vault, watching its files and doing its chores on time."""

import asyncio
import json
import logging
import os
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, Self

import schedule
from filelock import FileLock, Timeout

from vault_runner.errors import Refused, VaultRunnerError
from vault_runner.host import tick
from vault_runner.host.jobs_note.upkeep import update_note
from vault_runner.host.runtime import Runtime
from vault_runner.host.state_paths import VaultMoved, serving_host
from vault_runner.runs.ledger import LedgerLost
from vault_runner.runs.ledger.database import is_damage
from vault_runner.runs.value_keys import WATCH_PROBLEM
from vault_runner.vault.opening import is_remote
from vault_runner.vault.vault import VaultMissing
from vault_runner.vault.watcher import Watcher

WARM_UP = timedelta(seconds=20)
_TICK_SECONDS = 30
_HEALTH_SECONDS = 45
_HISTORY_SECONDS = 60
_IF_MOVED = "If you have moved it, run `vault-runner doctor` there, and this host follows."
_log = logging.getLogger(__name__)

Chore = Callable[[], Awaitable[None]]


class ServeLoop:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lock = FileLock(runtime.paths.locks / "serve", thread_local=False)
        self._loop = asyncio.get_running_loop()
        self._watch = partial(
            Watcher,
            runtime.services.vault,
            runtime.services.store.file,
            self._on_change,
            self._on_settings,
        )
        self._watcher: Watcher | None = None
        self._vault_version = 0
        self._changes: deque[list[str] | None] = deque()
        self._reading_notes = asyncio.Lock()
        self._launched = runtime.services.clock()
        self._warm = False
        self._said: dict[str, set[str]] = {}
        self._chores: dict[Chore, asyncio.Task[None]] = {}
        self._fatal: Exception | None = None
        self._timer = schedule.Scheduler()
        for second in (":00", ":30"):
            self._timer.every().minute.at(second).do(self._begin, self._tick)
        self._timer.every(_HEALTH_SECONDS).seconds.do(self._begin, self._health)
        self._timer.every(_HISTORY_SECONDS).seconds.do(self._begin, self._history)

    async def __aenter__(self) -> Self:
        for _ in range(10):  # a command may be holding it just to look
            with suppress(Timeout):
                self._lock.acquire(blocking=False)
                break
            await asyncio.sleep(0.03)
        else:
            other = serving_host(self._runtime.paths) or {}
            raise Refused(
                f'The vault "{self._runtime.services.vault.name}" is being served already, by '
                f"process {other.get('pid', '?')}. Use that host, or stop it first."
            )
        self.publish()
        await self._runtime.start()
        await self._keep_watching()
        await self._reload()
        await self._runtime.plugins.set_serving(True)
        self._begin(self._load_ahead)
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._chores.values():
            task.cancel()
        await self._runtime.plugins.set_serving(False)
        if self._watcher:
            await asyncio.to_thread(self._watcher.stop)
        self._runtime.paths.serving.unlink(missing_ok=True)
        self._lock.release()

    def publish(self, **address: Any) -> None:
        """Let other commands find this host."""
        self._runtime.paths.serving.write_text(
            json.dumps({"pid": os.getpid(), **address}), encoding="utf-8"
        )

    async def run(self) -> None:
        """Do the chores until cancelled, or until the ledger is lost or the vault has moved."""
        while True:
            self.step()
            await asyncio.sleep(1.002 - self._runtime.services.clock().microsecond / 1e6)

    def step(self) -> None:
        """Begin the chores whose time has come. It is called once a second."""
        if self._fatal:
            raise self._fatal
        if not self._warm:
            self._warm = (
                not timedelta() <= self._runtime.services.clock() - self._launched < WARM_UP
            )
            if self._warm:
                self._timer.run_all()
        elif (self._timer.idle_seconds or 0) > _TICK_SECONDS:
            self._timer.run_all()  # `schedule` keeps local time, and that has been set back
        else:
            self._timer.run_pending()
            if self._runtime.services.ledger.inbox.counts():
                self._begin(self._deliver)

    def _begin(self, chore: Chore) -> None:
        if chore not in self._chores or self._chores[chore].done():
            self._chores[chore] = asyncio.create_task(self._do(chore))

    async def _do(self, chore: Chore) -> None:
        try:
            await chore()
        except Exception as error:
            if is_damage(error) or isinstance(error, LedgerLost | VaultMoved):
                self._fatal = error
            elif isinstance(error, VaultMissing):
                self._say_once("vault", [f"{error} Nothing runs until it is back. {_IF_MOVED}"])
            elif isinstance(error, VaultRunnerError):
                self._say_once(chore.__name__, [str(error)])
            else:
                _log.exception("The host's %s chore failed", chore.__name__.strip("_"))

    async def _tick(self) -> None:
        self._runtime.paths.check_not_moved()
        await self._keep_watching()
        await self._read_newer_notes()
        await tick.due_check(self._runtime, self._vault_version if self._watcher else None)
        await update_note(self._runtime)
        await self._reload()
        self._begin(self._load_ahead)

    async def _load_ahead(self) -> None:
        await tick.load_ahead(self._runtime)

    async def _read_newer_notes(self) -> None:
        async with self._reading_notes:
            changes = [self._changes.popleft() for _ in range(len(self._changes))]
            if None in changes or not self._watcher:
                await self._runtime.read_newer_notes()
            elif changes:
                paths = {path for each in changes for path in each or ()}
                await self._runtime.read_newer_notes(paths)

    def _is_remote(self) -> bool:
        """What another machine writes on such a drive raises no event here."""
        return is_remote(self._runtime.services.vault.root.stat().st_dev)

    async def _health(self) -> None:
        self._runtime.services.vault.check_present()
        if self._is_remote():
            self._on_change(None)
        await tick.health_check(self._runtime)
        await tick.tidy(self._runtime)

    async def _history(self) -> None:
        if (building := self._chores.get(self._index)) is None or building.done():
            await asyncio.to_thread(self._runtime.services.index.keep_history)

    async def _deliver(self) -> None:
        self._runtime.services.vault.check_present()
        await self._runtime.scheduler.check_inbox()

    async def _index(self) -> None:
        if not (self._warm or self._is_remote()):
            await self._read_newer_notes()  # or the first check would wait for it, beside a build
        await asyncio.to_thread(self._runtime.services.index.refresh)

    async def _reload(self) -> None:
        services = self._runtime.services
        settings = await self._runtime.refresh()
        kept = (
            services.store.problem
            and f"{services.store.problem} The last good settings stay in use."
        )
        self._say_once("settings", [*filter(None, [kept]), *settings.errors])
        self._say_once(
            "warnings", [*settings.warnings, *filter(None, [services.owner_warning])], alert=False
        )

    async def _keep_watching(self) -> None:
        """Make sure that a watcher is running. One does not survive its vault going away."""
        index = self._runtime.services.index
        try:
            self._runtime.services.vault.check_present()
        except VaultMissing:
            await self._stop_watching()
            raise
        self._say_once("vault", [])
        if self._watcher and self._watcher.alive:
            return
        await self._stop_watching()
        watcher = self._watch()
        try:
            await asyncio.to_thread(watcher.start)
        except Refused as error:
            await self._report_watch(f"{error} Until then, files are checked at each tick.")
            return
        self._watcher = watcher
        index.keep_current()
        self._on_change(None)
        await self._report_watch(None)

    async def _report_watch(self, problem: str | None) -> None:
        self._say_once("watcher", [problem] if problem else [], alert=False)
        await self._runtime.services.ledger.update(WATCH_PROBLEM, problem)

    async def _stop_watching(self) -> None:
        if watcher := self._watcher:
            self._watcher = None
            self._runtime.services.index.keep_current(False)
            await asyncio.to_thread(watcher.stop)

    def _on_change(self, paths: list[str] | None) -> None:
        self._vault_version += 1
        self._changes.append(paths)
        self._runtime.services.index.touch(paths)
        if paths is None:
            self._loop.call_soon_threadsafe(self._begin, self._index)

    def _on_settings(self) -> None:
        # An editor that truncates the file before it writes is given a moment to finish.
        self._loop.call_soon_threadsafe(self._loop.call_later, 0.2, self._begin, self._reload)

    def _say_once(self, topic: str, messages: list[str], alert: bool = True) -> None:
        for message in messages:
            if message not in self._said.get(topic, ()):
                self._runtime.alert(message) if alert else self._runtime.say(f"! {message}")
        self._said[topic] = set(messages)
