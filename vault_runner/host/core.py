"""The parts of one open vault, wired together, and the life that they share."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from filelock import FileLock

from vault_runner.agent.client import Models
from vault_runner.clock import Clock
from vault_runner.errors import Invalid
from vault_runner.host.places import Places, machine_name
from vault_runner.host.plugins import Plugins
from vault_runner.plugins import HostApi, PluginApi
from vault_runner.runs import anchors
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.locks import Ownership
from vault_runner.runs.parts import Event, Parts
from vault_runner.runs.runner import Runner
from vault_runner.runs.scheduler import Scheduler
from vault_runner.runs.views import RunView, run_view
from vault_runner.settings.settings import Settings
from vault_runner.settings.store import SettingsStore, settings_file
from vault_runner.vault.vault import Vault

_log = logging.getLogger(__name__)


class Core:
    def __init__(
        self,
        vault: Vault,
        places: Places,
        clock: Clock,
        models: Models,
        api: HostApi,
        say: Callable[[str], None],
    ) -> None:
        self.places = places
        self.say = say
        file = settings_file(vault.root / vault.config_dir)
        store = SettingsStore(file, places.locks / "settings", vault.check_present)
        self.plugins = Plugins(
            lambda id, registered: PluginApi(id, self.parts, api, say, registered)
        )
        self.parts: Parts = Parts(
            vault=vault,
            index_file=places.index,
            store=store,
            ledger=Ledger(places.ledger, clock),
            clock=clock,
            models=models,
            owner=Ownership(places.locks),
            landing_lock=FileLock(places.locks / "landing"),
            extensions=self.plugins,
            machine=machine_name(),
        )
        self.runner = Runner(self.parts)
        self.scheduler = Scheduler(self.parts, self.runner)
        self._synced: Settings | None = None
        self._refreshing = asyncio.Lock()

    async def open(self) -> None:
        # A machine whose zone has no name must still be able to open the vault and name one.
        with suppress(Invalid):
            await self.refresh()
        await self.runner.recover()

    async def refresh(self) -> Settings:
        """The settings as they are now, with the ledger and the plugins in step."""
        store = self.parts.store
        if store.is_stale or store.current is not self._synced:
            async with self._refreshing:
                await asyncio.to_thread(self._sync)
            if self.runner.announces:
                await self.plugins.match(store.current.options)
        return store.current

    async def start(self) -> Settings:
        """Get ready to run. Only commands that run something pay for loading the plugins."""
        settings = await self.refresh()
        if not self.runner.announces:
            await self.plugins.match(settings.options)
            self.runner.announces = True
            await self.runner.recover()
        return settings

    def view(self, run_id: str) -> RunView:
        run = self.parts.ledger.runs.get(run_id)
        return run_view(run, self.parts.vault.name, run.request.zone)

    def alert(self, message: str, job_id: str | None = None) -> None:
        _log.info("%s", message)
        job = self.parts.settings.jobs.get(job_id or "")
        self.plugins.emit(Event("alert", job, alerts=(message,)))

    async def idle(self) -> None:
        """Until this process's runs have ended and been announced."""
        while busy := [*self.runner.tasks.values(), *self.plugins.listening]:
            await asyncio.wait(busy)
            await asyncio.sleep(0)  # their callbacks may start what was waiting for a worker

    async def close(self) -> None:
        try:
            self.parts.close_index()
            await self.runner.close()
            if self.plugins.listening:
                _, late = await asyncio.wait(self.plugins.listening, timeout=0.3)
                for task in late:
                    task.cancel()
        finally:
            await self.plugins.match(None)
            await self.parts.models.close()
            self.parts.owner.release()
            self.parts.ledger.close()

    def _sync(self) -> None:
        self.parts.store.reload()
        if self.parts.settings is self._synced:
            return
        settings = anchors.sync(self.parts)
        if settings.event_jobs:
            from vault_runner.runs.file_events import take_baselines

            take_baselines(self.parts)
        self._synced = settings


class Operations:
    """A group of the operations that doors call. They take and return plain JSON."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._parts = core.parts
        self._ledger = core.parts.ledger
