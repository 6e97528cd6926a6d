"""One open vault. Doors, plugins and scripts all go through this."""

from __future__ import annotations

import logging
import sqlite3
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.models.client import Models
from vault_runner.clock import Clock, system_clock
from vault_runner.errors import Invalid
from vault_runner.host import tick
from vault_runner.host.jobs.operations import JobOperations
from vault_runner.host.operations.agents import AgentOperations
from vault_runner.host.operations.approvals import ApprovalOperations
from vault_runner.host.operations.config import ConfigOperations
from vault_runner.host.operations.costs import CostOperations
from vault_runner.host.operations.providers import ProviderOperations
from vault_runner.host.operations.runs import RunOperations
from vault_runner.host.operations.setup import SetupOperations
from vault_runner.host.runtime import Runtime
from vault_runner.host.serve_loop import ServeLoop, serving_host
from vault_runner.host.state_paths import StatePaths, find_vault
from vault_runner.plugins import RunResult, RunView, SearchHit
from vault_runner.runs.ledger import set_aside
from vault_runner.runs.ledger.database import is_damage
from vault_runner.runs.ledger.memos import HOST
from vault_runner.runs.request import RunRequest
from vault_runner.runs.triggers.signals import MAX_DEPTH, send_signal
from vault_runner.vault.vault import Vault

if TYPE_CHECKING:
    from vault_runner.host.curtis.operations import CurtisOperations
    from vault_runner.host.operations.channels import ChannelOperations
    from vault_runner.host.operations.doctor import DoctorOperations
    from vault_runner.host.operations.mcp_servers import McpServerOperations
    from vault_runner.host.operations.notes import NoteOperations
    from vault_runner.host.operations.page import PageOperations
    from vault_runner.host.operations.sources import SourceOperations
    from vault_runner.host.service import ServiceOperations
    from vault_runner.host.talk.operations import TalkOperations

_log = logging.getLogger(__name__)


class Host:
    """Use it with `async with`. Leaving aborts the runs that it still has in flight."""

    runtime: Runtime

    def __init__(
        self,
        path: Path | None,
        config_dir: str = ".obsidian",
        *,
        clock: Clock = system_clock,
        say: Callable[[str], None] = _log.info,
        models: Models | None = None,
    ) -> None:
        self.vault = Vault(find_vault(path, config_dir), config_dir)
        self.paths = StatePaths(self.vault)
        self._clock = clock
        self._say = say
        self._models = models

    async def __aenter__(self) -> Self:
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
            if (
                error is None
                and self.runtime.plugins.background_tasks
                and not self.runtime.runner.tasks
            ):
                await self.runtime.idle()  # notices are still on their way
        finally:
            await self._close()
        if error and is_damage(error):
            raise tick.LedgerLost(f"{self._set_ledger_aside()} Try again.") from error

    @cached_property
    def notes(self) -> NoteOperations:
        from vault_runner.host.operations.notes import NoteOperations

        return NoteOperations(self.runtime)

    @cached_property
    def doctor(self) -> DoctorOperations:
        from vault_runner.host.operations.doctor import DoctorOperations

        return DoctorOperations(self.runtime)

    @cached_property
    def page(self) -> PageOperations:
        from vault_runner.host.operations.page import PageOperations

        return PageOperations(self.runtime)

    @cached_property
    def talk(self) -> TalkOperations:
        from vault_runner.host.talk.operations import TalkOperations

        return TalkOperations(self.runtime)

    @cached_property
    def channels(self) -> ChannelOperations:
        from vault_runner.host.operations.channels import ChannelOperations

        return ChannelOperations(self.runtime)

    @cached_property
    def mcp_servers(self) -> McpServerOperations:
        from vault_runner.host.operations.mcp_servers import McpServerOperations

        return McpServerOperations(self.runtime)

    @cached_property
    def sources(self) -> SourceOperations:
        from vault_runner.host.operations.sources import SourceOperations

        return SourceOperations(self.runtime)

    @cached_property
    def service(self) -> ServiceOperations:
        from vault_runner.host.service import ServiceOperations

        return ServiceOperations(self.runtime)

    @cached_property
    def curtis(self) -> CurtisOperations:
        from vault_runner.host.curtis.operations import CurtisOperations

        return CurtisOperations(self.runtime)

    def serving(self) -> ServeLoop:
        """For `async with`: be the vault's one serving host."""
        return ServeLoop(self.runtime)

    async def tick(self) -> list[RunView]:
        """One due-check, with no warm-up. Returns its runs, once they have ended."""
        runtime, ledger = self.runtime, self.runtime.services.ledger
        await runtime.start()
        if message := runtime.services.owner_warning:
            self._say(f"! {message}")
        started: list[str] = []
        runtime.runner.started = started
        await tick.end_stuck_runs(runtime)
        await tick.due_check(runtime)
        await self._run_what_is_delivered()
        tick.auto_fix(runtime)
        await runtime.idle()
        await tick.health_check(runtime)
        await tick.tidy(runtime)
        ledger.memos.set(HOST, "ticked", self._clock().timestamp())
        runtime.runner.started = None
        views = [runtime.view(id) for id in started if ledger.runs.exists(id)]
        return [view for view in views if view["purpose"] in ("job", "agent")]

    async def signal(self, name: str, payload: Any = None) -> list[str]:
        """Queue a signal for the serving host or the next tick. Returns the jobs that listen."""
        await self.runtime.refresh()
        if self.runtime.services.owner_warning:
            raise Invalid(f"The signal would reach no job. {self.runtime.services.owner_warning}")
        return send_signal(self.runtime.services, name, payload, self.runtime.plugins.depth.get())

    async def run_signals(self) -> list[RunView]:
        """With no host serving, run the jobs that signals wait for, here and now."""
        if serving_host(self.paths) is not None:
            return []
        await self.runtime.start()
        started: list[str] = []
        self.runtime.runner.started = started
        await self._run_what_is_delivered()
        self.runtime.runner.started = None
        return [self.runtime.view(id) for id in started]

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
        models = self._models or Models(self._clock)
        self.runtime = runtime = Runtime(
            self.vault, self.paths, self._clock, models, self, self._say
        )
        self.jobs = JobOperations(runtime)
        self.runs = RunOperations(runtime)
        self.approvals = ApprovalOperations(runtime)
        self.agents = AgentOperations(runtime)
        self.providers = ProviderOperations(runtime)
        self.config = ConfigOperations(runtime)
        self.costs = CostOperations(runtime)
        self.setup = SetupOperations(runtime)
        try:
            await runtime.open()
        except BaseException:
            await self._close()
            raise

    async def _close(self) -> None:
        try:
            await self.runtime.close()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise

    async def _run_what_is_delivered(self) -> None:
        await self.runtime.idle()
        self.runtime.scheduler.check_inbox()
        while self.runtime.runner.tasks:
            await self.runtime.idle()
            self.runtime.scheduler.check_inbox()

    def _refuse_endless_chain(self) -> None:
        if self.runtime.plugins.depth.get() >= MAX_DEPTH:
            raise RunFailed(f"A chain of runs is at most {MAX_DEPTH} long.")

    def _set_ledger_aside(self) -> str:
        kept = set_aside(self.paths.ledger, self._clock())
        return f"The damaged ledger is kept as {kept}. The schedule is recovered from run notes."
