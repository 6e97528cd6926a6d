"""One open vault. The CLI, the page, plugins and scripts all go through this."""

from __future__ import annotations

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, cast

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.models.client import ModelClient
from vault_runner.clock import Clock, system_clock
from vault_runner.errors import Invalid, NotFound
from vault_runner.host.groups import group_class
from vault_runner.host.runtime import Runtime
from vault_runner.host.state_paths import StatePaths, find_vault, serving_host
from vault_runner.plugins import RunResult, RunView, SearchHit
from vault_runner.runs.ledger import LedgerLost, set_aside
from vault_runner.runs.ledger.database import is_damage
from vault_runner.runs.request import RunRequest
from vault_runner.runs.triggers.signals import MAX_DEPTH, send_signal
from vault_runner.settings.settings import Settings
from vault_runner.vault.vault import Vault

if TYPE_CHECKING:
    from vault_runner.host.curtis.operations import CurtisOperations
    from vault_runner.host.jobs.operations import JobOperations
    from vault_runner.host.operations.agents import AgentOperations
    from vault_runner.host.operations.approvals import ApprovalOperations
    from vault_runner.host.operations.config import ConfigOperations
    from vault_runner.host.operations.consent import ConsentOperations
    from vault_runner.host.operations.costs import CostOperations
    from vault_runner.host.operations.doctor import DoctorOperations
    from vault_runner.host.operations.embedded import EmbeddedOperations
    from vault_runner.host.operations.memory import MemoryOperations
    from vault_runner.host.operations.notes import NoteOperations
    from vault_runner.host.operations.page import PageOperations
    from vault_runner.host.operations.providers import ProviderOperations
    from vault_runner.host.operations.runs import RunOperations
    from vault_runner.host.operations.setup import SetupOperations
    from vault_runner.host.previews.operations import PreviewOperations
    from vault_runner.host.recipes.operations import RecipeOperations
    from vault_runner.host.serve_loop import ServeLoop
    from vault_runner.host.service import ServiceOperations
    from vault_runner.host.talk.operations import TalkOperations

_log = logging.getLogger(__name__)
G = TypeVar("G")


