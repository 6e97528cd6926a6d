"""One open vault. Doors, plugins and scripts all go through this."""

from __future__ import annotations

import logging
import sqlite3
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from vault_runner.agent.client import Models
from vault_runner.agent.faults import RunFailed
from vault_runner.clock import Clock, system_clock
from vault_runner.errors import Invalid
from vault_runner.host import ticking
from vault_runner.host.agents import AgentOperations
from vault_runner.host.approvals import ApprovalOperations
from vault_runner.host.config import ConfigOperations
from vault_runner.host.core import Core
from vault_runner.host.costs import CostOperations
from vault_runner.host.jobs import JobOperations
from vault_runner.host.places import Places, find_vault
from vault_runner.host.providers import ProviderOperations
from vault_runner.host.runs import RunOperations
from vault_runner.host.serving import Serving, serving_host
from vault_runner.host.setup import SetupOperations
from vault_runner.plugins import RunResult, RunView, SearchHit
from vault_runner.runs.chains import MAX_DEPTH, send_signal
from vault_runner.runs.ledger import set_aside
from vault_runner.runs.ledger.carried import HOST
from vault_runner.runs.ledger.database import is_damage
from vault_runner.runs.request import RunRequest
from vault_runner.vault.vault import Vault

if TYPE_CHECKING:
    from vault_runner.host.channels import ChannelOperations
    from vault_runner.host.curtis import CurtisOperations
    from vault_runner.host.doctor import DoctorOperations
    from vault_runner.host.mcp_servers import McpServerOperations
    from vault_runner.host.notes import NoteOperations
    from vault_runner.host.page import PageOperations
    from vault_runner.host.service import ServiceOperations
    from vault_runner.host.sources import SourceOperations
    from vault_runner.host.talk import TalkOperations

_log = logging.getLogger(__name__)


class Host:
    """Use it with `async with`. Leaving aborts the runs that it still has in flight."""

    core: Core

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
        self.places = Places(self.vault)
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
            if error is None and self.core.plugins.listening and not self.core.runner.tasks:
                await self.core.idle()  # notices are still on their way
        finally:
            await self._close()
        if error and is_damage(error):
            raise ticking.LedgerLost(f"{self._set_ledger_aside()} Try again.") from error

    @cached_property
    def notes(self) -> NoteOperations:
        from vault_runner.host.notes import NoteOperations

        return NoteOperations(self.core)

    @cached_property
    def doctor(self) -> DoctorOperations:
        from vault_runner.host.doctor import DoctorOperations

        return DoctorOperations(self.core)

    @cached_property
    def page(self) -> PageOperations:
        from vault_runner.host.page import PageOperations

        return PageOperations(self.core)

    @cached_property
    def talk(self) -> TalkOperations:
        from vault_runner.host.talk import TalkOperations

        return TalkOperations(self.core)

    @cached_property
    def channels(self) -> ChannelOperations:
        from vault_runner.host.channels import ChannelOperations

        return ChannelOperations(self.core)

    @cached_property
    def mcp_servers(self) -> McpServerOperations:
        from vault_runner.host.mcp_servers import McpServerOperations

        return McpServerOperations(self.core)

    @cached_property
    def sources(self) -> SourceOperations:
        from vault_runner.host.sources import SourceOperations

        return SourceOperations(self.core)

    @cached_property
    def service(self) -> ServiceOperations:
        from vault_runner.host.service import ServiceOperations

        return ServiceOperations(self.core)

    @cached_property
    def curtis(self) -> CurtisOperations:
        from vault_runner.host.curtis import CurtisOperations

        return CurtisOperations(self.core)

    def serving(self) -> Serving:
        """For `async with`: be the vault's one serving host."""
        return Serving(self.core)

    async def tick(self) -> list[RunView]:
        """One due-check, with no warm-up. Returns its runs, once they have ended."""
        core, ledger = self.core, self.core.parts.ledger
        await core.start()
        if message := core.parts.not_owner:
            self._say(f"! {message}")
        started: list[str] = []
        core.runner.started = started
        await ticking.end_stuck_runs(core)
        await ticking.due_check(core)
        await self._run_what_is_delivered()
        ticking.auto_fix(core)
        await core.idle()
        await ticking.health_check(core)
        await ticking.tidy(core)
        ledger.memos.set(HOST, "ticked", self._clock().timestamp())
        core.runner.started = None
        views = [core.view(id) for id in started if ledger.runs.exists(id)]
        return [view for view in views if view["purpose"] in ("job", "agent")]

    async def signal(self, name: str, payload: Any = None) -> list[str]:
        """Queue a signal for the serving host or the next tick. Returns the jobs that listen."""
        await self.core.refresh()
        if self.core.parts.not_owner:
            raise Invalid(f"The signal would reach no job. {self.core.parts.not_owner}")
        return send_signal(self.core.parts, name, payload, self.core.plugins.depth.get())

    async def run_signals(self) -> list[RunView]:
        """With no host serving, run the jobs that signals wait for, here and now."""
        if serving_host(self.places) is not None:
            return []
        await self.core.start()
        started: list[str] = []
        self.core.runner.started = started
        await self._run_what_is_delivered()
        self.core.runner.started = None
        return [self.core.view(id) for id in started]

    async def chat(self, prompt: str) -> str:
        """The default assistant's answer. It leaves no note. Raises RunFailed."""
        self._refuse_endless_chain()
        depth = self.core.plugins.depth.get()
        request = RunRequest.of(
            await self.core.start(), None, purpose="chat", task=prompt, depth=depth
        )
        return (await self.core.runner.run_to_end(request)).outcome.succeeded().answer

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
        self.core = core = Core(self.vault, self.places, self._clock, models, self, self._say)
        self.jobs = JobOperations(core)
        self.runs = RunOperations(core)
        self.approvals = ApprovalOperations(core)
        self.agents = AgentOperations(core)
        self.providers = ProviderOperations(core)
        self.config = ConfigOperations(core)
        self.costs = CostOperations(core)
        self.setup = SetupOperations(core)
        try:
            await core.open()
        except BaseException:
            await self._close()
            raise

    async def _close(self) -> None:
        try:
            await self.core.close()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise

    async def _run_what_is_delivered(self) -> None:
        await self.core.idle()
        self.core.scheduler.check_inbox()
        while self.core.runner.tasks:
            await self.core.idle()
            self.core.scheduler.check_inbox()

    def _refuse_endless_chain(self) -> None:
        if self.core.plugins.depth.get() >= MAX_DEPTH:
            raise RunFailed(f"A chain of runs is at most {MAX_DEPTH} long.")

    def _set_ledger_aside(self) -> str:
        kept = set_aside(self.places.ledger, self._clock())
        return f"The damaged ledger is kept as {kept}. The schedule is recovered from run notes."
