"""The services, plugins, runner and scheduler of one open vault, wired together."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from filelock import FileLock

from vault_runner.agent.models.client import ModelClient
from vault_runner.clock import Clock
from vault_runner.errors import Invalid, NotFound
from vault_runner.host.jobs.standing_permissions import revoke_for_replaced_servers
from vault_runner.host.outside_access import accesses_in, allowed_before_upgrade
from vault_runner.host.plugin_list import is_enabled
from vault_runner.host.plugin_manager import Plugins
from vault_runner.host.save_checks import check_save
from vault_runner.host.state_paths import StatePaths, machine_name
from vault_runner.plugins import ConnectionKind, HostApi, PluginApi
from vault_runner.runs.json_views import RunView, run_view
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.locks import Ownership
from vault_runner.runs.services import Event, Services
from vault_runner.runs.triggers import anchors
from vault_runner.runs.value_keys import JOBS_TO_UPGRADE
from vault_runner.settings.consent import Consents
from vault_runner.settings.settings import Settings
from vault_runner.settings.store import SettingsStore, settings_file
from vault_runner.vault.vault import Vault

if TYPE_CHECKING:
    from vault_runner.runs.runner import Runner
    from vault_runner.runs.triggers.scheduler import Scheduler

_log = logging.getLogger(__name__)


class Runtime:
    def __init__(
        self,
        vault: Vault,
        paths: StatePaths,
        clock: Clock,
        models: ModelClient,
        api: HostApi,
        say: Callable[[str], None],
    ) -> None:
        self.paths = paths
        self.say = say
        file = settings_file(vault.root / vault.config_dir)
        ledger = Ledger(paths.ledger, clock)
        self.plugins = Plugins(lambda id, registered: PluginApi(id, self, api, registered))
        accesses = partial(accesses_in, self.plugins.installed)
        consents = Consents(paths.consent, accesses, partial(allowed_before_upgrade, ledger))
        try:
            store = SettingsStore(
                file,
                paths.locks / "settings",
                vault.check_present,
                partial(check_save, vault),
                consents,
            )
        except BaseException:
            ledger.close()
            raise
        self.services: Services = Services(
            vault=vault,
            index_file=paths.index,
            store=store,
            ledger=ledger,
            clock=clock,
            models=models,
            owner=Ownership(paths.locks),
            landing_lock=FileLock(paths.locks / "landing"),
            extensions=self.plugins,
            machine=machine_name(),
        )
        self.linked_paths: dict[str, str | None] = {}
        """Where each note that a job links to was last found."""
        self.progress_count = 0
        """Goes up as work that is not in the ledger goes on, so that open pages follow it."""
        self._chores: set[asyncio.Task[None]] = set()
        self._synced: Settings | None = None
        self._refreshing = asyncio.Lock()

    # These two import all the code that runs need, which commands that only list things do without.

    @cached_property
    def runner(self) -> Runner:
        from vault_runner.runs.runner import Runner

        return Runner(self.services)

    @cached_property
    def scheduler(self) -> Scheduler:
        from vault_runner.runs.triggers.scheduler import Scheduler

        return Scheduler(self.services, self.runner)

    @property
    def running(self) -> list[asyncio.Task[Any]]:
        """The tasks of this process's runs, and of those that it is claiming."""
        if "runner" not in vars(self):
            return []
        return [*self.runner.tasks.values(), *self.runner.starting]

    async def open(self) -> None:
        # A machine whose zone has no name must still be able to open the vault and name one.
        with suppress(Invalid):
            await self.refresh()
        ledger = self.services.ledger
        if ledger.runs.open() or ledger.landings.under_way():
            from vault_runner.runs.recovery import is_abandoned

            if any(is_abandoned(self.services, run) for run in ledger.runs.open()):
                with suppress(Invalid):
                    await self.read_newer_notes()
            await self.runner.recover()

    async def read_newer_notes(self, changed: Iterable[str] | None = None) -> None:
        """Put the ledger right where run notes know more: the `changed` ones, or any."""
        from vault_runner.runs.triggers.newer_notes import read_newer_notes

        await self.refresh()
        await asyncio.to_thread(read_newer_notes, self.services, changed)

    async def refresh(self) -> Settings:
        """The settings as they are now, with the ledger and the plugins in step."""
        store = self.services.store
        if store.is_stale or store.current is not self._synced:
            async with self._refreshing:
                await asyncio.to_thread(self._sync)
            if self.plugins.are_loaded:
                await self.plugins.sync_with(store.current.options)
        return store.current

    async def start(self) -> Settings:
        """Get ready to run. Only commands that run something pay for loading the plugins."""
        settings = await self.refresh()
        if not self.plugins.are_loaded:
            await self.plugins.sync_with(settings.options)
            await self.runner.recover()
        return settings

    def is_enabled(self, plugin: str) -> bool:
        return is_enabled(self.services.settings.options, plugin)

    def connections(self, id: str) -> ConnectionKind[Any]:
        """The operations on one kind of connection."""
        installed = self.plugins.installed
        for kind in installed.kinds_called(id):
            return kind(self.plugins.api_of(installed.owners[kind]))
        raise NotFound(f'No plugin has connections of the kind "{id}".')

    async def connection_kinds(self) -> list[ConnectionKind[Any]]:
        installed, options = self.plugins.installed, (await self.refresh()).options
        kinds = await asyncio.to_thread(installed.kinds, options)
        return [kind(self.plugins.api_of(installed.owners[kind])) for kind in kinds]

    def view(self, run_id: str) -> RunView:
        run = self.services.ledger.runs.get(run_id)
        return self.view_of(run, run.request.zone)

    def view_of(self, run: Run, zone: ZoneInfo) -> RunView:
        aftermath = self.services.ledger.runs.aftermath(run.id) if run.status == "ok" else None
        return run_view(run, self.services.vault.name, zone, aftermath)

    def alert(self, message: str, job_id: str | None = None) -> None:
        _log.info("%s", message)
        job = self.services.settings.jobs.get(job_id or "")
        self.plugins.emit(Event("alert", job, alerts=(message,)))

    def in_background(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Start work that outlasts its request, and ends when the host does."""
        self._chores.add(task := asyncio.create_task(work))
        task.add_done_callback(self._chores.discard)
        return task

    async def idle(self) -> None:
        """Wait until this process's runs have ended and been announced."""
        while busy := [*self.running, *self.plugins.background_tasks]:
            await asyncio.wait(busy)
            await asyncio.sleep(0)  # their callbacks may start what was waiting for a worker

    async def close(self) -> None:
        for task in self._chores:
            task.cancel()
        try:
            self.services.close_index()
            if "runner" in vars(self):
                await self.runner.close()
            if self.plugins.background_tasks:
                _, late = await asyncio.wait(self.plugins.background_tasks, timeout=0.3)
                for task in late:
                    task.cancel()
        finally:
            await self.plugins.sync_with(None)
            await self.services.models.close()
            self.services.owner.release()
            self.services.ledger.close()

    def _sync(self) -> None:
        self.services.store.reload()
        if self.services.settings is self._synced:
            return
        if self.services.ledger.values.get(JOBS_TO_UPGRADE):
            from vault_runner.runs.memory.upgrade import finish_upgrade

            finish_upgrade(self.services.ledger, self.services.settings)
        settings = anchors.sync(self.services)
        revoke_for_replaced_servers(self.services.ledger, settings)
        if settings.event_jobs:
            from vault_runner.runs.triggers.file_events import take_baselines

            take_baselines(self.services)
        self._synced = settings


class Operations:
    """A group of the operations that the CLI, API and MCP call. They take and return plain JSON."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._services = runtime.services
        self._ledger = runtime.services.ledger

    async def _allow_as_typed(self, *ids: str) -> None:
        """Call this after a save in which the user gave all that these definitions hold."""
        store = self._services.store
        await asyncio.to_thread(store.consents.allow, store.current, ids)
        await self._runtime.refresh()