class _Group(Generic[G]):
    """A group of operations, made when it is first used."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, host: Host, owner: type) -> G:
        if host is None:
            return self
        if self._name not in host._groups:
            host._groups[self._name] = group_class(self._name)(host.runtime)
        return cast(G, host._groups[self._name])


class Host:
    """Use it with `async with`. Leaving aborts the runs that it still has in flight."""

    runtime: Runtime
    agents: _Group[AgentOperations] = _Group()
    approvals: _Group[ApprovalOperations] = _Group()
    config: _Group[ConfigOperations] = _Group()
    consent: _Group[ConsentOperations] = _Group()
    costs: _Group[CostOperations] = _Group()
    curtis: _Group[CurtisOperations] = _Group()
    doctor: _Group[DoctorOperations] = _Group()
    embedded: _Group[EmbeddedOperations] = _Group()
    jobs: _Group[JobOperations] = _Group()
    memory: _Group[MemoryOperations] = _Group()
    notes: _Group[NoteOperations] = _Group()
    page: _Group[PageOperations] = _Group()
    previews: _Group[PreviewOperations] = _Group()
    providers: _Group[ProviderOperations] = _Group()
    recipes: _Group[RecipeOperations] = _Group()
    runs: _Group[RunOperations] = _Group()
    service: _Group[ServiceOperations] = _Group()
    setup: _Group[SetupOperations] = _Group()
    talk: _Group[TalkOperations] = _Group()

    def __init__(
        self,
        path: Path | None,
        config_dir: str = ".obsidian",
        *,
        clock: Clock = system_clock,
        say: Callable[[str], None] = _log.info,
        models: ModelClient | None = None,
    ) -> None:
        self.vault = Vault(find_vault(path, config_dir), config_dir)
        self.paths = StatePaths(self.vault)
        self._clock = clock
        self._say = say
        self._models = models
        self._groups: dict[str, Any] = {}
        self._begins_history = not self.paths.history.exists()

    async def __aenter__(self) -> Self:
        if self.paths.news:
            self._say(f"! {self.paths.news}")
        try:
            await self._open()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            self._say(f"! {self._set_ledger_aside()}")
            await self._open()
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            if error is None and self.runtime.plugins.background_tasks and not self.runtime.running:
                await self.runtime.idle()  # notices are still on their way
            if error is None and self._begins_history:  # last, so that no answer waits for it
                await asyncio.to_thread(self.runtime.services.index.keep_history)
        finally:
            await self._close()
        if error and is_damage(error):
            raise LedgerLost(f"{self._set_ledger_aside()} Try again.") from error

    def __getattr__(self, name: str) -> Any:
        """Each kind of connection is a group too, such as `channels` or `mcp_servers`."""
        with suppress(NotFound):
            if name != "runtime" and not name.startswith("_"):
                return self.runtime.connections(name)
        raise AttributeError(name)

    @property
    def settings(self) -> Settings:
        """data.json as it was last read."""
        return self.runtime.services.settings

    def now(self) -> datetime:
        return self._clock()

    def serving(self) -> ServeLoop:
        """For `async with`: be the vault's one serving host."""
        from vault_runner.host.serve_loop import ServeLoop

        self._begins_history = False  # the loop does, and stopping must not wait for it
        return ServeLoop(self.runtime)

    async def tick(self) -> list[RunView]:
        """One due-check, with no warm-up. Returns its runs, once they have ended."""
        from vault_runner.host.tick import tick_once

        return await tick_once(self.runtime)

    async def signal(self, name: str, payload: Any = None) -> list[str]:
        """Queue a signal for the serving host or the next tick. Returns the jobs that listen."""
        await self.runtime.refresh()
        if self.runtime.services.owner_warning:
            raise Invalid(f"The signal would reach no job. {self.runtime.services.owner_warning}")
        ledger, depth = self.runtime.services.ledger, self.runtime.plugins.depth.get()
        return await ledger.write(
            send_signal, ledger, self.settings, name, payload, depth, durable=True
        )

    async def run_signals(self) -> list[RunView]:
        """With no host serving, run the jobs that signals wait for, here and now."""
        if serving_host(self.paths) is not None:
            return []
        from vault_runner.host.tick import run_signals

        return await run_signals(self.runtime)

    async def chat(self, prompt: str) -> str:
        """The default assistant's answer. It leaves no note. Raises RunFailed."""
        self._refuse_endless_chain()
        depth = self.runtime.plugins.depth.get()
        request = RunRequest.of(
            await self.runtime.start(), None, purpose="chat", task=prompt, depth=depth
        )
        return (await self.runtime.runner.run_to_end(request)).outcome.succeeded().answer

    async def run_agent(self, name: str, task: str) -> RunResult:
        """Run a named agent to its end. If the gate refuses, the result is an error."""
        self._refuse_endless_chain()
        return await self.runs.wait((await self.agents.run(name, task))["id"])

    async def run_job(self, job: str, dry_run: bool = False) -> RunResult:
        self._refuse_endless_chain()
        return await self.runs.wait((await self.jobs.run(job, dry_run))["id"])

    async def search_notes(self, query: str, limit: int = 20) -> list[SearchHit]:
        return await self.notes.search(query, limit)

    async def read_note(self, path: str) -> str:
        return await self.notes.read(path)

    async def list_notes(self, folder: str = "") -> list[str]:
        return await self.notes.list(folder)

    async def get_memory(self) -> list[str]:
        return await self.notes.memory()

    async def _open(self) -> None:
        models = self._models or ModelClient(self._clock)
        self.runtime = Runtime(self.vault, self.paths, self._clock, models, self, self._say)
        self._groups.clear()
        try:
            await self.runtime.open()
        except BaseException:
            await self._close()
            raise

    async def _close(self) -> None:
        try:
            await self.runtime.close()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise

    def _refuse_endless_chain(self) -> None:
        if self.runtime.plugins.depth.get() >= MAX_DEPTH:
            raise RunFailed(f"A chain of runs is at most {MAX_DEPTH} long.")

    def _set_ledger_aside(self) -> str:
        kept = set_aside(self.paths.ledger, self._clock())
        return f"The damaged ledger is kept as {kept}. The schedule is recovered from run notes."
