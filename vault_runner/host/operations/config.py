"""Operations on the vault's own settings."""

import asyncio
from typing import Any

from typing_extensions import TypedDict

from vault_runner.agent.instructions import find_skills
from vault_runner.errors import NotFound
from vault_runner.host.plugin_list import BUILT_IN, is_enabled
from vault_runner.host.privacy_view import PrivacyView, privacy_view
from vault_runner.host.runtime import Operations
from vault_runner.host.waiting import count_waiting
from vault_runner.runs.execute.budget import spent_allowance
from vault_runner.settings import edits
from vault_runner.settings.edits import SavedJson


class VaultStatus(TypedDict):
    vault: str
    path: str
    timezone: str
    machine: str
    problems: list[str]
    """Such as broken settings, a failed plugin, a spent budget or another machine's schedule."""
    approvals: int
    waiting: int
    """The approvals and the open questions together."""


class PluginView(TypedDict):
    id: str
    built_in: bool
    enabled: bool
    problem: str | None


class ConfigOperations(Operations):
    async def get(self) -> dict[str, Any]:
        """Every top-level setting but the jobs and agents, with its default where none is set."""
        return (await self._runtime.refresh()).options.model_dump(mode="json")

    async def change(self, patch: SavedJson) -> dict[str, Any]:
        """`patch` is merged in, and null removes a key."""
        await asyncio.to_thread(edits.change_options, self._services.store, patch)
        return await self.get()

    async def privacy(self) -> PrivacyView:
        """What is private or excluded, and which providers are local."""
        await self._runtime.refresh()
        return await asyncio.to_thread(privacy_view, self._services)

    async def take_over(self) -> VaultStatus:
        """Run the schedule on this machine, from where the run notes show it was left."""
        await self.change(
            {"owner": self._services.machine, "ownerSince": self._services.clock().isoformat()}
        )
        return await self.status()

    async def status(self) -> VaultStatus:
        services, settings = self._services, await self._runtime.refresh()
        spent = spent_allowance(services)
        problems = [
            services.store.problem,
            services.owner_warning,
            spent and str(spent.error()),
        ]
        return VaultStatus(
            vault=services.vault.name,
            path=str(services.vault.root),
            timezone=settings.zone.key,
            machine=services.machine,
            problems=[
                *filter(None, problems),
                *self._runtime.plugins.problems.values(),
                *settings.warnings,
            ],
            approvals=len(self._ledger.approvals.waiting()),
            waiting=count_waiting(services),
        )

    async def plugins(self) -> list[PluginView]:
        options, plugins = (await self._runtime.start()).options, self._runtime.plugins
        return [
            PluginView(
                id=id,
                built_in=id in BUILT_IN,
                enabled=is_enabled(options, id),
                problem=plugins.problems.get(id),
            )
            for id in sorted({*plugins.installed.classes, *options.plugins})
        ]

    async def switch_plugin(self, id: str, enabled: bool) -> list[PluginView]:
        if enabled and id not in self._runtime.plugins.installed.classes:
            raise NotFound(f'No plugin "{id}" is installed. `vault-runner plugins` lists them.')
        await self.change({"plugins": {id: {"enabled": enabled}}})
        return await self.plugins()

    async def skills(self) -> list[str]:
        options = (await self._runtime.refresh()).options
        return sorted(await asyncio.to_thread(find_skills, self._services.vault, options))
