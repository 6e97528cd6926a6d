"""The vault, ledger, clock and other services that the host gives to runs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Protocol

from vault_runner.errors import way_out

if TYPE_CHECKING:
    from pathlib import Path

    from filelock import BaseFileLock

    from vault_runner.agent.models.client import ModelClient
    from vault_runner.clock import Clock
    from vault_runner.runs.json_views import RunView
    from vault_runner.runs.ledger import Ledger
    from vault_runner.runs.locks import Ownership
    from vault_runner.runs.request import Outcome
    from vault_runner.settings.jobs import Job
    from vault_runner.settings.settings import Settings
    from vault_runner.settings.store import SettingsStore
    from vault_runner.tools.base import RunHandle, Tool
    from vault_runner.vault.globs import Scanner
    from vault_runner.vault.index import Index
    from vault_runner.vault.vault import Vault

TAKING_OVER = way_out("Have this machine run it", "take-over", "owner")
EventKind = Literal["run_started", "run_finished", "alert", "tick"]


@dataclass(frozen=True)
class Event:
    """What plugins hear. A `tick` follows each due-check.

    An `alert` belongs to no run: a run's own alerts come with its `run_finished`.
    """

    kind: EventKind
    job: Job | None = None
    run: RunView | None = None
    outcome: Outcome | None = None
    alerts: tuple[str, ...] = ()
    depth: int = 0


class Extensions(Protocol):
    """The plugins, taken together."""

    @property
    def are_loaded(self) -> bool:
        """Until they are, the announcements of ended runs wait in the ledger."""

    async def tools_for(self, run: RunHandle) -> list[Tool]: ...

    async def news(self, address: str, run: RunHandle) -> str | None:
        """What is new at a web address in `watch`, or None."""

    def emit(self, event: Event) -> None: ...


@dataclass(frozen=True)
class Services:
    vault: Vault
    index_file: Path
    store: SettingsStore
    ledger: Ledger
    clock: Clock
    models: ModelClient
    owner: Ownership
    landing_lock: BaseFileLock
    """Held by whoever lands, approves or undoes, in any process."""
    extensions: Extensions
    machine: str

    @cached_property
    def index(self) -> Index:
        from vault_runner.vault.index import Index

        return Index(self.vault, self.index_file, self.clock)

    @cached_property
    def scanner(self) -> Scanner:
        from vault_runner.vault.globs import Scanner

        return Scanner(self.vault)

    def close_index(self) -> None:
        if "index" in vars(self):
            self.index.close()

    @property
    def settings(self) -> Settings:
        return self.store.current

    @property
    def owns_schedule(self) -> bool:
        return (self.settings.options.owner or self.machine).casefold() == self.machine.casefold()

    @property
    def owner_warning(self) -> str | None:
        """A message for the user if another machine owns the schedule, else None."""
        if self.owns_schedule:
            return None
        return (
            f'The schedule runs on "{self.settings.options.owner}", and this is "{self.machine}". '
            f"{TAKING_OVER['words']}."
        )
